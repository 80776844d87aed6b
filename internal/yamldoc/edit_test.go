package yamldoc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// script reads edits written as "a.b=YAML; c.d", where a bare path is deleted.
func script(text string) ([]keyed.Edit, error) {
	var edits []keyed.Edit
	for step := range strings.SplitSeq(text, "; ") {
		path, value, set := strings.Cut(step, "=")
		v, err := ParseValue([]byte(value))
		if err != nil {
			return nil, err
		}
		edits = append(edits, keyed.Edit{Path: strings.Split(path, "."), Value: v, Delete: !set})
	}
	return edits, nil
}

var editCases = []struct{ name, text, edits, from, want string }{
	{"no change", "a:   yes # c\n", "a=true; b", "", "a:   yes # c\n"},
	{"scalar", "a:   1   # c\nb: 2\n", "a='off'", "", "a:   \"off\"   # c\nb: 2\n"},
	{"quotes stay", "a: 'x''#'\nb: \"x\\\"\" # c\n", "a=it's; b=z", "", "a: 'it''s'\nb: \"z\" # c\n"},
	{"folded plain scalar", "a: one\n  two\n# c\nb: 2\n", "a=x", "", "a: x\n# c\nb: 2\n"},
	{"tag", "a: !!str 1 # c\n", "a=2", "", "a: 2 # c\n"},
	{"wide characters", "名前: {é😀: 1, b: 2} # c\n", "名前.b=3", "", "名前: {é😀: 1, b: 3} # c\n"},
	{"nested insert", "a:\n    b: 1\n    # c: 2\n\n# d\nd: 1\n", "a.x.z=1; e=2", "",
		"a:\n    b: 1\n    x:\n        z: 1\n    # c: 2\n\n# d\nd: 1\ne: 2\n"},
	{"insert after inner comments", "a:\n  b: 1\n  # c: 2\n# end\n", "d=1", "", "a:\n  b: 1\n  # c: 2\nd: 1\n# end\n"},
	{"null parent", "a: # c\nb: ~ # d\nc:\n", "a.x=1; b.x=1; c=1", "", "a: # c\n  x: 1\nb: # d\n  x: 1\nc: 1\n"},
	{"null parent above comments", "a:\n  # x: 0\nb: 1\n", "a.x=1", "", "a:\n  x: 1\n  # x: 0\nb: 1\n"},
	{"empty parent", "a: {} # c\nb: []\n", "a.x=1; b=[p]", "", "a: # c\n  x: 1\nb:\n  - p\n"},
	{"delete", "# a\na:\n  x: 1 # x\n\n# b\nb: 2\n", "a", "", "# a\n\n# b\nb: 2\n"},
	{"delete the only child", "a: # c\n  # d\n  x: 1\nb: 2\n", "a.x", "", "a: {} # c\n  # d\nb: 2\n"},
	{"delete everything", "# c\na: 1\n", "a", "", "# c\n"},
	{"mapping to scalar", "a: # c\n  x: 1\nb: 2\n", "a=z", "", "a: z # c\nb: 2\n"},

	{"block scalar replaced", "a: > # c\n  x\n  # text\n\n# d\nb: 2\n", `a="p\nq\n"`, "", "a: | # c\n  p\n  q\n\n# d\nb: 2\n"},
	{"block scalar to plain", "a: |2-\n   x\nb: 2\n", "a=1", "", "a: 1\nb: 2\n"},
	{"insert after kept blank lines", "a: |+\n  x\n\n", "b=1", "", "a: |+\n  x\n\nb: 1\n"},
	{"block scalar would swallow a comment", "a: 1\n    # c\nb: 2 # d\n", `a="p\nq"`, "", "a: \"p\\nq\"\n    # c\nb: 2 # d\n"},
	{"block scalar without final newline", "# c\na: |\n  x", "b=1", "", "# c\na: x\nb: 1\n"},

	{"flow mapping", "a: {x: 1, z: 2,  w: 3} # c\n", "a.x; a.w=[p]; a.v=p,q", "", "a: {z: 2,  w: [p], v: \"p,q\"} # c\n"},
	{"flow list", "a: [p, q, r]\nb: [p]\nc: [p, q]\n", "a=[o, p]; b=[q]; c=[]", "", "a: [o, p]\nb: [q]\nc: []\n"},
	{"flow null", "a: {x, z: }\n", "a.x=1; a.z=2", "", "a: {x: 1, z: 2}\n"},
	{"flow pair", "a: [x: 1, z] # c\n", "a.0.w=2", "", "a: [{x: 1, w: 2}, z] # c\n"},
	{"flow over lines", "a: [\n  p, # p\n  q, # q\n  r # r\n]\n", "a=[o, p, r, s]", "", "a: [\n  o,\n  p, # p\n  r, # r\n  s\n]\n"},
	{"JSON", "{\n  \"a\": 1,\n  \"b\": 2\n}\n", "a=3; c=4", "", "{\n  \"a\": 3,\n  \"b\": 2,\n  c: 4\n}\n"},

	{"list", "l:\n  # p\n  - p # 1\n  - q # 2\n  # r\n  - r # 3\n", "l=[o, p, x, r, s]", "",
		"l:\n  - o\n  # p\n  - p # 1\n  - x\n  # r\n  - r # 3\n  - s\n"},
	{"list item by index", "l:\n  - p # 1\n  - q\n", "l.0=x; l.1", "", "l:\n  - x # 1\n"},
	{"indentless list", "l:\n- p # 1\nm: 1\n", "l=[p, {a: 1, b: 2}]; k=[q]", "", "l:\n- p # 1\n- a: 1\n  b: 2\nm: 1\nk:\n- q\n"},
	{"inside a list item", "l:\n  - a: 1\n    b: 2 # b\n    c: 3\n", "l.0.a; l.0.c=4; l.0.d=5", "", "l:\n  - b: 2 # b\n    c: 4\n    d: 5\n"},
	{"list in a list", "l:\n  - - p # 1\n  -\n", "l.0=[o, p]; l.1={a: 1}", "", "l:\n  - - o\n    - p # 1\n  - a: 1\n"},
	{"inner list's only item", "l:\n  - - p\n  - q # 1\n", "l.0=[o]", "", "l:\n  - - o\n  - q # 1\n"},

	{"anchor changes alone", "a: &v 1 # c\nb: *v # d\n", "a=2", "", "a: &v 2 # c\nb: 1 # d\n"},
	{"anchor and alias change", "a: &v\n  x: 1\nb: *v\n", "a.x=2; b.x=2", "", "a: &v\n  x: 2\nb: *v\n"},
	{"alias changes alone", "a: &v {x: 1}\nb: *v # d\n", "b.z=2", "", "a: &v {x: 1}\nb: # d\n  x: 1\n  z: 2\n"},
	{"anchor deleted", "a: &v [p]\nb: [*v, q]\n", "a", "", "b: [[p], q]\n"},
	{"merged key overridden", "a: &v {x: 1}\nb:\n  <<: *v\n", "b.x=2", "", "a: &v {x: 1}\nb:\n  <<: *v\n  x: 2\n"},
	{"merged anchor changes", "a: &v {x: 1}\nb:\n  <<: *v\n", "a.x=2", "", "a: &v {x: 2}\nb:\n  <<: *v\n  x: 1\n"},
	{"merged anchor grows", "a: &v {x: 1}\nb:\n  <<: *v\n  w: 1 # c\n", "a.z=2", "", "a: &v {x: 1, z: 2}\nb:\n  w: 1 # c\n  x: 1\n"},
	{"merged key deleted", "a: &v {x: 1, z: 2}\nb:\n  <<: *v\n", "b.x", "", "a: &v {x: 1, z: 2}\nb:\n  z: 2\n"},
	{"number as a key", "a: &v {404: p}\nb: *v\n", "a", "", "b:\n  404: p\n"},

	{"duplicate set", "a: 1\nb: 2\na: 3\n", "a=4", "", "a: 1\nb: 2\na: 4\n"},
	{"duplicate deleted", "a: 1\nb: 2\na: 3\n", "a", "", "b: 2\n"},
	{"explicit key", "# c\nm:\n  ? a\n  : 1\n  b: 2\nz: 1 # d\n", "m.a", "", "# c\nm:\n  b: 2\nz: 1 # d\n"},

	{"empty file", "", "a.b=1", "", "a:\n  b: 1\n"},
	{"only comments", "# c", "a=1", "", "# c\na: 1\n"},
	{"only braces", "# c\n{}\n", "a=1", "", "# c\na: 1\n"},
	{"only a start marker", "---\n# c\n", "a=1", "", "---\n# c\na: 1\n"},
	{"markers", "---\na: 1\n...\n", "b=2", "", "---\na: 1\nb: 2\n...\n"},
	{"written anew as a last resort", "---\n...\n", "a=1", "", "a: 1\n"},
	{"no final newline", "a: 1\nb: 2", "b=3", "", "a: 1\nb: 3"},
	{"insert without final newline", "a: 1 # c", "b=2", "", "a: 1 # c\nb: 2\n"},

	{"text from the author", "a: 1\n", `m={p: "x y\n", q: [1]}`, "a: 2\n\n# why\nm:\n  # p\n  p: >\n    x\n    y\n  q: [1] # q\n# other\nz: 1\n",
		"a: 1\n# why\nm:\n  # p\n  p: >\n    x\n    y\n  q: [1] # q\n"},
	{"author's text reindented", "m:\n    a: 1\n", "m.b=true", "m:\r\n  # why\r\n  b: yes # c\r\n", "m:\n    a: 1\n    # why\n    b: yes # c\n"},
	{"part of the author's mapping", "a: 1\n", "m.q=2", "m:\n  p: 1\n  q: 2 # q\n", "a: 1\nm:\n  q: 2 # q\n"},
	{"author's list item", "l:\n- p\n- q\n", "l=[p, q, r]", "l:\n  - r # r\n", "l:\n- p\n- q\n- r # r\n"},
	{"heading not repeated", "# title\na: 1\n", "b=2", "# title\nb: 2\n", "# title\na: 1\nb: 2\n"},
	{"author's alias", "a: &v 1\n", "b=2", "a: &v 2\nb: *v\n", "a: &v 1\nb: 2\n"},
	{"author's other value", "a: 1\n", "b=2", "b: 3 # c\n", "a: 1\nb: 2\n"},
}

