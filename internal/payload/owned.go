package payload

import (
	"fmt"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// owned is distribution_owned as a tree of names. Letter case does not count,
// so that a list written on macOS or Windows means the same everywhere.
type owned struct {
	children map[string]*owned
	listed   bool // else it is only on the way to a listed path
	seen     bool
}

func newOwned(paths []string) *owned {
	root := &owned{}
	for _, path := range paths {
		root.add(path).listed = true
	}
	return root
}

func (o *owned) add(path string) *owned {
	if path == "." {
		return o
	}
	for _, name := range strings.SplitN(fold(path), "/", MaxDepth+1) {
		if o.children == nil {
			o.children = map[string]*owned{}
		}
		if o.children[name] == nil {
			o.children[name] = &owned{}
		}
		o = o.children[name]
	}
	return o
}

// visit returns the node for an entry of o's folder, or nil.
func (o *owned) visit(name string) *owned {
	if o == nil || o.children == nil {
		return nil
	}
	child := o.children[fold(name)]
	if child != nil {
		child.seen = true
	}
	return child
}

// reportMissing warns of listed paths that the walk never met.
func (p *Payload) reportMissing(root *owned, m manifestFile) {
	line := 0
	for _, path := range m.DistributionOwned {
		if path == "." || root.add(path).seen || hermes.Classify(path) != hermes.Shippable {
			continue
		}
		if line == 0 {
			if doc, err := yamldoc.Parse(m.data); err == nil {
				line = doc.Line("distribution_owned")
			}
			line = max(line, 1)
		}
		cause, hint := "is not in the release", "commit it, or take it off the list"
		switch {
		case path == ".." || strings.HasPrefix(path, "../"):
			cause, hint = "is outside the distribution", "list a link to it instead"
		case strings.ContainsAny(path, "*?["):
			cause, hint = "matches nothing, as wildcards are not expanded", "list the folder, or each path"
		}
		p.warn("owned-missing", m.name, line, fmt.Sprintf("%q in distribution_owned %s", path, cause), hint)
	}
}
