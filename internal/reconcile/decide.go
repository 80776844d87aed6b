package reconcile

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// sides holds the three states of one file. at is where the local one lies.
type sides struct {
	at                 string
	base, mine, theirs blob.File
}

// decide returns the step for a path; its Kind is empty if there is nothing
// to do or to say.
func (c *comparison) decide(p string) *Step {
	at := cmp.Or(c.moves[p], p)
	found := c.disk.Look(at)
	f := sides{at, c.Base[at], found.File, c.Incoming[p]}
	s := &Step{Path: p, Old: f.mine, New: f.mine, OldPerm: found.Perm}

	if link := cmp.Or(found.Link, c.frozenBy(p)); link != "" {
		return linked(s, link)
	}
	if edit := c.Edits[p]; edit != nil {
		c.applyEdited(s, f, edit)
	} else {
		c.apply(s, f)
	}
	if at != p && f.mine.Exists() {
		s.From = at
		if s.Kind == "" || s.Kind == Kept {
			s.Kind = Moved
		}
	}
	return s
}

func linked(s *Step, link string) *Step {
	s.New, s.Within, s.keepsBase = s.Old, link, true
	return s.as(Linked, "is a link, so it and its target are left alone")
}

// apply is the table of merge rules.
func (c *comparison) apply(s *Step, f sides) {
	file := format.For(c.Library).Of(s.Path)
	if c.Formats != nil {
		file = c.Formats.Of(s.Path)
	}
	authorChanged := f.base.ID != f.theirs.ID
	switch {
	case c.TeamSoul && s.Path == hermes.SoulFile:
		c.applySoul(s, f)
	case file.Live:
		if authorChanged || c.Replace[s.Path] || c.resumes(s.Path) {
			c.mergeValues(s, f, file)
		}
	case c.Replace[s.Path]:
		s.take(f.theirs)
		s.Discards = f.mine.Exists() && !c.disk.Holds(f.at, f.base) && !c.disk.Holds(f.at, f.theirs)
		if s.Discards {
			s.Notes = append(s.Notes, format.SavedInHistory)
		}
	case !f.mine.Exists() || c.revertedToStock(f):
		c.absent(s, f)
	case c.Keep[s.Path] && authorChanged:
		s.keepsBase = true
		s.as(Kept, "left alone as asked; a later update merges the author's changes")
	case !f.theirs.Exists() && (!file.ByValue() || c.disk.Holds(f.at, f.base)):
		c.retire(s, f)
	case !authorChanged:
		s.take(f.withMode(f.mine))
		if !c.disk.Holds(f.at, f.base) {
			s.Kind = Kept
		}
	case file.ByValue():
		c.mergeValues(s, f, file)
	case c.disk.Holds(f.at, f.base):
		s.take(f.withMode(f.theirs))
	case c.disk.Holds(f.at, f.theirs):
		s.take(f.withMode(f.mine))
	default:
		c.mergeText(s, f)
	}
}

// withMode gives content the execute bit of whichever side changed it.
func (f sides) withMode(content blob.File) blob.File {
	content.Exec = f.theirs.Exec
	if f.base.Exists() && f.mine.Exec != f.base.Exec {
		content.Exec = f.mine.Exec
	}
	return content
}

func (c *comparison) absent(s *Step, f sides) {
	switch skill := c.incomingSkills.holding(s.Path); {
	case !f.theirs.Exists():
	case c.skillDeleted(skill):
		s.Within = skill
		s.as(Deleted, "you deleted this skill, and it stays deleted")
	case f.base.Exists():
		s.as(Deleted, "you deleted this file, and it stays deleted")
	default:
		s.take(f.theirs)
	}
}

func (c *comparison) retire(s *Step, f sides) {
	switch skill := c.baseSkills.holding(f.at); {
	case !f.base.Exists(): // the user's own file in a skill that moves
	case f.at == s.Path && c.retiredButEdited(skill):
		s.Within = skill
		s.as(Kept, "no longer shipped, but you edited this skill, so it is yours now")
	case !c.disk.Holds(f.at, f.base):
		s.as(Kept, "no longer shipped, but you edited it, so it is yours now")
	default:
		s.take(blob.File{})
	}
}