func TestEdit(t *testing.T) {
	for _, tc := range editCases {
		t.Run(tc.name, func(t *testing.T) {
			edits, err := script(tc.edits)
			if err != nil {
				t.Fatal(err)
			}
			check := func(text, want string) {
				got, err := parse(t, text).Edit(parse(t, tc.from), edits...)
				if err != nil || string(got) != want {
					t.Errorf("got %q, %v\nwant %q", got, err, want)
				}
			}
			check(tc.text, tc.want)
			if strings.Contains(tc.text, "\n") {
				windows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
				check(windows(tc.text), windows(tc.want))
			}
		})
	}
}

func TestEditWritesAnyString(t *testing.T) {
	d := parse(t, "plain: x\nsingle: 'x'\ndouble: \"x\"\nflow: {a: x}\nlist:\n- x\n# end\n")
	for _, s := range awkwardStrings {
		var edits []keyed.Edit
		for _, path := range []keyed.Path{{"plain"}, {"single"}, {"double"}, {"flow", s}, {"list", "0"}, {s}} {
			edits = append(edits, keyed.Edit{Path: path, Value: s})
		}
		if out := checkEdit(t, d, nil, edits); !strings.HasSuffix(out, "# end\n") {
			t.Errorf("%q lost the comment:\n%s", s, out)
		}
	}
	if out, err := d.Edit(nil, keyed.Edit{Path: keyed.Path{"plain"}, Value: "\xff"}); err == nil {
		t.Errorf("a string that is not UTF-8 gave %q", out)
	}
}

