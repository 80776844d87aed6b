package reconcile

import (
	"cmp"
	"path"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/merge"
)

// skills maps each skill's folder in a tree to its SKILL.md.
type skills map[string]blob.File

func skillsOf(tree blob.Tree) skills {
	found := skills{}
	for p, f := range tree {
		if dir := path.Dir(p); path.Base(p) == hermes.SkillFile && dir != "." {
			found[dir] = f
		}
	}
	return found
}

func (s skills) has(dir string) bool { return s[dir].Exists() }

// holding returns the nearest skill above p, or "".
func (s skills) holding(p string) string {
	for dir := path.Dir(p); dir != "."; dir = path.Dir(dir) {
		if s.has(dir) {
			return dir
		}
	}
	return ""
}

func skillFile(dir string) string { return dir + "/" + hermes.SkillFile }

// skillFiles lists what a skill's folder holds, less caches and other skills.
func (d *Disk) skillFiles(dir string) []string {
	return d.under(dir, func(p string) bool {
		return hermes.IsCache(p) || d.Look(p).Folder && d.Look(skillFile(p)).Exists()
	})
}

// localFiles is skillFiles without the links.
func (c *comparison) localFiles(dir string) []string {
	return slices.DeleteFunc(c.disk.skillFiles(dir), func(p string) bool { return !c.disk.Look(p).Exists() })
}

// skillDeleted reports whether the user removed a skill that is still shipped.
func (c *comparison) skillDeleted(skill string) bool {
	old := cmp.Or(c.movedSkills[skill], skill)
	if !c.baseSkills.has(old) {
		return false
	}
	if c.Undo && c.baseSkills[skill] == c.incomingSkills[skill] {
		return false // the change did not write SKILL.md, so it may have been gone then too
	}
	found := c.disk.Look(skillFile(old))
	if found.Exists() {
		return c.revertedToStock(sides{at: skillFile(old), base: c.baseSkills[old], mine: found.File})
	}
	return found.Link == ""
}

// retiredButEdited reports whether a skill is no longer shipped and holds a
// changed or added file.
func (c *comparison) retiredButEdited(skill string) bool {
	if skill == "" || c.incomingSkills.has(skill) {
		return false
	}
	edited, known := c.editedSkills[skill]
	if !known {
		edited = slices.ContainsFunc(c.disk.skillFiles(skill), func(p string) bool {
			return !c.Incoming[p].Exists() && (!c.Base[p].Exists() || !c.disk.Holds(p, c.Base[p]))
		})
		c.editedSkills[skill] = edited
	}
	return edited
}

// claimStock lets the release replace Hermes's stock SOUL and skills without a
// conflict, by treating them as shipped and unedited.
func (c *comparison) claimStock() {
	if !c.TeamSoul && c.Incoming[hermes.SoulFile].Exists() && !c.Base[hermes.SoulFile].Exists() && c.stockSoul() {
		c.Base[hermes.SoulFile] = c.disk.Look(hermes.SoulFile).File
	}
	for skill := range c.incomingSkills {
		if !c.baseSkills.has(skill) && c.stockSkill(skill) {
			for _, p := range c.localFiles(skill) {
				c.Base[p] = c.disk.Look(p).File
			}
		}
	}
}

// revertedToStock reports whether Hermes put its own file in place of a shipped
// one, which it does after the user deletes the shipped file.
func (c *comparison) revertedToStock(f sides) bool {
	if f.mine.ID == f.base.ID {
		return false
	}
	if f.at == hermes.SoulFile {
		return c.stockSoul()
	}
	return c.stockSkill(c.baseSkills.holding(f.at))
}

func (c *comparison) stockSoul() bool {
	file := c.disk.Look(hermes.SoulFile)
	return file.Exists() && file.Size <= merge.MaxText && soul.IsStock(c.disk.Read(hermes.SoulFile))
}

func (c *comparison) stockSkill(skill string) bool {
	if skill == "" || !c.disk.Look(skillFile(skill)).Exists() {
		return false
	}
	stock, known := c.stockSkills[skill]
	if !known {
		stock = c.bundled.Unedited(skill)
		c.stockSkills[skill] = stock
	}
	return stock
}
