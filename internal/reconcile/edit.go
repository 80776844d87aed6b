package reconcile

import (
	"bytes"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Edit changes a local file, which is nil if absent, and says what it did. It may
// be called more than once.
type Edit func(local []byte) (edited []byte, notes []string, err error)

// Then returns an edit that makes e and then next, which may be nil.
func (e Edit) Then(next Edit) Edit {
	return func(local []byte) ([]byte, []string, error) {
		edited, notes, err := e(local)
		if err != nil || next == nil {
			return edited, notes, err
		}
		edited, more, err := next(edited)
		return edited, append(notes, more...), err
	}
}

// applyEdited is apply as if the user had just made the edit, so that the edit
// and the merge are one step.
func (c *comparison) applyEdited(s *Step, f sides, edit Edit) {
	if f.mine.Size > keyed.MaxSize {
		c.fail(problem.At(s.Path, 0, "is larger than 8 MiB, the limit for settings and jobs"))
		return
	}
	var local []byte
	if f.mine.Exists() {
		local = c.disk.Read(f.at)
	}
	edited, notes, err := edit(local)
	c.fail(err)
	if err != nil || bytes.Equal(edited, local) {
		c.apply(s, f)
		s.Notes = slices.Concat(notes, s.Notes)
		return
	}

	f.mine = c.made.Add(edited)
	f.mine.Exec = s.Old.Exec
	after := *c
	after.disk = &Disk{seen: map[string]Found{f.at: {File: f.mine}}, stored: c.made}
	s.New = f.mine
	after.apply(s, f)
	c.fail(after.err)
	c.fail(after.disk.Err())
	s.Notes = slices.Concat(notes, s.Notes)
	if s.Kind == "" || s.Kind == Kept {
		s.take(s.New)
	}
}
