package install

import (
	"context"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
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
		}
	}
	opts.Libraries = libraryOrigins(p.home)
	return publish.Capture(ctx, p.home, p.Name, dir, opts)
}

// libraryOrigins passes over a library that cannot be read, which is then a folder like any other.
func libraryOrigins(home *distro.Home) map[string]distro.Origin {
	origins := map[string]distro.Origin{}
	names, _ := Libraries(home)
	for _, name := range names {
		library := locate(home, name)
		if r, err := library.readReceipt(); err == nil && r != nil {
			origins[library.Dir] = r.Origin
		}
	}
	return origins
}
