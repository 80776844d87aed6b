package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/target"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Instruction is a change to text that the agent follows: SOUL.md, a context
// file, or a skill with all its files.
type Instruction struct {
	Path           string
	Skill          bool
	Change         string
	Added, Removed int // lines
}

// Texts is what the text of a change holds, each list by path.
type Texts struct {
	Instructions []Instruction
	// Hidden leaves out a file whose hidden characters are those that it had before.
	Hidden []Hidden
}

// ReadTexts reads the files that change, and holds no large one in memory. As for
// Changes, files should include those that stay: they say which folders are skills.
func ReadTexts(ctx context.Context, files []File, contents blob.Source, in target.Kind) (Texts, error) {
	skills := map[string]bool{}
	for _, f := range files {
		if path.Base(f.Path) == hermes.SkillFile {
			skills[path.Dir(f.Path)] = true
		}
	}
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Old.ID == f.New.ID && f.From == "" })
	changes := make([]textChange, len(files))
	err := parallel.Each(ctx, parallel.CPUs(), len(files), func(i int) error {
		c := &changes[i]
		c.File = files[i]
		c.owner, c.skill = ownerOf(c.Path, in, skills)
		// A content that the store has lost cannot be written either, which Apply reports.
		if err := c.read(contents); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
		return nil
	})
	if err != nil {
		return Texts{}, err
	}

	var texts Texts
	byOwner := map[string]Instruction{}
	for _, c := range changes {
		if c.hidden.Count > 0 {
			texts.Hidden = append(texts.Hidden, c.hidden)
		}
		if c.owner == "" || c.Old.ID == c.New.ID {
			continue
		}
		entry := cmp.Or(byOwner[c.owner], Instruction{Path: c.owner, Change: Changed, Skill: c.skill})
		entry.Added += c.added
		entry.Removed += c.removed
		if !c.skill || c.Path == c.owner+"/"+hermes.SkillFile {
			entry.Change = newOrChanged(c.Old.Exists())
			if !c.New.Exists() {
				entry.Change = Removed
			}
		}
		byOwner[c.owner] = entry
	}
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		texts.Instructions = append(texts.Instructions, byOwner[owner])
	}
	return texts, nil
}

// ownerOf returns the instruction that a file belongs to: the nearest skill's
// folder, the file itself, or "" for none.
func ownerOf(name string, in target.Kind, skills map[string]bool) (owner string, skill bool) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if skills[dir] {
			return dir, true
		}
	}
	amongSkills := in == target.Library || strings.HasPrefix(name, hermes.SkillsDir+"/")
	if hermes.IsContextFile(name) || amongSkills && isProse(name) {
		return name, false
	}
	return "", false
}

type textChange struct {
	File
	owner          string
	skill          bool
	added, removed int
	hidden         Hidden
}

func (c *textChange) read(contents blob.Source) error {
	if c.New.Exists() && (!c.Old.Exists() || c.From != "") {
		c.hidden.add(c.Path, 0)
		c.hidden.InName = c.hidden.Count > 0
	}
	c.hidden.Path, c.hidden.Change = c.Path, New
	if c.Old.ID == c.New.ID {
		return nil
	}
	now, err := scan(contents, c.Path, c.New)
	if err != nil {
		return err
	}
	var before scanned
	if c.owner != "" || now.hidden.Count > 0 {
		before, err = scan(contents, c.Path, c.Old)
	}
	if now.hidden.Count > 0 && now.hidden.sum != before.hidden.sum {
		if c.hidden.InName {
			c.hidden.Count += now.hidden.Count
		} else {
			c.hidden = now.hidden
			c.hidden.Path, c.hidden.Change = c.Path, newOrChanged(before.hidden.Count > 0)
		}
	}

	// A file that is too large to compare counts as replaced whole.
	c.added, c.removed = now.lines, before.lines
	if err != nil || c.owner == "" || c.added == 0 || c.removed == 0 || max(c.Old.Size, c.New.Size) > merge.MaxText {
		return err
	}
	oldText, oldErr := blob.Read(contents, c.Old.ID)
	newText, newErr := blob.Read(contents, c.New.ID)
	c.added, c.removed = merge.CountLines(text.Decode(oldText), text.Decode(newText))
	return cmp.Or(oldErr, newErr)
}
