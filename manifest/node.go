package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// fields holds the values of one mapping, with aliases followed.
type fields map[string]*yaml.Node

// fields reads a mapping and reports its unknown and repeated keys. A known key
// in another letter case counts as that key.
func (r *reader) fields(mapping *yaml.Node, known []string) fields {
	f := fields{}
	for _, e := range yamldoc.Entries(mapping) {
		key, value, name := e.Key, e.Value, strings.ToLower(e.Key.Value)
		switch {
		case key.Tag == "!!merge":
			r.fail(value.Line, `"<<" needs a mapping`, "write the keys out")
		case e.Merged: // it is reported on where it is written, not at each use
			f[name] = cmp.Or(f[name], value)
		case !slices.Contains(known, name):
			message, hint := fmt.Sprintf("unknown key %q is ignored", key.Value), "the known keys are "+strings.Join(known, ", ")
			if meant := problem.Closest(name, known); meant != "" {
				message, hint = message+problem.DidYouMean(name, known), "rename it to "+meant
			}
			r.warn("manifest-unknown-key", key.Line, message, hint)
		default:
			if name != key.Value {
				r.quirk("manifest-key-case", key.Line, fmt.Sprintf("Hermes ignores %q, as keys are in lower case", key.Value), "write "+name)
			}
			if f[name] != nil {
				r.warn("manifest-duplicate-key", key.Line, fmt.Sprintf("key %q appears again; the last counts", name), "keep one of them")
			}
			f[name] = value
		}
	}
	return f
}

// word returns a value that the program acts on, which must be a scalar.
func (r *reader) word(f fields, key string) string {
	n := f[key]
	if !isEmpty(n) && n.Kind != yaml.ScalarNode {
		r.fail(n.Line, fmt.Sprintf("%q must be text, not a list or a mapping", key), "write one value, in quotes")
	}
	return strings.TrimSpace(scalar(n))
}

// prose returns a value that is only shown. Hermes takes any shape there, such
// as a list of authors.
func (r *reader) prose(f fields, key string) string {
	n := f[key]
	if !isEmpty(n) && n.Kind != yaml.ScalarNode {
		r.quirk("manifest-not-text", n.Line, fmt.Sprintf("Hermes shows a list or mapping in %q as Python source", key), "write it as text")
	}
	return strings.Join(leaves(nil, n), ", ")
}

func leaves(texts []string, n *yaml.Node) []string {
	switch {
	case isEmpty(n):
		return texts
	case n.Kind == yaml.ScalarNode:
		return append(texts, n.Value)
	}
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 1 {
			texts = leaves(texts, yamldoc.Target(child))
		}
	}
	return texts
}

func (r *reader) list(f fields, key, hint string) []*yaml.Node {
	n := f[key]
	if isEmpty(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		r.fail(n.Line, fmt.Sprintf("%q must be a list", key), hint)
		return nil
	}
	items := make([]*yaml.Node, len(n.Content))
	for i, item := range n.Content {
		items[i] = yamldoc.Target(item)
	}
	return items
}

func isEmpty(n *yaml.Node) bool {
	return n == nil || n.Tag == "!!null" || n.Value == "" && len(n.Content) == 0
}

// scalar returns a scalar's text as it was typed, and "" for any other node.
func scalar(n *yaml.Node) string {
	if isEmpty(n) {
		return ""
	}
	return n.Value
}
