package gitstore

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// A damaged index or pack may give an error, but never a panic, and an index
// that lists an id at an intact offset finds the object.
func FuzzPack(f *testing.F) {
	objects := []packObject{inMemory(plumbing.BlobObject, []byte("one")), inMemory(plumbing.TreeObject, nil)}
	var goodPack bytes.Buffer
	_, goodIndex, err := encodePack(f.Context(), &goodPack, objects)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(goodIndex, goodPack.Bytes())
	f.Add(goodIndex[:1052], goodPack.Bytes())
	f.Add(goodIndex, goodPack.Bytes()[:14])
	u, dir := newUser(f), f.TempDir()
	u.ok(os.MkdirAll(filepath.Join(dir, packDir), 0o700))
	f.Fuzz(func(t *testing.T, index, pack []byte) {
		r := New(dir, u.git).newRepo("", dir)
		defer r.refresh(true)
		for name, data := range map[string][]byte{"/a.idx": index, "/a.pack": pack} {
			if err := os.WriteFile(r.path(packDir+name), data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, want := range objects {
			var got blob.ID
			if p, offset, err := r.find(want.id); err == nil {
				if kind, data, err := p.load(offset, maxDeltas); err == nil {
					got = inMemory(kind, data).id
				}
			}
			if got != want.id && bytes.Equal(index, goodIndex) && bytes.Equal(pack, goodPack.Bytes()) {
				t.Errorf("read %s, want %s", got, want.id)
			}
		}
	})
}

// matchByDefinition takes time that is exponential in the number of "**".
func matchByDefinition(patterns, names []string) bool {
	if len(patterns) == 0 || len(names) == 0 {
		return len(patterns) == len(names)
	}
	if patterns[0] == "**" && len(patterns) > 1 {
		return matchByDefinition(patterns[1:], names) || matchByDefinition(patterns, names[1:])
	}
	matched, _ := path.Match(patterns[0], names[0])
	return matched && matchByDefinition(patterns[1:], names[1:])
}

func FuzzIgnore(f *testing.F) {
	f.Add("*\n!*/\n!*.md\n", "a/b.md")
	f.Add("\xef\xbb\xbf/a/**/[!b]?\\ \r\n**/c/**\n", "a/c/d/ex ")
	f.Add("**/a/**/a/b\n", "a/a/a/c/a/b")
	f.Fuzz(func(t *testing.T, file, name string) {
		rules, names := parseIgnore([]byte(file), 0), strings.Split(name, "/")
		if ignored(slices.Concat(rules, parseIgnore([]byte("!*"), 0)), name, false) {
			t.Error("the last rule does not decide")
		}
		names = names[:min(len(names), 8)]
		for _, rule := range rules {
			if got := matchNames(rule.patterns, names); len(rule.patterns) <= 8 && got != matchByDefinition(rule.patterns, names) {
				t.Errorf("%q on %q gives %v", rule.patterns, names, got)
			}
		}
	})
}

func TestIgnoreWithManyWildcards(t *testing.T) {
	rules, deep := parseIgnore([]byte(strings.Repeat("**/d/", 30)+"x"), 0), strings.Repeat("d/", 63)
	if ignored(rules, deep+"y", false) || !ignored(rules, deep+"x", false) {
		t.Error("want x ignored, and y not")
	}
}
