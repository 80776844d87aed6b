package install

import (
	"context"
	"fmt"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// explainStep says what lies between the installed version and the release.
// Notes that cannot be had do not stop the update.
func (p *Plan) explainStep(ctx context.Context, release *distro.Release) {
	if p.From == nil || p.From.Commit == release.Commit {
		return
	}
	p.Major = release.IsNewMajor(*p.From)
	notes, leftOut, err := release.PassedNotes(ctx)
	p.PassedNotes = notes
	switch {
	case err != nil:
		p.warn(problem.Finding{Rule: "notes-unread", Message: "the notes of the versions in between are missing: " + err.Error()})
	case leftOut > 0:
		p.warn(problem.Finding{Rule: "notes-left-out", Message: fmt.Sprintf("only the last 20 versions have their notes shown, out of %d", 20+leftOut)})
	}
}
