package install

import (
	"cmp"
	"context"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/source"
)

// Capture is [publish.Capture] for this profile. It fills in the options that
// describe the installed release, so that only the profile's own changes count.
func (p *Profile) Capture(ctx context.Context, dir string, opts publish.CaptureOptions) (*publish.Result, error) {
	opts.Overrides = p.Overrides()
	if p.Receipt != nil {
		shipped, err := p.Shipped()
		if err != nil {
			return nil, err
		}
		opts.Installed, opts.Shipped = &p.Receipt.Origin, shipped.Paths()
		entries, _, err := p.soundEntries()
		if err != nil {
			return nil, err
		}
		opts.Answers = []map[string]string{p.state.usedAnswers(), p.state.Answers}
		for _, e := range entries {
			if e.Before.hasAnswers() {
				opts.Answers = append(opts.Answers, e.Before.Answers)
			}
			if e.Before != nil && len(e.Before.TeamAnswers) > 0 {
				opts.Answers = append(opts.Answers, e.Before.TeamAnswers)
			}
		}
	}
	result, err := publish.Capture(ctx, p.home, p.Name, dir, opts)
	if result != nil {
		for i, e := range result.ExternalSkills {
			result.ExternalSkills[i].Source = cmp.Or(librarySource(p.home, e.Dir), e.Source)
		}
	}
	return result, err
}

// librarySource returns the source of the team's library that holds dir, or "".
// A library that cannot be read is a folder like any other.
func librarySource(home *distro.Home, dir string) string {
	names, _ := Libraries(home)
	for _, name := range names {
		library := locate(home, name)
		if _, inside := source.RelativeTo(library.Dir, dir); !inside {
			continue
		}
		if r, err := library.readReceipt(); err == nil && r != nil {
			return r.From().String()
		}
	}
	return ""
}