func TestEditTurnsUTF16IntoUTF8(t *testing.T) {
	d := parse(t, "\xff\xfe#\x00\xe9\x00\n\x00")
	if got := checkEdit(t, d, nil, []keyed.Edit{{Path: keyed.Path{"a"}, Value: true}}); got != "#é\na: true\n" {
		t.Errorf("got %q", got)
	}
}

func TestWithoutDuplicates(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1 # c":                                "a: 1 # c",
		"# c\na:\n  x: 1\nb: 2 # d\na: 3\n":       "# c\nb: 2 # d\na: 3\n",
		"l:\n- a: 1\n  a: 2\nm: {a: 1, a: 2}\n":   "l:\n- a: 2\nm: {a: 2}\n",
		"a: &v 1\nb: *v # c\na: 2\n":              "b: 1 # c\na: 2\n",
		"m:\n  <<: {a: 1}\n  <<: {b: 2}\n# c\n":   "m:\n  a: 1\n  b: 2\n# c\n",
		"# c\nm:\n  <<: {a: 1, a: 2}\nz: 1 # d\n": "# c\nm:\n  a: 2\nz: 1 # d\n",
	} {
		if got, err := parse(t, text).WithoutDuplicates(); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func checkEdit(t *testing.T, d, from *Doc, edits []keyed.Edit) string {
	t.Helper()
	out, err := d.Edit(from, edits...)
	if err != nil {
		t.Fatal(err)
	}
	want := d.Root()
	want.Apply(edits...)
	if got := parse(t, string(out)).Root(); !keyed.Equal(got, want) {
		t.Fatalf("got %s, want %s in\n%s", asJSON(got), asJSON(want), out)
	}
	return string(out)
}

// FuzzEdit makes scripted edits, and also turns one document into the other.
func FuzzEdit(f *testing.F) {
	for _, tc := range editCases {
		f.Add(tc.text, tc.edits, tc.from)
		f.Add(tc.text, "", tc.want)
	}
	f.Fuzz(func(t *testing.T, text, steps, other string) {
		d, err := Parse([]byte(text))
		if err != nil {
			return
		}
		from, _ := Parse([]byte(other))
		edits, _ := script(steps)
		if strings.ToValidUTF8(steps, "") == steps && len(steps) < keyed.MaxDepth/2 {
			checkEdit(t, d, from, edits)
		}
		if from != nil {
			edits = nil
			for k := range d.Root().All() {
				edits = append(edits, keyed.Edit{Path: keyed.Path{k}, Delete: true})
			}
			for k, v := range from.Root().All() {
				edits = append(edits, keyed.Edit{Path: keyed.Path{k}, Value: v})
			}
			checkEdit(t, d, from, edits)
		}
		out, err := d.WithoutDuplicates()
		if clean := parse(t, string(out)); err != nil || len(clean.Duplicates()) > 0 || !keyed.Equal(clean.Root(), d.Root()) {
			t.Fatalf("without duplicates: %q, %v", out, err)
		}
	})
}

// BenchmarkEdit makes 300 edits in 700 lines.
func BenchmarkEdit(b *testing.B) {
	var text strings.Builder
	var edits []keyed.Edit
	for i := range 100 {
		name := fmt.Sprint("section", i)
		fmt.Fprintf(&text, "# about\n%s:\n  a: 1 # one\n  b: two\n  list:\n    - x\n    - z\n", name)
		edits = append(edits,
			keyed.Edit{Path: keyed.Path{name, "a"}, Value: "changed"},
			keyed.Edit{Path: keyed.Path{name, "b"}, Delete: true},
			keyed.Edit{Path: keyed.Path{name, "c", "d"}, Value: true})
	}
	d := parse(b, text.String())
	for b.Loop() {
		if _, err := d.Edit(d, edits...); err != nil {
			b.Fatal(err)
		}
	}
}
