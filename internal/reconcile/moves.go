package reconcile

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/merge"
)

// findMovedSkills pairs a skill that left its folder with the one that arrives
// elsewhere under the same name, where that name is unique on both sides.
func (c *comparison) findMovedSkills() {
	if !c.baseSkills.exceeds(c.incomingSkills) || !c.incomingSkills.exceeds(c.baseSkills) {
		return
	}
	before, after := c.foldersByName(c.baseSkills), c.foldersByName(c.incomingSkills)
	for _, name := range slices.Sorted(maps.Keys(before)) {
		from, to := before[name], after[name]
		if len(from) == 1 && len(to) == 1 && !c.incomingSkills.has(from[0]) && !c.baseSkills.has(to[0]) {
			c.moveSkill(from[0], to[0])
		}
	}
}

// exceeds reports whether s has a folder that other lacks.
func (s skills) exceeds(other skills) bool {
	for dir := range s {
		if !other.has(dir) {
			return true
		}
	}
	return false
}

func (c *comparison) foldersByName(all skills) map[string][]string {
	folders := map[string][]string{}
	for dir, f := range all {
		var text []byte
		if f.Size <= merge.MaxText {
			var err error
			if text, err = c.read(f); !errors.Is(err, fs.ErrNotExist) { // without its text a skill goes by its folder's name
				c.fail(err)
			}
		}
		name := skill.Name(dir, text)
		folders[name] = append(folders[name], dir)
	}
	return folders
}

// moveSkill records a move for each shipped or added file of the skill, or for
// none if one of the new places is taken.
func (c *comparison) moveSkill(from, to string) {
	if link := c.disk.Look(skillFile(from)).Link; link != "" {
		// A copy at the new place would give Hermes two skills of one name.
		c.frozen[from], c.frozen[to] = link, link
		return
	}
	files := slices.DeleteFunc(c.localFiles(from), func(p string) bool { return c.Base[p].Exists() })
	for p := range c.Base {
		if strings.HasPrefix(p, from) && c.baseSkills.holding(p) == from && c.disk.Look(p).Link == "" {
			files = append(files, p)
		}
	}

	moves := map[string]string{}
	for _, p := range files {
		if c.Incoming[p].Exists() || !utf8.ValidString(p) {
			continue
		}
		target := to + strings.TrimPrefix(p, from)
		if !c.canMove(p, target) {
			return
		}
		moves[target] = p
	}
	maps.Copy(c.moves, moves)
	c.movedSkills[to] = from
}

// findRecasedFiles treats a name that changed only in letter case as a move.
func (c *comparison) findRecasedFiles() {
	moving := map[string]bool{}
	for _, from := range c.moves {
		moving[from] = true
	}
	retired := map[string]string{}
	for p := range c.Base {
		if !c.Incoming[p].Exists() && !moving[p] && c.disk.Look(p).Link == "" && c.frozenBy(p) == "" {
			retired[strings.ToLower(p)] = max(p, retired[strings.ToLower(p)]) // the same choice every time
		}
	}
	if len(retired) == 0 {
		return
	}
	for _, p := range c.Incoming.Paths() {
		if from, ok := retired[strings.ToLower(p)]; ok && c.canMove(from, p) {
			c.moves[p] = from
			delete(retired, strings.ToLower(p))
		}
	}
}

func (c *comparison) canMove(from, to string) bool {
	if c.Base[to].Exists() || c.moves[to] != "" {
		return false
	}
	return c.disk.Look(to) == Found{} || strings.EqualFold(from, to) && c.disk.sameFile(from, to)
}

// frozenBy returns the link that keeps p's skill from moving, or "".
func (c *comparison) frozenBy(p string) string {
	if len(c.frozen) == 0 {
		return ""
	}
	if c.Incoming[p].Exists() {
		return c.frozen[c.incomingSkills.holding(p)]
	}
	return c.frozen[c.baseSkills.holding(p)]
}
