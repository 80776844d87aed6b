package yamldoc

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// lender hands out the text of members from the document that new values came from.
type lender struct {
	*source
	root *yaml.Node
	own  string // the text being edited
	lent map[*yaml.Node]*lendable
}

// lendable is a block collection, located once.
type lendable struct {
	members []member
	spans   []span
	byName  map[string]int
}

// lend returns the lines of the member at path, with the comments above them, if
// it has the value v and makes sense in another document. Otherwise it returns "".
func (l *lender) lend(path keyed.Path, v any, item bool, indent int) string {
	block := l.locate(l.root)
	for _, name := range path[:len(path)-1] {
		i, ok := block.byName[name]
		if !ok {
			return ""
		}
		block = l.locate(block.members[i].value)
	}
	fits := func(m member) bool { return (m.key == nil) == item && keyed.Equal(parsed(m.value), v) }
	i, ok := block.byName[path[len(path)-1]]
	if ok = ok && fits(block.members[i]); !ok && item && len(block.members) <= maxSearch {
		i = slices.IndexFunc(block.members, fits)
		ok = i >= 0
	}
	if !ok || !isPortable(block.members[i].first()) || !isPortable(block.members[i].value) ||
		len(duplicates(block.members[i].value, nil)) > 0 {
		return ""
	}

	at, floor := block.spans[i], 0
	if i > 0 {
		floor = block.spans[i-1].end
	}
	column := l.column(at.start)
	lines := spaces(column) + l.text[at.start:l.lineEnd(max(at.start, at.end))] + "\n"
	if l.startsLine(at.start) {
		// The comments may be there already: a file's heading, or those of a key once deleted.
		comments := l.text[l.above(at.start, floor):l.lineStart(at.start)]
		for line := range strings.Lines(comments) {
			if !strings.Contains(l.own, strings.TrimSpace(line)) {
				lines = comments + lines
				break
			}
		}
	}
	return reindent(strings.ReplaceAll(lines, l.eol(), "\n"), column, indent)
}

// maxSearch is the length of the longest list in which an item is looked for by value.
const maxSearch = 1000

func (l *lender) locate(n *yaml.Node) *lendable {
	if l.lent[n] == nil {
		block := &lendable{byName: map[string]int{}}
		if n != nil && isBlock(n) {
			block.members, block.spans = members(n), l.spans(n)
		}
		for i, m := range block.members {
			block.byName[m.name] = i
		}
		l.lent[n] = block
	}
	return l.lent[n]
}

// isPortable reports whether n is free of anchors and aliases, whose names may
// mean something else in another document.
func isPortable(n *yaml.Node) bool {
	return n.Anchor == "" && n.Alias == nil &&
		!slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !isPortable(child) })
}
