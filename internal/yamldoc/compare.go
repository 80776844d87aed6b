package yamldoc

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// The editor compares nodes with the values wanted in the order of the text. So
// on reaching an alias it knows what has become of the anchor.

// change is what happens to the members of one mapping or list.
type change struct {
	path    keyed.Path
	node    *yaml.Node
	members []member
	kept    []*slot         // by member; nil if it is removed
	added   map[int][]*slot // by the index of the member that they come before
}

// slot is a member of the wanted value.
type slot struct {
	path keyed.Path
	want any
	asIs bool // it stays in the text, but has no part in the wanted value
}

func (e *editor) document(want *keyed.Map) {
	root := e.doc.node
	if root != nil && len(root.Content) > 0 {
		e.collection(nil, root, want)
		return
	}
	if root != nil { // null or {}
		start, end := e.start(root), e.end(root)
		if e.startsLine(start) && e.comment(end) == "" {
			start, end = e.lineStart(start), e.nextLine(end)
		}
		e.replace(nil, start, end, "")
	}
	for k, v := range want.All() {
		path := keyed.Path{k}
		e.insertLines(path, len(e.text), e.encoderAt(path).member(path, v, false, 0))
	}
}

// patchInside patches inside n so that it holds want. If it reports false it has done
// nothing, and n must be replaced.
func (e *editor) patchInside(path keyed.Path, n *yaml.Node, want any) bool {
	if e.isRewritten(path) {
		return false
	}
	if len(n.Content) == 0 || n.Kind != kindOf(want) || !isBlock(n) && !e.isBracketed(n) {
		return (n.Alias != nil || !e.isStale(n)) && keyed.Equal(e.valueOf(n), want)
	}
	if isEmpty(want) {
		return false
	}
	e.collection(path, n, want)
	return true
}

func kindOf(v any) yaml.Kind {
	switch v.(type) {
	case *keyed.Map:
		return yaml.MappingNode
	case []any:
		return yaml.SequenceNode
	}
	return yaml.ScalarNode
}

func isEmpty(v any) bool { return keyed.Equal(v, &keyed.Map{}) || keyed.Equal(v, []any{}) }

// valueOf returns the value that n has, or that its anchor will have.
func (e *editor) valueOf(n *yaml.Node) any {
	if v, ok := e.anchors[n.Alias]; ok {
		return v
	}
	return parsed(n)
}

// parsed returns the value of a node that is part of a Doc, and so has no error.
func parsed(n *yaml.Node) any {
	v, _ := value(n)
	return v
}

// isStale reports whether n holds an alias whose anchor has changed.
func (e *editor) isStale(n *yaml.Node) bool {
	_, changed := e.anchors[n.Alias]
	return changed || len(e.anchors) > 0 && slices.ContainsFunc(n.Content, e.isStale)
}

// dropAnchors notes that the anchors in the nodes leave the text.
func (e *editor) dropAnchors(nodes ...*yaml.Node) {
	for _, n := range nodes {
		if n.Anchor != "" {
			e.anchors[n] = gone{}
		}
		e.dropAnchors(n.Content...)
	}
}

// collection patches a mapping or list that has members.
func (e *editor) collection(path keyed.Path, n *yaml.Node, want any) {
	if n.Anchor != "" && !keyed.Equal(parsed(n), want) {
		e.anchors[n] = want
	}
	c := &change{path: path, node: n, members: members(n), added: map[int][]*slot{}}
	c.kept = make([]*slot, len(c.members))
	switch want := want.(type) {
	case *keyed.Map:
		e.compareEntries(c, want)
	case []any:
		e.compareItems(c, want)
	}
	if isBlock(n) {
		e.patchBlock(c)
	} else {
		e.patchFlow(c)
	}
}

