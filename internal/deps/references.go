package deps

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

var pathInText = lazy.Regexp(`(?:\$\{?CLAUDE_PLUGIN_ROOT\}?|[\w.-]+)(?:/[\w.-]*[\w-]|/\.\.)+`)

// warnOfReferences names the files of the source that a skill's Markdown mentions,
// and that are not where it says once the skill is copied.
func (u *upstream) warnOfReferences(c *copied, s deplock.Skill) error {
	outside := map[string]bool{}
	for name := range c.files {
		rel, inside := strings.CutPrefix(name, s.Folder+"/")
		if !inside || !strings.EqualFold(path.Ext(name), ".md") {
			continue
		}
		data, err := u.text(path.Join(s.Path, rel))
		if err != nil {
			return err
		}
		for _, ref := range pathInText().FindAllString(string(data), -1) {
			ref = strings.TrimPrefix(ref, "./")
			if variable, rest, _ := strings.Cut(ref, "/"); strings.HasPrefix(variable, "$") {
				ref = rest
			}
			if c.files[path.Join(path.Dir(name), ref)].Exists() || c.files[path.Join(s.Folder, ref)].Exists() || c.files[ref].Exists() {
				continue
			}
			// A path may start at the file, or at any folder above it.
			for from := path.Join(s.Path, rel); from != "."; {
				from = path.Dir(from)
				target := path.Join(from, ref)
				if _, ok := u.entries[target]; ok && s.Path != "." && !below(target, s.Path) {
					outside[target] = true
					break
				}
			}
		}
	}
	if len(outside) > 0 {
		c.warn("skill %s refers to files outside its folder, which are not copied with it: %s",
			s.Name, strings.Join(problem.Abridge(slices.Sorted(maps.Keys(outside))), ", "))
	}
	return nil
}
