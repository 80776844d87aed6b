package registry

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// document is a YAML file that has been read into a struct. Its parts go by
// dotted paths in lower case, such as "releases.0.tag".
type document struct {
	file  string
	data  []byte
	parts map[string]part
}

type part struct {
	line int
	key  string // as the file spells it
}

// decode fills a struct by its JSON names, which may be in any letter case. An
// unknown key is an error: a misspelt "signers" must not switch signing off.
func decode(file string, data []byte, into any) (*document, error) {
	d := &document{file, data, map[string]part{}}
	root, err := yamldoc.Node(data)
	if err != nil {
		line, message := keyed.Explain(err)
		return nil, problem.At(file, line, "%s", message)
	}
	if err := d.checkFormat(root); err != nil {
		return nil, err
	}
	return d, d.fill(reflect.ValueOf(into).Elem(), root, "")
}

// checkFormat comes first, since a newer format may have any other content.
func (d *document) checkFormat(root *yaml.Node) error {
	if root != nil && root.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(root.Content, 2) {
			if !strings.EqualFold(pair[0].Value, "format") {
				continue
			}
			if n, _ := strconv.Atoi(pair[1].Value); n > format {
				return problem.At(d.file, pair[0].Line, "it has format %d, and this hermes-distro knows only format %d", n, format).Hint("upgrade hermes-distro")
			} else if n == format {
				return nil
			}
		}
	}
	return problem.At(d.file, 0, `the line "format: %d" is missing`, format)
}

func (d *document) fill(v reflect.Value, n *yaml.Node, at string) error {
	if n.Alias != nil {
		n = n.Alias
	}
	switch kind := v.Kind(); {
	case n.Tag == "!!null" && kind != reflect.Struct:
	case kind == reflect.Struct && n.Kind == yaml.MappingNode:
		return d.fillStruct(v, n, at)
	case kind == reflect.Slice && n.Kind == yaml.SequenceNode:
		v.Set(reflect.MakeSlice(v.Type(), len(n.Content), len(n.Content)))
		for i, item := range n.Content {
			path := at + "." + strconv.Itoa(i)
			d.parts[path] = part{item.Line, strconv.Itoa(i)}
			if err := d.fill(v.Index(i), item, path); err != nil {
				return err
			}
		}
	case kind == reflect.String && n.Kind == yaml.ScalarNode:
		v.SetString(strings.TrimSpace(n.Value)) // as typed, even a commit of digits alone
	case kind == reflect.Int && n.Kind == yaml.ScalarNode:
		v.SetInt(format) // the only number there is, and checked already
	case kind != reflect.Bool || yaml.Unmarshal([]byte(n.Value), v.Addr().Interface()) != nil || n.Kind != yaml.ScalarNode:
		return d.fault(at, "%s has to be %s", at, shapes[kind])
	}
	return nil
}

var shapes = map[reflect.Kind]string{
	reflect.Struct: "a mapping", reflect.Slice: "a list, such as [one, two]", reflect.String: "text", reflect.Bool: "true or false",
}

func (d *document) fillStruct(v reflect.Value, n *yaml.Node, at string) error {
	var known []string // the exported fields come first
	for field := range v.Type().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			known = append(known, name)
		}
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		name := strings.ToLower(key.Value)
		i, path := slices.Index(known, name), strings.TrimPrefix(at+"."+name, ".")
		if i < 0 {
			return problem.At(d.file, key.Line, "unknown key %q; the keys here are %s", key.Value, strings.Join(known, ", "))
		}
		if _, again := d.parts[path]; again {
			return problem.At(d.file, key.Line, "key %q appears again", name)
		}
		d.parts[path] = part{key.Line, key.Value}
		if err := d.fill(v.Field(i), pair[1], path); err != nil {
			return err
		}
	}
	return nil
}

// line returns the line of a part, or else of the nearest that holds it.
func (d *document) line(path string) int {
	if p, ok := d.parts[path]; ok || path == "" {
		return p.line
	}
	return d.line(path[:max(strings.LastIndex(path, "."), 0)])
}

func (d *document) fault(path, format string, args ...any) *problem.Error {
	return problem.At(d.file, d.line(path), format, args...)
}

// path returns the keys that lead to a part, as the file spells them.
func (d *document) path(dotted string) keyed.Path {
	names := strings.Split(dotted, ".")
	keys := slices.Clone(names)
	for i := range names {
		if p, ok := d.parts[strings.Join(names[:i+1], ".")]; ok {
			keys[i] = p.key
		}
	}
	return keys
}

// edit returns the text with the changes that plan makes of its values. Comments
// and order stay.
func (d *document) edit(plan func(root *keyed.Map) []keyed.Edit) ([]byte, error) {
	doc, err := yamldoc.Parse(d.data)
	if err != nil {
		return nil, problem.At(d.file, 0, "%w", err)
	}
	return doc.Edit(nil, plan(doc.Root())...)
}

// items returns the list under a key at the top.
func (d *document) items(root *keyed.Map, key string) []any {
	value, _ := root.Get(d.path(key)[0])
	list, _ := value.([]any)
	return list
}