// mergeValues leaves the merge to the file's format.
func (c *comparison) mergeValues(s *Step, f sides, file format.Format) {
	unedited := c.disk.Holds(f.at, f.base)
	if unedited && c.Undo {
		s.take(f.theirs)
		return
	}
	base, mine, theirs, ok := c.contents(s, f, keyed.MaxSize)
	if !ok {
		return
	}
	m, err := file.Merge(format.Sides{
		Base: base, Mine: mine, Theirs: theirs,
		Unedited: unedited, Retired: !f.theirs.Exists(), Replace: c.Replace[s.Path], Undo: c.Undo, Resume: c.Resume, Now: c.Now,
	})
	c.fail(err)
	s.Notes, s.Warning, s.Discards = m.Notes, m.Warning, m.Discards
	switch m.Outcome {
	case format.Removed:
		s.take(blob.File{})
	case format.Updated:
		s.take(f.withMode(c.made.Add(m.Data)))
	case format.Combined:
		c.merged(s, f, m.Data)
	default:
		s.keepsBase = m.Outcome == format.Postponed
		if len(m.Notes) > 0 {
			s.Kind = Kept
		}
	}
}

func (c *comparison) mergeText(s *Step, f sides) {
	if !f.base.Exists() {
		c.conflict(s, f, "you have a file of your own where the release brings one", nil)
		return
	}
	base, mine, theirs, ok := c.contents(s, f, merge.MaxText)
	if !ok {
		return
	}
	if !merge.IsText(base) || !merge.IsText(mine) || !merge.IsText(theirs) {
		c.conflict(s, f, "both sides changed it, and it is not text", nil)
		return
	}
	text := func(prefer merge.Side) ([]byte, int) { return merge.Text(base, mine, theirs, prefer) }
	if merged, conflicts := text(merge.Neither); conflicts == 0 {
		c.merged(s, f, merged)
	} else {
		c.conflict(s, f, "both sides changed the same lines", text)
	}
}

// contents reads the three sides, absent ones as nil. Where that cannot be
// done it makes the step a conflict and returns false.
func (c *comparison) contents(s *Step, f sides, limit int64) (base, mine, theirs []byte, ok bool) {
	if max(f.base.Size, f.mine.Size, f.theirs.Size) > limit {
		c.conflict(s, f, "both sides changed it, and it is too large to merge", nil)
		return nil, nil, nil, false
	}
	mine = c.disk.Read(f.at)
	base, err := mine, error(nil)
	if f.base.ID != f.mine.ID {
		base, err = c.read(f.base)
	}
	if errors.Is(err, fs.ErrNotExist) {
		c.conflict(s, f, "you edited it, and the version that you started from can no longer be had", nil)
		return nil, nil, nil, false
	}
	c.fail(err)
	theirs, err = c.read(f.theirs)
	c.fail(err)
	return base, mine, theirs, c.err == nil
}

func (c *comparison) read(f blob.File) ([]byte, error) {
	if !f.Exists() {
		return nil, nil
	}
	return blob.Read(c.Blobs, f.ID)
}

// merged makes data, which holds something of both sides, the step's result.
func (c *comparison) merged(s *Step, f sides, data []byte) {
	s.New, s.Kind = f.withMode(c.made.Add(data)), Merged
	if s.New == s.Old {
		s.Kind = Kept
	}
}

// conflict has the step decided by Resolve. text, if the file can be merged by
// line, gives the merge with the conflicting hunks taken from one side.
func (c *comparison) conflict(s *Step, f sides, reason string, text func(merge.Side) ([]byte, int)) {
	if c.Resolve == nil {
		s.as(Conflicted, reason)
		if text != nil {
			data, _ := text(merge.Theirs)
			s.Theirs = f.withMode(c.made.Add(data))
		}
		return
	}
	asked := Conflict{Path: s.Path, Reason: reason}
	if text != nil {
		asked.Marked, _ = text(merge.Neither)
	}
	answer, err := c.Resolve(asked)
	if err != nil {
		c.fail(err)
		return
	}

	s.Discards, s.Declines = answer.Side != merge.Mine, answer.Side != merge.Theirs
	switch {
	case answer.Side == merge.Neither && merge.HasMarkers(answer.Content):
		c.fail(problem.Conflict("%s still holds conflict markers", s.Path))
	case answer.Side == merge.Neither:
		c.merged(s, f, answer.Content)
	case text != nil:
		data, _ := text(answer.Side)
		c.merged(s, f, data)
	case answer.Side == merge.Theirs:
		s.take(f.theirs)
	default:
		s.Kind = Kept
	}
	s.Notes = append(s.Notes, verdicts[answer.Side])
}

var verdicts = map[merge.Side]string{
	merge.Mine:    "conflict settled for your side",
	merge.Theirs:  "conflict settled for their side; " + format.SavedInHistory,
	merge.Neither: "conflict settled by your edit",
}
