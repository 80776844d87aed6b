package txn

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// manyFiles returns n files of about 2 kB, five to a folder.
func manyFiles(n int, version string) tree {
	tr := tree{}
	for i := range n {
		p := fmt.Sprintf("skills/c%d/s%d/f%d.md", i/250, i/5, i)
		tr[p] = strings.Repeat(version+p+"\n", 80)
	}
	return tr
}

func BenchmarkCreate(b *testing.B) {
	for _, n := range []int{30, 3000, 30000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			files := manyFiles(n, "1")
			seed, src := Seed{Files: diff(nil, files), State: state}, files.source()
			for b.Loop() {
				must(b, Create(b.Context(), filepath.Join(b.TempDir(), "p"), seed, src))
			}
		})
	}
}

func BenchmarkCommit(b *testing.B) {
	for _, n := range []int{10, 2000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			from, to := manyFiles(n, "1"), manyFiles(n, "2")
			dir := from.write(b, b.TempDir())
			for b.Loop() {
				_, err := change(b, dir, disk{}, diff(from, to), to)
				must(b, err)
				from, to = to, from
			}
		})
	}
}
