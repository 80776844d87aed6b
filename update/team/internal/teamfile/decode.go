package teamfile

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Format is the version of both files that this package reads and writes.
const Format = 1

// Place knows where in a file each value stands.
type Place struct {
	file  string
	lines map[string]int // by dotted path, in lower case
}

// At returns an error about the value at path, or about its nearest ancestor.
func (p Place) At(path keyed.Path, format string, args ...any) *problem.Error {
	for len(path) > 0 && p.lines[strings.ToLower(path.String())] == 0 {
		path = path[:len(path)-1]
	}
	return problem.At(p.file, p.lines[strings.ToLower(path.String())], format, args...)
}

// decoder fills a struct by its JSON tags. It works on YAML nodes because they
// keep each scalar as it was typed: 1.10 is a ref, not a number.
type decoder struct {
	Place
	doc *yamldoc.Doc
}

// decode reads data strictly into the struct at v. syntaxHint goes with text
// that is not YAML.
func decode(file string, data []byte, v any, syntaxHint string) (Place, error) {
	d := decoder{Place: Place{file, map[string]int{}}}
	root, err := yamldoc.Node(data)
	if err == nil {
		d.doc, err = yamldoc.Parse(data)
	}
	if err != nil {
		line, message := keyed.Explain(err)
		return d.Place, problem.At(file, line, "not valid YAML: %s", message).Hint("%s", syntaxHint)
	}
	// First, since a newer format may have any keys.
	if text, ok := d.doc.Root().Get("format"); ok {
		if format, _ := strconv.Atoi(strings.Trim(string(keyed.JSON(text)), "\"\n")); format > Format {
			return d.Place, problem.At(file, d.doc.Line("format"), "the file has format %d, and this hermes-distro knows only format %d", format, Format).
				Hint("upgrade hermes-distro")
		}
	}
	if again := d.doc.Duplicates(); len(again) > 0 {
		return d.Place, problem.At(file, again[0].Line, "%s appears twice", again[0].Path).Hint("keep one of them")
	}
	return d.Place, d.value(root, nil, reflect.ValueOf(v).Elem())
}

// value reads n, which stands at path as that was typed.
func (d decoder) value(n *yaml.Node, path keyed.Path, v reflect.Value) error {
	if n != nil && n.Alias != nil {
		n = n.Alias
	}
	if n == nil || n.Tag == "!!null" {
		return nil
	}
	switch v.Kind() {
	case reflect.Slice:
		return d.list(n, path, v)
	case reflect.Pointer, reflect.Map, reflect.Struct:
		return d.mapping(n, path, v)
	}
	text := strings.TrimSpace(n.Value)
	switch number, err := strconv.Atoi(text); {
	case n.Kind != yaml.ScalarNode:
		return d.fail(path, "%s must be one value, not a list or a mapping", path).Hint("write it in quotes")
	case v.Kind() == reflect.String:
		v.SetString(text)
	case err != nil:
		return d.fail(path, "%s must be a whole number", path)
	default:
		v.SetInt(int64(number))
	}
	return nil
}

func (d decoder) fail(path keyed.Path, format string, args ...any) *problem.Error {
	return problem.At(d.file, d.doc.Line(path...), format, args...)
}

// list takes a single value for a list of one.
func (d decoder) list(n *yaml.Node, path keyed.Path, v reflect.Value) error {
	items := n.Content
	switch n.Kind {
	case yaml.MappingNode:
		return d.fail(path, "%s must be a list", path).Hint("write it as [one, two]")
	case yaml.ScalarNode:
		items = []*yaml.Node{n}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		at := path.Child(strconv.Itoa(i))
		d.lines[strings.ToLower(at.String())] = d.doc.Line(at...)
		if err := d.value(item, at, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// mapping reads keys and names in any letter case, as Hermes reads a profile's.
func (d decoder) mapping(n *yaml.Node, path keyed.Path, v reflect.Value) error {
	fields := fieldsOf(v)
	known := slices.Sorted(maps.Keys(fields))
	var members map[string]yaml.Node
	if n.Kind != yaml.MappingNode || n.Decode(&members) != nil {
		err := d.fail(path, "%s must be a mapping of keys to values", cmp.Or(path.String(), "the file"))
		if strings.Contains(n.Value, ":\u00a0") {
			return err.Hint("a colon there is followed by a no-break space; type a plain one")
		}
		if _, ok := fields["source"]; ok {
			return err.Hint("write it as {source: SOURCE}")
		}
		return err.Hint(`write each entry as "NAME: ...", with no "-" before it`)
	}
	switch v.Kind() {
	case reflect.Pointer: // settings, with the types that Hermes gives them
		v.Set(reflect.ValueOf(keyed.As[*keyed.Map](d.doc.Root(), path...)))
		return nil
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	}

	seen := map[string]string{}
	inOrder := func(a, b string) int {
		return cmp.Or(members[a].Line-members[b].Line, members[a].Column-members[b].Column)
	}
	for _, typed := range slices.SortedFunc(maps.Keys(members), inOrder) {
		key, at, member := strings.ToLower(strings.TrimSpace(typed)), path.Child(typed), members[typed]
		if first, again := seen[key]; again {
			return d.fail(at, "%q and %q differ only in letter case, and so are the same", first, typed).Hint("rename or remove one of them")
		}
		seen[key], d.lines[strings.ToLower(at.String())] = typed, d.doc.Line(at...)

		target, ok := fields[key]
		if v.Kind() == reflect.Map {
			target = reflect.New(v.Type().Elem()).Elem()
		} else if !ok {
			return d.fail(at, "unknown key %q%s", typed, problem.DidYouMean(key, known)).Hint("the keys here are %s", strings.Join(known, ", "))
		}
		if err := d.value(&member, at, target); err != nil {
			return err
		}
		if v.Kind() == reflect.Map {
			v.SetMapIndex(reflect.ValueOf(key), target)
		}
	}
	return nil
}

// fieldsOf gives a struct's fields by key, and nothing for any other value.
func fieldsOf(v reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	if v.Kind() == reflect.Struct {
		for field, value := range v.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
				fields[key] = value
			}
		}
	}
	return fields
}
