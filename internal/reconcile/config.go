package reconcile

import (
	"fmt"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// IsKeyed reports whether a file is compared by its values, not its lines.
func IsKeyed(path string) bool { return path == hermes.ConfigFile || path == hermes.JobsFile }

// mergeConfig merges config.yaml by key, into the user's text. A file that is no
// longer shipped counts as empty, so that its servers and settings go too.
func (c *comparison) mergeConfig(s *Step, f sides) {
	unedited := c.disk.Holds(f.at, f.base)
	if unedited && c.Undo {
		s.take(f.theirs)
		return
	}
	baseText, mineText, theirsText, ok := c.contents(s, f, keyed.MaxSize)
	if !ok || f.mine.ID == f.theirs.ID {
		return
	}
	theirs, err := yamldoc.Parse(theirsText)
	if err != nil {
		s.postpone(fmt.Sprintf("the incoming file does not parse (%v), so yours stays", err))
		return
	}
	mine, err := yamldoc.Parse(mineText)
	switch {
	case err != nil && unedited:
		s.take(f.theirs)
	case err != nil:
		s.unparsed(err)
	case unedited:
		c.replaceConfig(s, f, mine, theirs)
	default:
		if line := mine.StraySpace(); line > 0 {
			s.Warning = fmt.Sprintf("your %s, line %d: %s", s.Path, line, yamldoc.NoBreakSpace)
		}
		var base *keyed.Map // a base that does not parse meant nothing to Hermes either
		if doc, err := yamldoc.Parse(baseText); err == nil {
			base = doc.Root()
		}
		edits, kept := merge.Keys(base, mine.Root(), theirs.Root(), hermes.ConfigRules{})
		why := "both sides changed"
		if !f.theirs.Exists() {
			why = "no longer shipped, but you edited"
		}
		for _, key := range kept {
			s.Notes = append(s.Notes, fmt.Sprintf("%s %s; your value stays", why, key))
		}
		data, err := mine.Edit(theirs, edits...)
		c.fail(err)
		c.merged(s, f, data)
	}
}

// replaceConfig takes the author's text, comments included, in place of a file
// that the user never edited. Only the keys that always stay local carry over.
func (c *comparison) replaceConfig(s *Step, f sides, mine, theirs *yamldoc.Doc) {
	var edits []keyed.Edit
	for key, value := range mine.Root().All() {
		incoming, _ := theirs.Root().Get(key)
		if at := (keyed.Path{key}); (hermes.ConfigRules{}).Local(at) && !keyed.Equal(value, incoming) {
			edits = append(edits, keyed.Edit{Path: at, Value: value})
		}
	}
	data, err := theirs.Edit(mine, edits...)
	c.fail(err)
	s.take(f.withMode(c.made.Add(data)))
}
