package yamldoc

import (
	"bytes"
	"errors"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// Edit returns the text with the edits made as keyed.Map.Apply makes them.
// Lines that hold no changed value keep every byte, and so do the comments above
// a deleted key. A new key goes to the end of its mapping, with the text and
// comments that it has in from, which may be nil. An alias keeps its value when
// its anchor changes, so it is then written out. UTF-16 text becomes UTF-8.
//
// The result is parsed again, and holds exactly the expected values. The only
// error is a value that cannot be read back, such as a string that is not UTF-8.
func (d *Doc) Edit(from *Doc, edits ...keyed.Edit) ([]byte, error) {
	want := d.Root()
	want.Apply(edits...)
	if keyed.Equal(d.root, want) {
		return bytes.Clone(d.data), nil
	}
	e := newEditor(d, from)
	for _, edit := range edits {
		e.assigned[pathID(edit.Path)] = !edit.Delete
	}
	return e.run(want)
}

// WithoutDuplicates returns the text without the entries that a later one with
// the same key overrides. The values stay the same.
func (d *Doc) WithoutDuplicates() ([]byte, error) {
	if len(d.Duplicates()) == 0 {
		return bytes.Clone(d.data), nil
	}
	e := newEditor(d, nil)
	e.dedupe = true
	return e.run(d.Root())
}

// editor patches a document's text until it holds other values.
type editor struct {
	*source
	doc      *Doc
	enc      encoder
	dedupe   bool
	assigned map[string]bool // paths that an edit sets
	rewrite  map[string]bool // paths to rewrite, because patching them failed

	// What one attempt has found so far.
	patches []patch
	anchors map[*yaml.Node]any // the new value of each anchor that changed, or gone
}

// gone is the value of an anchor that is no longer in the text.
type gone struct{}

func newEditor(d, from *Doc) *editor {
	e := &editor{source: newSource(d), doc: d, assigned: map[string]bool{}, rewrite: map[string]bool{}}
	e.enc = styleOf(d.node)
	if from != nil {
		addBareKeys(e.enc.bareKeys, from.node)
		c := &copier{source: newSource(from), root: from.node, edited: e.text, blocks: map[*yaml.Node]*locatedBlock{}}
		e.enc.original = func(path keyed.Path, v any, item bool, indent int) string {
			if e.isRewritten(path) {
				return ""
			}
			return c.copyMember(path, v, item, indent)
		}
	}
	return e
}

// maxAttempts bounds the search for the entries that need rewriting.
const maxAttempts = 40

// run patches the text and checks the result. After a failure it rewrites the
// entry at fault, then its parent, and in the end the whole document.
func (e *editor) run(want *keyed.Map) ([]byte, error) {
	for range maxAttempts {
		e.patches, e.anchors = nil, map[*yaml.Node]any{}
		e.document(want)
		out := e.apply()
		fault, ok := e.check(out, want)
		if ok {
			return e.withBOM(out), nil
		}
		widened := e.widen(fault)
		if !widened {
			break
		}
	}
	e.enc.original = nil
	out := strings.ReplaceAll(e.enc.document(want), "\n", e.eol())
	if _, ok := e.check(out, want); !ok {
		return nil, errors.New("a value cannot be written as YAML")
	}
	return e.withBOM(out), nil
}

// widen marks one more entry for rewriting: the smallest unmarked one around fault,
// or else the top-level entry of any patch. It reports whether there was one.
func (e *editor) widen(fault keyed.Path) bool {
	for len(fault) > 0 && e.isRewritten(fault) {
		fault = fault[:len(fault)-1]
	}
	for _, p := range e.patches {
		if len(fault) == 0 && len(p.path) > 0 && !e.isRewritten(p.path[:1]) {
			fault = p.path[:1]
		}
	}
	e.rewrite[pathID(fault)] = true
	return len(fault) > 0
}

// check reports whether out holds want, and if not, which path is to blame.
func (e *editor) check(out string, want *keyed.Map) (fault keyed.Path, ok bool) {
	got, err := Parse([]byte(out))
	if bad, ok := errors.AsType[*keyed.SyntaxError](err); ok {
		return e.blame(bad.Line), false
	}
	if !keyed.Equal(got.root, want) {
		return firstDifference(nil, got.root, want), false
	}
	if left := got.Duplicates(); e.dedupe && len(left) > 0 {
		return e.blame(left[0].Line), false
	}
	return nil, true
}

// firstDifference returns the deepest path of want that got has wrong.
func firstDifference(path keyed.Path, got, want any) keyed.Path {
	switch want := want.(type) {
	case *keyed.Map:
		if got, ok := got.(*keyed.Map); ok {
			for k, w := range want.All() {
				if g, ok := got.Get(k); !ok || !keyed.Equal(g, w) {
					return firstDifference(path.Child(k), g, w)
				}
			}
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				if !keyed.Equal(got[i], want[i]) {
					return firstDifference(path.Child(strconv.Itoa(i)), got[i], want[i])
				}
			}
		}
	}
	return path
}

// isRewritten reports whether path is in an entry that is marked for rewriting.
func (e *editor) isRewritten(path keyed.Path) bool {
	for ; len(e.rewrite) > 0 && len(path) > 0; path = path[:len(path)-1] {
		if e.rewrite[pathID(path)] {
			return true
		}
	}
	return false
}

// encoderAt returns the encoder for path. A rewritten entry gets no
// block scalars, whose end depends on the lines that follow.
func (e *editor) encoderAt(path keyed.Path) *encoder {
	enc := e.enc
	enc.noLiterals = e.isRewritten(path)
	return &enc
}

func pathID(path keyed.Path) string { return strings.Join(path, "\x00") }

func (e *editor) withBOM(out string) []byte {
	if bom := "\ufeff"; bytes.HasPrefix(e.doc.data, []byte(bom)) {
		out = bom + out
	}
	return []byte(out)
}
