package merge

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEditsFarApartMergeAmongLinesThatAllRepeat(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, size := range []int{2000, 2500, 20_000} {
		for name, line := range map[string]func(i int) int{
			"periodic": func(i int) int { return i % 50 }, "twice": func(i int) int { return i % (size / 2) }, "random": func(int) int { return r.IntN(20) },
		} {
			base := make([]string, size)
			for i := range base {
				base[i] = fmt.Sprintln("row", line(i))
			}
			// Each side edits on both sides of an edit of the other's.
			edit := func(lines []string, places ...int) []string {
				lines = slices.Clone(lines)
				for _, at := range places {
					lines = slices.Replace(lines, at, at+1, "row 3\n", "new\n", "row 1\n")
				}
				return lines
			}
			got, conflicts := Text(join(base), join(edit(base, size-5, 5)), join(edit(base, size-300, size/2)), Neither)
			if conflicts != 0 || !bytes.Equal(got, join(edit(base, size-5, size-300, size/2, 5))) {
				t.Errorf("%d lines, %s: wrong merge, with %d conflicts", size, name, conflicts)
			}
		}
	}
}
