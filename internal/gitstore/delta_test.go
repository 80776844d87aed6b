package gitstore

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestLargeDeltasThatReorderTheirBase(t *testing.T) {
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	a, b, c, d := noise(1, 50_000), noise(2, 50_000), noise(3, 400_000), noise(4, streamAbove)
	versions := []string{a + b + c + d, b + a + d + "new", d + a + "new" + b + c[:1000], d[:100_000]}
	var refs []Ref
	for _, content := range versions {
		refs = append(refs, At(id(remote.Commit(gittest.Files{"large": content}))))
	}
	oneByOne, together := u.repo(remote.URL()), newUser(t).repo(remote.URL())
	for _, ref := range refs {
		u.ok(oneByOne.Fetch(t.Context(), ref))
	}
	u.ok(together.Fetch(t.Context(), refs...))

	for _, r := range []*Repo{oneByOne, together} {
		deltas := 0
		for i, content := range versions {
			want := blob.FileOf([]byte(content))
			data, err := blob.Read(r, want.ID)
			if size, _ := r.Size(want.ID); err != nil || string(data) != content || size != want.Size {
				t.Errorf("version %d: size %d, %d bytes read, %v", i, size, len(data), err)
			}
			if o, _ := r.packed(want.ID); len(o.chain) > 1 {
				deltas++
			}
		}
		if left, _ := filepath.Glob(r.path("base_*")); deltas == 0 || len(left) > 0 {
			t.Errorf("%d deltas, and temporary files %q", deltas, left)
		}
	}
}

// What go-git makes of a delta in memory, the patcher makes of it too.
func FuzzDelta(f *testing.F) {
	const base = "0123456789"
	f.Add([]byte("\x0a\x09\x91\x05\x03\x02ab\x90\x02\x91\x08\x02"))
	f.Add([]byte("\x0a\x04\x91\x08\x04"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, instructions []byte) {
		var pack bytes.Buffer
		var chain []packEntry
		for _, data := range [][]byte{instructions, []byte(base)} {
			chain = append(chain, packEntry{data: int64(pack.Len())})
			w, _ := zlib.NewWriterLevel(&pack, zlib.NoCompression)
			fmt.Fprintf(w, "%s", data)
			w.Close()
		}
		file, err := os.Create(filepath.Join(dir, "pack"))
		if err == nil {
			_, err = pack.WriteTo(file)
		}
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		chain[0].pack.file, chain[1].pack.file, chain[0].kind = file, file, plumbing.OFSDeltaObject

		var got []byte
		content, err := openChain(dir, chain)
		if err == nil {
			got, err = io.ReadAll(content)
			content.Close()
		}
		if _, n := binary.Uvarint(instructions); n != 1 || len(instructions) < 2 || instructions[1] >= 0x80 {
			return // go-git would allocate whatever size is declared
		}
		if want, wrong := packfile.PatchDelta([]byte(base), instructions); wrong == nil && (err != nil || !bytes.Equal(got, want)) {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	})
}
