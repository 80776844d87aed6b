package merge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// config writes a random file by hand, so that its values are known without a parser.
type config struct {
	*rand.Rand
	count   int
	lines   []line
	paths   []keyed.Path
	anchors []anchored
}

// line belongs to the entry at path. One that leans on an anchor may have to change with it.
type line struct {
	text  string
	path  keyed.Path
	leans bool
}

type anchored struct {
	name  string
	value *keyed.Map
}

func (c *config) name(prefix string) string {
	c.count++
	return fmt.Sprint(prefix, c.count)
}

func (c *config) scalar() (text string, value any) {
	word := c.name("é")
	texts := []string{word, "'" + word + " # x'", `"` + word + `\t"`, "off", "010", "~"}
	values := []any{word, word + " # x", word + "\t", false, int64(8), nil}
	i := c.IntN(len(texts))
	return texts[i], values[i]
}

func (c *config) mapping(path keyed.Path, indent string) *keyed.Map {
	m := &keyed.Map{}
	if len(path) > 0 && len(c.anchors) > 0 && c.IntN(4) == 0 {
		a := c.anchors[c.IntN(len(c.anchors))]
		c.lines = append(c.lines, line{indent + "<<: *" + a.name, path, true})
		m = a.value.Clone()
		for _, k := range m.Keys() {
			c.paths = append(c.paths, path.Child(k))
		}
	}
	for range 2 + c.IntN(4) {
		if c.IntN(3) == 0 {
			c.lines = append(c.lines, line{text: "", path: path}, line{text: indent + c.name("# above "), path: path})
		}
		key := c.name("k")
		m.Set(key, c.entry(path.Child(key), indent))
	}
	return m
}

func (c *config) entry(path keyed.Path, indent string) any {
	c.paths = append(c.paths, path)
	write := func(text string) { c.lines = append(c.lines, line{text: indent + text, path: path}) }
	head := func(text string) { write(path[len(path)-1] + ":" + text + c.name("  # beside ")) }
	text, value := c.scalar()
	switch kind := c.IntN(10); {
	case kind < 2 && len(path) < 4:
		name := c.name("a")
		head([]string{"", " &" + name}[kind])
		m := c.mapping(path, indent+strings.Repeat(" ", 2+2*c.IntN(2)))
		if kind == 1 {
			c.anchors = append(c.anchors, anchored{name, m})
		}
		return m
	case kind == 2 && len(c.anchors) > 0:
		a := c.anchors[c.IntN(len(c.anchors))]
		head(" *" + a.name)
		c.lines[len(c.lines)-1].leans = true
		c.paths = append(c.paths, path.Child(a.value.Keys()[0]))
		return a.value.Clone()
	case kind == 3:
		head(" {p: " + text + ", q: [1]}")
		c.paths = append(c.paths, path.Child("p"), path.Child("q"))
		return keyed.Of("p", value, "q", []any{int64(1)})
	case kind == 4:
		style := c.IntN(3)
		head([]string{" |", " |-", " >"}[style])
		write("  one")
		write("  # two")
		return []string{"one\n# two\n", "one\n# two", "one # two\n"}[style]
	case kind == 5:
		head("")
		dash := []string{"- ", "  - "}[c.IntN(2)]
		write(dash + text + c.name(" # item "))
		write(dash + "last")
		return []any{value, "last"}
	}
	head(" " + text)
	return value
}

// newValue returns a value that the file does not hold.
func (c *config) newValue() any {
	word := c.name("new")
	values := []any{word, word + "\n  more\n", []any{word, keyed.Of("on", "no")}, keyed.Of(word, keyed.Of("n", 1.5))}
	return values[c.IntN(len(values))]
}

func under(path, parent keyed.Path) bool {
	return len(path) >= len(parent) && slices.Equal(path[:len(parent)], parent)
}

func TestMergedConfigHoldsExactValuesAndKeepsOtherLines(t *testing.T) {
	for seed := range uint64(600) {
		c := &config{Rand: rand.New(rand.NewPCG(seed, 7))}
		mine := c.mapping(nil, "")
		base, theirs, want := mine.Clone(), mine.Clone(), mine.Clone()
		var taken, replaced []keyed.Path
		for range 1 + c.IntN(8) {
			path := c.paths[c.IntN(len(c.paths))]
			if slices.ContainsFunc(taken, func(p keyed.Path) bool { return under(p, path) || under(path, p) }) {
				continue
			}
			taken = append(taken, path)
			edit, changed := keyed.Edit{Path: path, Value: c.newValue()}, []*keyed.Map{theirs, want}
			switch c.IntN(6) {
			case 0: // I changed it
				changed = []*keyed.Map{base, theirs}
			case 1: // we both did
				base.Apply(keyed.Edit{Path: path, Value: c.newValue()})
				edit.Value, changed = c.name("theirs"), []*keyed.Map{theirs}
			case 2: // they added a key next to it
				edit.Path = path[:len(path)-1].Child(c.name("added"))
			case 3:
				edit.Delete = true
			}
			for _, m := range changed {
				m.Apply(edit)
			}
			if slices.Contains(changed, want) {
				replaced = append(replaced, edit.Path)
			}
		}

		eol := []string{"\n", "\r\n"}[seed%2]
		var text strings.Builder
		for _, l := range c.lines {
			text.WriteString(l.text + eol)
		}
		doc := parse(t, text.String())
		edits, _ := Keys(base, doc.Root(), theirs, named{})
		from := []*yamldoc.Doc{nil, parse(t, string(yamldoc.Encode(theirs)))}[c.IntN(2)]
		out, err := doc.Edit(from, edits...)
		if err != nil || !keyed.Equal(parse(t, string(out)).Root(), want) {
			t.Fatalf("seed %d: %v\n%s\nbecame\n%s\nwant\n%s", seed, err, &text, out, yamldoc.Encode(want))
		}
		rest := strings.Split(string(out), eol)
		if len(rest) != strings.Count(string(out), "\n")+1 {
			t.Fatalf("seed %d: mixed line endings in %q", seed, out)
		}
		for _, l := range c.lines {
			if l.leans || slices.ContainsFunc(replaced, func(p keyed.Path) bool { return touches(p, l, want) }) {
				continue
			}
			i := slices.Index(rest, l.text)
			if i < 0 {
				t.Fatalf("seed %d: lost %q\n%s\nbecame\n%s", seed, l.text, &text, out)
			}
			rest = rest[i+1:]
		}
	}
}

// touches reports whether an edit at path may change l: the line is in that
// entry, holds it in braces, or opens a mapping that is left empty.
func touches(path keyed.Path, l line, want *keyed.Map) bool {
	return under(l.path, path) ||
		under(path, l.path) && (strings.Contains(l.text, "{") || keyed.As[*keyed.Map](want, l.path...).Len() == 0)
}
