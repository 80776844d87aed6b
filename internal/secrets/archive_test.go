package secrets

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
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
	nested := "text"
	for range 30 {
		nested = zipOf(t, "a.zip", nested)
	}
	document := "<w:p><w:t>Use</w:t></w:p><w:p><w:t>" + key[:9] + "</w:t><w:t>" + key[9:] + "</w:t></w:p>"
	for name, c := range map[string]struct{ content, verdict, says string }{
		"env.tar.gz":  {tarGzipOf(t, "./bot/.env", "A=1"), "0:block", `holds "bot/.env"`},
		"guide.docx":  {zipOf(t, "word/document.xml", document), "0:block", "word/document.xml"},
		"renamed.bin": {zipOf(t, "in.tgz", tarGzipOf(t, "a.md", "\n"+key)), "0:block", "in.tgz > a.md:2"},
		"name.zip":    {zipOf(t, key+".md", ""), "0:block", "[redacted].md"},
		"clean.zip":   {zipOf(t, "a.md", "text"), "", ""},
		"cut.zip":     {zipOf(t, "a.md", "text")[:40], "0:warn", "damaged"},
		"a.7z":        {"7z\xbc\xaf\x27\x1c", "0:warn", "only zip"},
		"deep.zip":    {nested, "0:warn", "nested more than"},
		"bomb.zip":    {zipOf(t, "a", strings.Repeat(" ", 6<<20)), "0:warn", "100 times"},
	} {
		found := scan(t, s, "skills/a/"+name, c.content)
		if shown := fmt.Sprint(found); verdict(found) != c.verdict || !strings.Contains(shown, c.says) || strings.Contains(shown, key) {
			t.Errorf("%s: %q %v", name, verdict(found), found)
		}
	}
}
