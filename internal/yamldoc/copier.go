package yamldoc

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// copier copies members, as they were written, from the document that new values came from.
type copier struct {
	*source
	root   *yaml.Node
	edited string // the text being edited
	blocks map[*yaml.Node]*locatedBlock
}

// locatedBlock is a block collection with the place of each member.
type locatedBlock struct {
	members []member
	spans   []span
	byName  map[string]int
}

// copyMember returns the lines of the member at path, with the comments above them, if
// it has the value v and makes sense in another document. Otherwise it returns "".
func (c *copier) copyMember(path keyed.Path, v any, item bool, indent int) string {
	block := c.locate(c.root)
	for _, name := range path[:len(path)-1] {
		i, ok := block.byName[name]
		if !ok {
			return ""
		}
		block = c.locate(block.members[i].value)
	}
	fits := func(m member) bool { return (m.key == nil) == item && keyed.Equal(parsed(m.value), v) }
	i, ok := block.byName[path[len(path)-1]]
	ok = ok && fits(block.members[i])
	if !ok && item && len(block.members) <= maxSearch {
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
	column := c.column(at.start)
	lines := spaces(column) + c.text[at.start:c.lineEnd(max(at.start, at.end))] + "\n"
	if c.startsLine(at.start) {
		// The comments may be there already: a file's heading, or those of a key once deleted.
		comments := c.text[c.above(at.start, floor):c.lineStart(at.start)]
		for line := range strings.Lines(comments) {
			if !strings.Contains(c.edited, strings.TrimSpace(line)) {
				lines = comments + lines
				break
			}
		}
	}
	return reindent(strings.ReplaceAll(lines, c.eol(), "\n"), column, indent)
}

// maxSearch is the length of the longest list in which an item is looked for by value.
const maxSearch = 1000

func (c *copier) locate(n *yaml.Node) *locatedBlock {
	if c.blocks[n] == nil {
		block := &locatedBlock{byName: map[string]int{}}
		if n != nil && isBlock(n) {
			block.members, block.spans = members(n), c.spans(n)
		}
		for i, m := range block.members {
			block.byName[m.name] = i
		}
		c.blocks[n] = block
	}
	return c.blocks[n]
}

// isPortable reports whether n is free of anchors and aliases, whose names may
// mean something else in another document.
func isPortable(n *yaml.Node) bool {
	return n.Anchor == "" && n.Alias == nil &&
		!slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !isPortable(child) })
}
