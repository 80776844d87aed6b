// Package yamldoc reads YAML with the values that YAML 1.1 gives it, as PyYAML
// does, and edits a document's text in place.
//
// Two things stay as they were written, because keyed data has no type for
// them: a timestamp is a string, and so is a mapping key such as 404 or on.
package yamldoc

import (
	"cmp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// Doc is a parsed document whose root is a mapping. It never changes.
type Doc struct {
	data []byte
	node *yaml.Node // nil if the text holds no document
	root *keyed.Map
}

// Duplicate is a key that its mapping already has. Line is the repeat's.
type Duplicate struct {
	Path keyed.Path
	Line int
}

// Parse reads a document that is a mapping or empty. Of duplicate keys the last
// wins. Every error is a *keyed.SyntaxError.
func Parse(data []byte) (*Doc, error) {
	node, err := Node(data)
	if err != nil {
		return nil, err
	}
	v, err := value(node)
	if err != nil {
		return nil, err
	}
	root, ok := v.(*keyed.Map)
	if !ok && v != nil {
		return nil, errorAt(node, "the top level must be a mapping of keys to values")
	}
	return &Doc{data: slices.Clone(data), node: node, root: root}, nil
}

// ParseMap is [Parse] for a caller that needs only the values.
func ParseMap(data []byte) (*keyed.Map, error) {
	doc, err := Parse(data)
	if err != nil {
		return nil, err
	}
	return doc.Root(), nil
}

// ParseValue reads a document with any root.
func ParseValue(data []byte) (any, error) {
	node, err := Node(data)
	if err != nil {
		return nil, err
	}
	return value(node)
}

// Root returns a copy of the document's values, never nil.
func (d *Doc) Root() *keyed.Map { return d.root.Clone() }

// Line returns the line of the key or list item at path, or else of its nearest
// ancestor that exists, or else 0.
func (d *Doc) Line(path ...string) int {
	line, n := 0, d.node
	for _, name := range path {
		m, ok := lookup(n, name)
		if !ok {
			break
		}
		line, n = m.first().Line, m.value
	}
	return line
}

// Duplicates lists the repeated keys in the order of the text.
func (d *Doc) Duplicates() []Duplicate { return duplicates(d.node, nil) }

func duplicates(n *yaml.Node, path keyed.Path) []Duplicate {
	var found []Duplicate
	seen := map[string]bool{}
	for _, m := range members(n) {
		if seen[m.name] {
			found = append(found, Duplicate{path.Child(m.name), m.key.Line})
		}
		seen[m.name] = true
		found = append(found, duplicates(m.value, path.Child(m.name))...)
	}
	return found
}

// member is an entry of a mapping or an item of a list.
type member struct {
	name       string     // the key's text or the item's index
	key, value *yaml.Node // an item has no key
}

func (m member) first() *yaml.Node { return cmp.Or(m.key, m.value) }

// isMerge reports whether the entry is a `<<`.
func (m member) isMerge() bool { return m.key != nil && m.key.Tag == "!!merge" }

// members returns what is written inside n, without following aliases.
func members(n *yaml.Node) []member {
	if n == nil {
		return nil
	}
	var all []member
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode {
			all = append(all, member{name: strconv.Itoa(i), value: child})
		} else if i%2 == 1 {
			key := n.Content[i-1]
			all = append(all, member{name: Target(key).Value, key: key, value: child})
		}
	}
	return all
}

// Entry is a key of a mapping with its value, both with aliases followed.
type Entry struct {
	Key, Value *yaml.Node
	Line       int  // where the key is written
	Merged     bool // it comes from a mapping that `<<` names
}

// Entries returns a mapping's own entries, and then those that `<<` adds to them.
// A `<<` that names anything but mappings is returned as an entry. Any node other
// than a mapping has none.
func Entries(n *yaml.Node) (all []Entry) {
	if n = Target(n); n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	var merged []Entry
	taken := map[string]bool{}
	for _, m := range members(n) {
		sources := mergeSources(m.value)
		if !m.isMerge() || slices.ContainsFunc(sources, func(s *yaml.Node) bool { return Target(s).Kind != yaml.MappingNode }) {
			all, taken[m.name] = append(all, Entry{Key: Target(m.key), Value: Target(m.value), Line: m.key.Line}), true
			continue
		}
		for _, source := range sources {
			entries := Entries(source)
			slices.Reverse(entries) // of repeated keys the last counts
			merged = append(merged, entries...)
		}
	}
	for _, e := range merged {
		if !taken[e.Key.Value] {
			e.Merged = true
			all, taken[e.Key.Value] = append(all, e), true
		}
	}
	return all
}

// lookup finds the member that gives name its value in n, through aliases and merges.
func lookup(n *yaml.Node, name string) (member, bool) {
	var sources []*yaml.Node
	for _, m := range slices.Backward(members(Target(n))) {
		if m.isMerge() {
			sources = append(sources, mergeSources(m.value)...)
		} else if m.name == name {
			return m, true
		}
	}
	for _, source := range sources {
		if m, ok := lookup(source, name); ok {
			return m, true
		}
	}
	return member{}, false
}

// mergeSources returns the nodes that the value of a `<<` names, strongest first.
func mergeSources(n *yaml.Node) []*yaml.Node {
	if Target(n).Kind == yaml.SequenceNode {
		return Target(n).Content
	}
	return []*yaml.Node{n}
}

// Target returns the node that n is an alias of, or else n.
func Target(n *yaml.Node) *yaml.Node {
	if n != nil && n.Alias != nil {
		return n.Alias
	}
	return n
}