func (e *editor) compareEntries(c *change, want *keyed.Map) {
	last := map[string]int{}
	var merges []int
	for i, m := range c.members {
		if m.isMerge() {
			merges = append(merges, i)
		} else {
			last[m.name] = i
		}
	}
	for i, m := range c.members {
		v, wanted := want.Get(m.name)
		switch {
		case m.isMerge() || !wanted || e.isStale(m.key):
		case last[m.name] == i:
			c.kept[i] = &slot{path: c.path.Child(m.name), want: v}
		case !e.dedupe && !e.isStale(m.value):
			c.kept[i] = &slot{asIs: true}
		}
	}
	inherited := e.keepMerges(c, merges, want)
	for k, v := range want.All() {
		if i, own := last[k]; own && c.kept[i] != nil {
			continue
		}
		if old, ok := inherited.Get(k); !ok || !keyed.Equal(old, v) {
			c.added[len(c.members)] = append(c.added[len(c.members)], &slot{path: c.path.Child(k), want: v})
		}
	}
}

// keepMerges keeps the `<<` entries and returns the keys that they supply. It keeps
// none if one of those keys is not wanted, since YAML cannot delete a merged key.
func (e *editor) keepMerges(c *change, merges []int, want *keyed.Map) *keyed.Map {
	if e.dedupe && len(merges) > 1 {
		return nil
	}
	inherited := &keyed.Map{}
	for _, i := range merges {
		n := c.members[i].value
		if n.Alias != nil && n.Alias.Kind == yaml.SequenceNode && e.isStale(n) ||
			e.dedupe && len(duplicates(n, nil)) > 0 {
			return nil
		}
		for _, source := range slices.Backward(mergeSources(n)) {
			m, ok := e.valueOf(source).(*keyed.Map)
			if !ok || source.Alias == nil && e.isStale(source) {
				return nil
			}
			for k, v := range m.All() {
				if _, wanted := want.Get(k); !wanted {
					return nil
				}
				inherited.Set(k, v)
			}
		}
	}
	for _, i := range merges {
		c.kept[i] = &slot{asIs: true}
	}
	return inherited
}

// compareItems keeps the items that stay. Between those, a mapping or list is
// edited into the next one wanted, but a scalar only if an edit names its index:
// otherwise its comment would pass to an item that has nothing to do with it.
func (e *editor) compareItems(c *change, want []any) {
	have := parsed(c.node).([]any)
	i, j := 0, 0
	for _, next := range append(commonItems(have, want), [2]int{len(have), len(want)}) {
		for ; j < next[1]; j++ {
			s := &slot{path: c.path.Child(strconv.Itoa(j)), want: want[j]}
			kind := kindOf(s.want)
			if i < next[0] && (e.assigned[pathID(s.path)] || kind != yaml.ScalarNode && kind == kindOf(have[i])) {
				c.kept[i] = s
				i++
			} else {
				c.added[i] = append(c.added[i], s)
			}
		}
		if j < len(want) {
			c.kept[next[0]] = &slot{path: c.path.Child(strconv.Itoa(j)), want: want[j]}
		}
		i, j = next[0]+1, j+1
	}
}

// maxItemPairs bounds the table that finds the common items of two lists.
const maxItemPairs = 1 << 20

// commonItems returns the indexes of the most items that a and b have in the same order.
func commonItems(a, b []any) [][2]int {
	var pairs [][2]int
	i := 0
	for ; i < min(len(a), len(b)) && keyed.Equal(a[i], b[i]); i++ {
		pairs = append(pairs, [2]int{i, i})
	}
	a, b = a[i:], b[i:]
	if len(a)*len(b) > maxItemPairs {
		return pairs
	}
	width := len(b) + 1
	longest := make([]int, (len(a)+1)*width) // of a[x:] and b[y:]
	for x := range slices.Backward(a) {
		for y := range slices.Backward(b) {
			longest[x*width+y] = max(longest[(x+1)*width+y], longest[x*width+y+1])
			if keyed.Equal(a[x], b[y]) {
				longest[x*width+y] = longest[(x+1)*width+y+1] + 1
			}
		}
	}
	for x, y := 0, 0; x < len(a) && y < len(b); {
		switch {
		case keyed.Equal(a[x], b[y]):
			pairs = append(pairs, [2]int{i + x, i + y})
			x, y = x+1, y+1
		case longest[(x+1)*width+y] >= longest[x*width+y+1]:
			x++
		default:
			y++
		}
	}
	return pairs
}
