package yamldoc

import (
	"cmp"

	"go.yaml.in/yaml/v3"
)

// styleOf returns an encoder that indents as the first nested mapping and the
// first list of a document do.
func styleOf(root *yaml.Node) encoder {
	enc := encoder{bareKeys: map[string]bool{}}
	addBareKeys(enc.bareKeys, root)
	sawList := false
	eachMember(root, func(m member) {
		if m.key == nil || !isBlock(m.value) || m.value.Line == m.key.Line {
			return
		}
		step := m.value.Column - m.key.Column
		if m.value.Kind == yaml.MappingNode {
			enc.step = cmp.Or(enc.step, max(step, 0))
		} else if !sawList {
			enc.flushLists, sawList = step == 0, true
		}
	})
	enc.step = cmp.Or(enc.step, 2)
	return enc
}

// addBareKeys notes the keys that are written without quotes and are no strings.
func addBareKeys(keys map[string]bool, root *yaml.Node) {
	eachMember(root, func(m member) {
		if m.key != nil && m.key.Style == 0 && m.name != "" {
			if v, ok := resolve(m.name); ok && v != m.name {
				keys[m.name] = true
			}
		}
	})
}

func eachMember(n *yaml.Node, visit func(member)) {
	for _, m := range members(n) {
		visit(m)
		eachMember(m.value, visit)
	}
}
