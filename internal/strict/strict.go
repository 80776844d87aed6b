// Package strict reads this program's own YAML files into structs, by the
// fields' JSON names. All those files follow the same rules:
//
//   - Keys and names may be in any letter case.
//   - An unknown or repeated key is an error, so that a misspelt "signers"
//     cannot switch signing off.
//   - A single value stands for a list of one.
//   - Text is taken as typed: 1.10 is a ref, not a number.
//   - A file of a newer format is refused before anything else is read.
//
// A field may be a string, int, bool, slice, struct, map with string keys, or a
// *keyed.Map, which takes settings with the types that Hermes gives them.
package strict

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Kind describes one kind of file.
type Kind struct {
	Format         int    // the newest value of the "format" key that is known
	FormatOptional bool   // the key may be left out
	Noun           string // what a message calls the file; the default is "it"
	SyntaxHint     string // replaces the usual hint for text that is not YAML

	// AnyScalar reads as text what YAML 1.1 rejects, such as a lone "=" or an
	// unknown tag. Such a file can have no *keyed.Map field.
	AnyScalar bool
}

// ErrNewer is in the error for a file of a format that is not known yet.
var ErrNewer = errors.New("this hermes-distro knows only format")

const syntaxHint = `indent with spaces, and quote a value that holds ": " or starts with a sign, as in ">=1.2"`

// Decode reads data into the struct that v points to. The name is for messages.
func (k Kind) Decode(name string, data []byte, v any) (*File, error) {
	d := decoder{File: &File{Name: name, data: data, keys: map[string]key{}}}
	root, err := yamldoc.Node(data)
	if err == nil && !k.AnyScalar {
		d.doc, err = yamldoc.Parse(data)
	}
	if err != nil {
		line, message := keyed.Explain(err)
		return nil, problem.At(name, line, "not valid YAML: %s", message).Hint("%s", cmp.Or(k.SyntaxHint, syntaxHint))
	}
	if err := k.checkFormat(name, root); err != nil {
		return nil, err
	}
	if d.doc != nil { // this also looks inside settings
		if again := d.doc.Duplicates(); len(again) > 0 {
			return nil, problem.At(name, again[0].Line, "%s appears twice", again[0].Path).Hint("keep one of them")
		}
	}
	return d.File, d.value(root, nil, reflect.ValueOf(v).Elem())
}

func (k Kind) checkFormat(name string, root *yaml.Node) error {
	noun, found := cmp.Or(k.Noun, "it"), k.FormatOptional
	for _, e := range yamldoc.Entries(root) {
		if nameOf(e) != "format" {
			continue
		}
		format, _ := strconv.Atoi(strings.TrimSpace(e.Value.Value))
		if format > k.Format {
			return problem.At(name, e.Line, "%s has format %d, and %w %d", noun, format, ErrNewer, k.Format).Hint("upgrade hermes-distro")
		}
		found = found || format > 0
	}
	if found {
		return nil
	}
	err := problem.At(name, 0, `%s names no format: the line "format: 1" is missing`, noun)
	if k.SyntaxHint != "" {
		return err.Hint("%s", k.SyntaxHint)
	}
	return err
}

// File is a decoded file, which knows where each value stands. Its methods take
// paths in lower case.
type File struct {
	Name string
	data []byte
	keys map[string]key // by id
}

// key is a mapping's key, or a list's index, as the file has it.
type key struct {
	typed string
	line  int
}

func id(path keyed.Path) string { return strings.Join(path, "\x00") }

// Has reports whether the file has the key at path, even with a blank value.
func (f *File) Has(path keyed.Path) bool {
	_, has := f.keys[id(path)]
	return has
}

// Line returns the line of the value at path, or of its nearest ancestor, or 0.
func (f *File) Line(path keyed.Path) int {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if k, ok := f.keys[id(path)]; ok {
			return k.line
		}
	}
	return 0
}

// At returns an error about the value at path.
func (f *File) At(path keyed.Path, format string, args ...any) *problem.Error {
	return problem.At(f.Name, f.Line(path), format, args...)
}

// Typed returns path as the file spells it.
func (f *File) Typed(path ...string) keyed.Path {
	typed := slices.Clone(path)
	for i := range path {
		if k, ok := f.keys[id(path[:i+1])]; ok {
			typed[i] = k.typed
		}
	}
	return typed
}

// Edit returns the file's text with the edits that plan derives from its values.
// Comments and order stay.
func (f *File) Edit(plan func(root *keyed.Map) []keyed.Edit) ([]byte, error) {
	doc, err := yamldoc.Parse(f.data)
	if err != nil {
		return nil, f.At(nil, "%w", err)
	}
	return doc.Edit(nil, plan(doc.Root())...)
}

// Encode writes a struct as YAML below a comment, with fields in their order and names sorted.
func Encode(comment string, v any) []byte {
	root := &keyed.Map{}
	data, err := json.Marshal(v)
	if err == nil {
		err = root.UnmarshalJSON(data)
	}
	if err != nil {
		panic(err) // these files' types hold nothing that JSON cannot
	}
	return append([]byte(comment), yamldoc.Encode(root)...)
}
