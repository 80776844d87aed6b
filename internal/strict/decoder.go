package strict

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// decoder works on YAML nodes, because they keep each scalar as it was typed.
type decoder struct {
	*File
	doc *yamldoc.Doc // nil under AnyScalar
}

func (d decoder) value(n *yaml.Node, path keyed.Path, v reflect.Value) error {
	if n == nil || n.Tag == "!!null" {
		return nil
	}
	switch v.Kind() {
	case reflect.Slice:
		return d.list(n, path, v)
	case reflect.Pointer, reflect.Map, reflect.Struct:
		return d.mapping(n, path, v)
	}
	if n.Kind != yaml.ScalarNode {
		return d.At(path, "%s must be one value, not a list or a mapping", path).Hint("write it in quotes")
	}
	text := strings.TrimSpace(n.Value)
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Bool:
		if err := yaml.Unmarshal([]byte(text), v.Addr().Interface()); err != nil {
			return d.At(path, "%s has to be true or false", path)
		}
	default:
		number, err := strconv.Atoi(text)
		if err != nil {
			return d.At(path, "%s must be a whole number", path)
		}
		v.SetInt(int64(number))
	}
	return nil
}

func (d decoder) list(n *yaml.Node, path keyed.Path, v reflect.Value) error {
	if n.Kind == yaml.MappingNode {
		return d.At(path, "%s has to be a list, such as [one, two]", path)
	}
	items := n.Content
	if n.Kind != yaml.SequenceNode {
		items = []*yaml.Node{n}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		index := strconv.Itoa(i)
		d.keys[id(path.Child(index))] = key{index, item.Line}
		if err := d.value(yamldoc.Target(item), path.Child(index), v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) mapping(n *yaml.Node, path keyed.Path, v reflect.Value) error {
	known, fields := fieldsOf(v)
	switch {
	case n.Kind != yaml.MappingNode:
		return d.notMapping(n, path, known)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.ValueOf(keyed.As[*keyed.Map](d.doc.Root(), d.Typed(path...)...)))
		return nil
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	}
	for _, e := range yamldoc.Entries(n) {
		name := nameOf(e)
		at := path.Child(name)
		first, again := d.keys[id(at)]
		d.keys[id(at)] = key{e.Key.Value, e.Line}
		field, isField := fields[name]
		switch {
		case again && isField:
			return d.At(at, "key %q appears again", name).Hint("keep one of them")
		case again:
			return d.At(at, "%q and %q differ only in letter case, and so are the same", first.typed, e.Key.Value).Hint("rename or remove one of them")
		case v.Kind() == reflect.Map:
			field = reflect.New(v.Type().Elem()).Elem()
		case !isField:
			return d.At(at, "unknown key %q%s", e.Key.Value, cmp.Or(problem.DidYouMean(name, known), "; the keys here are "+strings.Join(known, ", ")))
		}
		if err := d.value(e.Value, at, field); err != nil {
			return err
		}
		if v.Kind() == reflect.Map {
			v.SetMapIndex(reflect.ValueOf(name), field)
		}
	}
	return nil
}

func (d decoder) notMapping(n *yaml.Node, path keyed.Path, known []string) error {
	err := d.At(path, "%s must be a mapping of keys to values", cmp.Or(path.String(), "the file"))
	switch {
	case strings.Contains(n.Value, ":\u00a0"):
		return err.Hint("a colon there is followed by a no-break space; type a plain one")
	case len(known) > 0:
		return err.Hint("write it as {%s: %s}", known[0], strings.ToUpper(known[0]))
	}
	return err.Hint(`write each entry as "NAME: ...", with no "-" before it`)
}

// fieldsOf gives a struct's keys in order, and its fields by key. Any other value has none.
func fieldsOf(v reflect.Value) (known []string, fields map[string]reflect.Value) {
	if v.Kind() != reflect.Struct {
		return nil, nil
	}
	fields = map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(v.Type()) { // with those of an embedded struct
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			known, fields[name] = append(known, name), v.FieldByIndex(field.Index)
		}
	}
	return known, fields
}

// nameOf returns an entry's key in the form in which keys are compared.
func nameOf(e yamldoc.Entry) string { return strings.ToLower(strings.TrimSpace(e.Key.Value)) }
