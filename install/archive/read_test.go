package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/payload"
)

func discard(content io.Reader, _ int64) (blob.ID, error) {
	_, err := io.Copy(io.Discard, content)
	return blob.ID{1}, err
}

func TestSizeLimit(t *testing.T) {
	for packed, want := range map[int64]int64{100: 2 << 30, 20 << 20: 4000 << 20, 1 << 40: 8 << 30} {
		if got := sizeLimit(packed); got != want {
			t.Errorf("%d bytes may unpack to %d, want %d", packed, got, want)
		}
	}
	b := budget{limit: maxSize}
	check(t, b.entry("a", maxSize))
	wantError(t, b.entry("b", 1), "more than 8 GiB")
}

func TestBytesCountWhereverTheyAre(t *testing.T) {
	filler := strings.Repeat("0", 40_000)
	noted := file("bot/a", "")
	noted.PAXRecords = map[string]string{"comment": filler + filler + filler}
	for name, data := range map[string][]byte{
		"in several files": tarOf(file("bot/a", filler), file("bot/logs/b", filler)),
		"in a header":      tarOf(noted),
		"after the end":    append(tarOf(file("bot/a", "")), make([]byte, 200_000)...),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(t.Context(), bytes.NewReader(gzipOf(data)), 64<<10, discard)
			wantError(t, err, "unpacks to more than")
		})
	}
}

func TestEntriesAreBounded(t *testing.T) {
	add := func(r *reader, m member) error {
		r.limit, r.keep, r.isFolder = maxSize, discard, map[string]bool{}
		r.files, r.leftOut = blob.Tree{}, map[string]string{}
		return r.add(&m.Header, strings.NewReader(""))
	}
	nearly := budget{entries: maxEntries - 1, kept: payload.MaxFiles - 1, pathBytes: maxPathBytes - 1}
	check(t, add(&reader{budget: nearly}, file("bot/a", "")))
	for _, c := range []struct {
		spent budget
		next  member
		want  string
	}{
		{budget{entries: maxEntries}, file("bot/logs/a", ""), "500,000 entries"},
		{budget{entries: maxEntries}, special(tar.TypeDir, "./", ""), "500,000 entries"},
		{budget{entries: maxEntries - 2}, file("bot/implied/folders/a", ""), "500,000 entries"},
		{budget{kept: payload.MaxFiles}, file("bot/a", ""), "200,000 files"},
		{budget{pathBytes: maxPathBytes}, file("bot/a", ""), "32 MiB"},
	} {
		wantError(t, add(&reader{budget: c.spent}, c.next), c.want)
	}
}

func TestNamesThatASystemConfuses(t *testing.T) {
	for _, names := range []string{"a.md A.md", "cron/Jobs.json", "Config.yaml", "local/hermeſ-distro/receipt.json"} {
		r := reader{contents: contents{files: blob.Tree{}}}
		for name := range strings.FieldsSeq(names) {
			r.files[name] = blob.File{}
		}
		check(t, r.checkNames("linux"))
		wantError(t, r.checkNames("darwin"), "is the same name as")
	}
}

// FuzzRead takes its input both as an archive and as the tar stream in one,
// since few changes to packed bytes get past the checksum.
func FuzzRead(f *testing.F) {
	f.Add(gzipOf(tarOf(file("bot/SOUL.md", "soul"))))
	f.Add(tarOf(special(tar.TypeDir, "bot/", ""), file("bot/skills/a/SKILL.md", "a"), file("bot/.env", "A=b")))
	f.Add(tarOf(special(tar.TypeSymlink, "bot/a", "/"), file("bot/a/b", "")))
	f.Add(tarOf(file("./bot/memories/é", "a"), file("bot/local/hermes-distro/é", "b"), file("bot/é/../b", "")))
	const limit = 1 << 20
	w := must(gzip.NewWriterLevel(nil, gzip.NoCompression)) // costly to make
	f.Fuzz(func(t *testing.T, data []byte) {
		var wrapped bytes.Buffer
		w.Reset(&wrapped)
		must(w.Write(data))
		check(t, w.Close())
		for _, packed := range []io.Reader{bytes.NewReader(data), &wrapped} {
			var total int64
			found, err := read(t.Context(), packed, limit, func(content io.Reader, size int64) (blob.ID, error) {
				n, err := io.Copy(io.Discard, content)
				if total += n; total > limit || err == nil && n != size {
					t.Fatalf("a file of %d bytes gave %d, and all gave %d", size, n, total)
				}
				return blob.ID{1}, err
			})
			if err == nil {
				check(t, harmless(found.files))
			}
		}
	})
}

func harmless(files blob.Tree) error {
	for name := range files {
		class := hermes.Classify(name)
		if !fs.ValidPath(name) || strings.ContainsAny(name, "\\\x00") || class == hermes.Credential || class == hermes.Control ||
			strings.HasPrefix(name+"/", hermes.DistroState+"/") {
			return fmt.Errorf("%q is imported", name)
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if files[dir].Exists() {
				return fmt.Errorf("%q lies under a file", name)
			}
		}
	}
	return nil
}
