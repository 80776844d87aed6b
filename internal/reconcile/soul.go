package reconcile

import (
	"errors"
	"io/fs"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// applySoul decides a SOUL.md as two files: the team's section, and the rest, to
// which the usual rules apply. A side that is a section alone ships no rest.
func (c *comparison) applySoul(s *Step, f sides) {
	var local []byte
	if f.mine.Size <= merge.MaxText {
		local = c.disk.Read(f.at)
	}
	if f.mine.Size > merge.MaxText || !merge.IsText(local) {
		s.keepsBase = true
		s.Warning = &problem.Finding{Rule: "local-syntax", Subject: s.Path, Message: "your " + s.Path + " is not UTF-8 text of at most 1 MiB; mend it and sync again"}
		s.as(Kept, "it is not plain text, so the changes wait")
		return
	}
	base, was := c.splitSoul(f.base)
	theirs, wanted := c.splitSoul(f.theirs)
	mine, has := c.splitText(f.mine, local)
	rest := c.decideRest(s.Path, sides{f.at, base, mine, theirs})
	section, note := mergeSection(was, has, wanted)
	s.Notes, s.Discards, s.Declines = rest.Notes, rest.Discards, rest.Declines
	if (c.TakeSection || c.Replace[s.Path]) && section != wanted {
		section, note, s.Discards = wanted, "the team's section replaces yours; "+format.SavedInHistory, true
	}

	switch {
	case rest.Kind == Conflicted:
		s.Kind = Conflicted
		if rest.Theirs.Exists() {
			s.Theirs = c.joinSoul(rest.Theirs, section)
		}
	case rest.New != mine || !f.mine.Exists():
		s.take(c.joinSoul(rest.New, section))
	case section == "" && has != "" && isOnlyIdentity(local):
		s.take(blob.File{}) // so that Hermes's default applies again
	case section != has:
		if has == "" {
			local = soul.OrIdentity(local)
		}
		joined := c.made.Add(soul.WithSection(local, section))
		joined.Exec = f.mine.Exec
		s.take(joined)
	}
	switch edited := rest.Kind == Kept || rest.Kind == Merged || section != wanted; {
	case s.Kind == "" && rest.Kind == Deleted:
		s.Kind = Deleted
	case s.Kind == "" && edited:
		s.Kind = Kept
	case rest.Kind == Deleted:
		s.Notes = nil // the file is back, for the section
	case s.Kind == Updated && edited:
		s.Kind = Merged
	}
	if note != "" {
		s.Notes = append(s.Notes, note)
	}
}

// isOnlyIdentity reports whether a file holds nothing but a section and the
// sentence that came with it.
func isOnlyIdentity(data []byte) bool {
	rest, _ := soul.Split(data)
	return soul.IsIdentity(rest)
}

// decideRest applies the rules for a whole file to the sides without their sections.
func (c *comparison) decideRest(path string, f sides) *Step {
	s := &Step{Path: path, Old: f.mine, New: f.mine}
	if !f.base.Exists() && !f.theirs.Exists() {
		return s
	}
	rest := *c
	rest.TeamSoul, rest.Blobs = false, blob.Sources{c.made, c.Blobs}
	rest.disk = &Disk{seen: map[string]Found{f.at: {File: f.mine}}, stored: c.made}
	if !f.base.Exists() && rest.stockSoul() {
		f.base = f.mine
	}
	rest.apply(s, f)
	c.fail(rest.err)
	c.fail(rest.disk.Err())
	return s
}

// splitSoul takes a shipped file apart. One that is lost has no section, since a
// profile's state keeps those that have.
func (c *comparison) splitSoul(f blob.File) (rest blob.File, section string) {
	if f.Size > merge.MaxText {
		return f, ""
	}
	data, err := c.read(f)
	if errors.Is(err, fs.ErrNotExist) {
		return f, ""
	}
	c.fail(err)
	return c.splitText(f, data)
}

func (c *comparison) splitText(f blob.File, data []byte) (rest blob.File, section string) {
	text, section := soul.Split(data)
	if !f.Exists() || len(text) == 0 && section != "" {
		return blob.File{}, section
	}
	rest = c.made.Add(text)
	rest.Exec = f.Exec
	return rest, section
}

func (c *comparison) joinSoul(rest blob.File, section string) blob.File {
	if section == "" {
		return rest
	}
	var data []byte
	if rest.Exists() {
		var err error
		data, err = blob.Read(blob.Sources{c.made, c.Blobs}, rest.ID)
		c.fail(err)
	}
	joined := c.made.Add(soul.WithSection(soul.OrIdentity(data), section))
	joined.Exec = rest.Exec
	return joined
}

// mergeSection never conflicts: as with a setting, the local side wins.
func mergeSection(base, mine, theirs string) (section, note string) {
	switch {
	case mine == base || mine == theirs:
		return theirs, ""
	case theirs == base:
		return mine, ""
	case mine == "":
		return "", "you deleted the team's section, and it stays deleted"
	case theirs == "":
		return mine, "the team's section is withdrawn, but you edited it, so it is yours now"
	}
	merged, conflicts := merge.Text([]byte(base), []byte(mine), []byte(theirs), merge.Mine)
	if conflicts > 0 {
		note = "both sides changed the same lines of the team's section; yours stay"
	}
	return string(merged), note
}
