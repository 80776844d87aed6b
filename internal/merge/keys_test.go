package merge

import (
	"fmt"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// named gives keys their meaning by name; a mapping that holds "sealed" is whole too.
type named struct{}

func (named) Whole(path keyed.Path, base, _, _ *keyed.Map) bool {
	return path.String() == "whole" || keyed.As[bool](base, "sealed")
}
func (named) Set(path keyed.Path) bool   { return path[len(path)-1] == "set" }
func (named) Local(path keyed.Path) bool { return path[len(path)-1] == "local" }

func parse(t *testing.T, text string) *yamldoc.Doc {
	t.Helper()
	d, err := yamldoc.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return d
}

func TestKeys(t *testing.T) {
	for _, tc := range []struct{ name, base, mine, theirs, want, kept string }{
		{"each side's changes", "a: 1, b: 1, c: 1, d: 1", "a: 2, b: 1, c: 1, m: 1", "a: 1, b: 2, d: 1, t: 1", "a: 2, b: 2, m: 1, t: 1", ""},
		{"same change", "a: 1", "a: yes", "a: true", "a: true", ""},
		{"both changed", "m: {a: 1, b: 1}", "m: {a: 2, b: 1}", "m: {a: 3, b: 3}", "m: {a: 2, b: 3}", "m.a"},
		{"both added", "", "m: {a: 1, b: 1}", "m: {a: 2, c: 2}", "m: {a: 1, b: 1, c: 2}", "m.a"},
		{"null is a value", "a: 1, b: null", "a: 1, b: null", "a: null", "a: null", ""},
		{"changed and removed", "a: 1, b: 1", "a: 2", "b: 2", "a: 2", "b a"},
		{"type changed", "m: x", "m: z", "m: {a: 1}", "m: z", "m"},
		{"list is one value", "l: [a]", "l: [a, b]", "l: [a, c]", "l: [a, b]", "l"},

		{"whole", "whole: {a: 1, b: 1}", "whole: {a: 2, b: 1}", "whole: {a: 1, b: 2}", "whole: {a: 2, b: 1}", "whole"},
		{"whole, unedited", "whole: {a: 1, b: 1}", "whole: {a: 1, b: 1}", "whole: {a: 2}", "whole: {a: 2}", ""},
		{"whole root", "sealed: true, a: 1", "sealed: true, a: 2", "sealed: true, a: 1, b: 1", "sealed: true, a: 2", "b"},

		{"I removed what they changed", "s: {x: {cmd: a}}", "s: {}", "s: {x: {cmd: a, arg: b}}", "s: {}", "s.x"},
		{"they removed what I changed", "s: {x: {cmd: a}}", "s: {x: {cmd: a, arg: b}}", "s: {}", "s: {x: {cmd: a, arg: b}}", "s.x"},
		{"I removed the table", "s: {x: {cmd: a}}", "", "s: {x: {cmd: b}, z: {cmd: c}}", "s: {z: {cmd: c}}", "s.x"},
		{"they removed the table", "s: {x: {cmd: a}}", "s: {x: {cmd: a}, z: {cmd: c}}", "", "s: {z: {cmd: c}}", ""},
		{"they removed the table I changed", "s: {x: {cmd: a}}", "s: {x: {cmd: a, arg: b}}", "s: null", "s: {x: {cmd: a, arg: b}}", "s.x"},

		{"set", "set: [a, b, c]", "set: [m, c, b]", "set: [t, a, c, t, m]", "set: [m, c, t]", ""},
		{"set, both added", "", "set: [a]", "set: [b]", "set: [a, b]", ""},
		{"set removed", "set: [a]", "", "set: [a, b]", "", "set"},

		{"local", "local: 1", "local: 1", "local: 2", "local: 1", ""},
		{"local never arrives", "", "", "local: 1, m: {local: 1, a: 1}", "m: {a: 1}", ""},
		{"local outlives its mapping", "m: {local: 1, a: 1}", "m: {local: 1, a: 1}", "", "m: {local: 1}", ""},
	} {
		root := func(text string) *keyed.Map { return parse(t, "{"+text+"}").Root() }
		mine := root(tc.mine)
		edits, kept := Keys(root(tc.base), mine, root(tc.theirs), named{})
		mine.Apply(edits...)
		if !keyed.Equal(mine, root(tc.want)) || fmt.Sprint(kept) != "["+tc.kept+"]" {
			t.Errorf("%s: kept %v in\n%s", tc.name, kept, yamldoc.Encode(mine))
		}
		if again, _ := Keys(root(tc.base), mine, root(tc.theirs), named{}); len(again) > 0 {
			t.Errorf("%s: a second merge edits %v", tc.name, again)
		}
	}
}

func TestKeysTakesNilAsEmpty(t *testing.T) {
	edits, kept := Keys(nil, nil, keyed.Of("a", true), named{})
	if len(edits) != 1 || edits[0].Path.String() != "a" || edits[0].Value != true || kept != nil {
		t.Errorf("got %v, %v", edits, kept)
	}
}
