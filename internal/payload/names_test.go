package payload

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

func TestUnsafeNames(t *testing.T) {
	for _, name := range []string{
		"", ".", "..", "a/b", "../x", `a\b`, "a\x00b", "\xff", strings.Repeat("x", 256),
		".git", ".GIT", ".git.", ".git ", "GIT~1", ".git::$INDEX_ALLOCATION", ".g\u200cit",
	} {
		m := newMemory()
		for _, entry := range []blob.Entry{m.file(name, "x"), m.folder(name, m.file("config", "x"))} {
			_, err := Render(t.Context(), m, m.top(m.folder("docs", entry)), "", Options{System: "linux"})
			refused(t, err, "docs/"+name+": ")
		}
	}
}

func TestUnsafeNamesAreNotMerelyLeftOut(t *testing.T) {
	m := newMemory()
	_, err := Render(t.Context(), m, m.top(m.folder("skills", m.folder("..", m.file("x", "x")))), "", Options{})
	refused(t, err, "skills/..: ")
	_, err = Render(t.Context(), m, m.top(m.file("a", "x"), m.folder("a", m.file("b", "x"))), "", Options{})
	refused(t, err, "a: is in the release twice")
}

func TestNamesBySystem(t *testing.T) {
	for _, c := range []struct{ paths, windows, macOS string }{
		{"a/x,b/x,Привет 助手.md,console,com10,notes~1.markdown", "", ""},
		{"a/Read.md,a/read.md", "name-collision@a/read.md", "name-collision@a/read.md"},
		{"Docs/a,Docs/b,docs/a,docs/b", "name-collision@docs", "name-collision@docs"},
		{"Doc,doc/a", "name-collision@doc", "name-collision@doc"},
		{"Я,я", "name-collision@я", "name-collision@я"},
		{"cafe\u0301,caf\u00e9", "", "name-collision@caf\u00e9"},
		{"ab,a\u200db", "", "name-collision@a\u200db"},
		{"aux/a,aux/b", "name-invalid@aux", ""},
		{"a/NUL.txt", "name-invalid@a/NUL.txt", ""},
		{"com¹", "name-invalid@com¹", ""},
		{"a:b", "name-invalid@a:b", ""},
		{"why?", "name-invalid@why?", ""},
		{"a\tb", "name-invalid@a\tb", ""},
		{"memories./a", "name-invalid@memories.", ""},
		{"MEMORI~1/a", "name-invalid@MEMORI~1", ""},
	} {
		all := files{}
		for path := range strings.SplitSeq(c.paths, ",") {
			all[path] = "x"
		}
		tree := render(t, all, "", Options{System: "linux"}).Files
		for system, want := range map[string]string{"windows": c.windows, "darwin": c.macOS} {
			equal(t, rules(CheckNames(tree, system)), want)
			if _, err := try(t, all, "", Options{System: system}); want != "" {
				refused(t, err, want[strings.Index(want, "@")+1:]+": ")
			} else if err != nil {
				t.Errorf("%s on %s: %v", c.paths, system, err)
			}
		}
	}
}

func TestCheckPath(t *testing.T) {
	for path, ok := range map[string]bool{"skills/a b/Я.md": true, "": false, "/a": false, "a/": false, "a/../b": false, "a/.git/x": false} {
		if err := CheckPath(path); (err == nil) != ok {
			t.Errorf("%q: %v", path, err)
		}
	}
	if checkPath("C:/a", "windows") == nil || checkPath("C:/a", "darwin") != nil {
		t.Error("a colon matters on Windows alone")
	}
}
