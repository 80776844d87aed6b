package secrets

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func zipOf(t *testing.T, name, content string) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	f, err := w.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(f, content); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot pack ", name)
	}
	return out.String()
}

// zipWith returns a zip of empty files.
func zipWith(t *testing.T, files ...zip.FileHeader) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		if _, err := w.CreateRaw(&f); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func tarGzipOf(t *testing.T, name, content string) string {
	t.Helper()
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	w := tar.NewWriter(packed)
	if err := w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}); err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(w, content); errors.Join(err, w.Close(), packed.Close()) != nil {
		t.Fatal("cannot pack ", name)
	}
	return out.String()
}

func TestArchives(t *testing.T) {
	t.Parallel()
	s, key := newScanner(t, Options{}), made("github").Value
	const encrypted = 1
	nested := "text"
	for range 30 {
		nested = zipOf(t, "a.zip", nested)
	}
	long := tarGzipOf(t, "a.md", key+"\n"+fmt.Sprint(rand.New(rand.NewPCG(1, 0)).Perm(500)))
	document := "<w:p><w:t>Use</w:t></w:p><w:p><w:t>" + key[:9] + "</w:t><w:t>" + key[9:] + "</w:t></w:p>"
	for name, c := range map[string]struct{ content, verdict, says string }{
		"env.tar.gz":  {tarGzipOf(t, "./bot/.env", "A=1"), "0:block", `holds "bot/.env"`},
		"guide.docx":  {zipOf(t, "word/document.xml", document), "0:block", "word/document.xml"},
		"renamed.bin": {zipOf(t, "in.tgz", tarGzipOf(t, "a.md", "\n"+key)), "0:block", "in.tgz > a.md:2"},
		"name.zip":    {zipOf(t, key+".md", ""), "0:block", "[redacted].md"},
		"clean.zip":   {zipOf(t, "a.md", "text"), "", ""},
		"cut.zip":     {zipOf(t, "a.md", "text")[:40], "0:warn", "damaged"},
		"a.7z":        {"7z\xbc\xaf\x27\x1c", "0:warn", "only zip"},
		"guide.pdf":   {"%PDF-1.7\n", "0:warn", "a PDF"},
		"keyed.pdf":   {"%PDF-1.7\n(" + key + ")", "0:warn 2:block", "a PDF"},
		"pdf.zip":     {zipOf(t, "a.pdf", "%PDF-1.7\n"), "0:warn", `holds "a.pdf": a PDF`},
		"locked.docx": {compoundFile, "0:warn", "encrypted"},
		"locked.zip":  {zipWith(t, zip.FileHeader{Name: "a.md", Flags: encrypted}), "0:warn", "encrypted"},
		"locked2.zip": {zipWith(t, zip.FileHeader{Name: ".env", Flags: encrypted}), "0:block 0:warn", `holds ".env"`},
		"many.zip":    {zipWith(t, slices.Repeat([]zip.FileHeader{{Name: "a"}}, maxMembers+1)...), "0:warn", "10,000 files"},
		"padded.tgz":  {tarGzipOf(t, "a.md", key) + "\n", "0:block", "a.md:1"},
		"cut.tgz":     {long[:len(long)-40], "0:block 0:warn", "a.md:1"},
		"deep.zip":    {nested, "0:warn", "nested more than"},
		"bomb.zip":    {zipOf(t, "a", strings.Repeat(" ", 6<<20)), "0:warn", "100 times"},
	} {
		found := scan(t, s, "skills/a/"+name, c.content)
		if shown := fmt.Sprint(found); verdict(found) != c.verdict || !strings.Contains(shown, c.says) || strings.Contains(shown, key) {
			t.Errorf("%s: %q %v", name, verdict(found), found)
		}
	}
}

func TestOwnKeyInArchive(t *testing.T) {
	t.Parallel()
	key := made("opaque").Value
	s := newScanner(t, Options{Profiles: []string{folder(t, map[string]string{".env": "INTRANET_TOKEN=" + key})}})
	found := scan(t, s, "skills/a/backup.tar.gz", tarGzipOf(t, "notes.txt", "Remember "+key))
	if len(found) != 1 || found[0].Rule != ruleOwnValue || !found[0].Blocks || found[0].Fingerprint != "" {
		t.Errorf("want one finding that cannot be waived, got %+v", found)
	}
}

func TestArchiveLimits(t *testing.T) {
	t.Parallel()
	key := made("github").Value
	deepest := key
	for range maxDepth {
		deepest = tarGzipOf(t, "a", deepest)
	}
	s := newScanner(t, Options{})
	if got := verdict(scan(t, s, "skills/a/a.tgz", deepest)); got != "0:block" {
		t.Errorf("a key at the greatest depth: %q", got)
	}
	for want, data := range map[unopened][]byte{
		errTooLarge:    make([]byte, maxArchive+1),
		errManyMembers: []byte(zipWith(t, zip.FileHeader{Name: "a"}, zip.FileHeader{Name: "b"})),
		errBomb:        []byte(zipOf(t, "a", strings.Repeat(" ", 1<<20))),
	} {
		r := &report{scanner: s, left: allowance{bytes: 1 << 10, members: 1}}
		if err := r.unpack(t.Context(), member{}, zipped, data); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestDeclaredBombIsLeftEarly(t *testing.T) {
	t.Parallel()
	r := &report{scanner: newScanner(t, Options{}), left: allowance{bytes: maxUnpacked, members: maxMembers}}
	bomb := zipWith(t, zip.FileHeader{Name: "a", UncompressedSize64: 2 * maxUnpacked})
	if err := r.unpack(t.Context(), member{}, zipped, []byte(bomb)); err == nil || r.left.bytes > freeBytes {
		t.Errorf("%d bytes may still be unpacked, after %v", r.left.bytes, err)
	}
}
