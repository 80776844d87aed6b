package update

import (
	"context"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
)

// News is what a profile's source has to offer.
type News struct {
	// Installed is the release that the profile holds.
	Installed distro.Origin `json:"installed"`
	// Available is the release that an update would install.
	Available distro.Origin `json:"available"`
	// Outdated says that the two are different commits.
	Outdated bool `json:"outdated"`
	// Newer is a higher version that the profile's range or pin excludes.
	Newer    string   `json:"newer,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Check asks the source of the named profile for news. It changes nothing in
// the profile.
func Check(ctx context.Context, home *distro.Home, name string) (*News, error) {
	profile, err := install.Open(ctx, home, name)
	if err != nil {
		return nil, err
	}
	installed, release, err := next(ctx, home, profile, "", distro.ResolveOptions{CompareBranch: true})
	if err != nil {
		return nil, err
	}
	return &News{
		Installed: installed, Available: release.Origin, Outdated: release.Commit != installed.Commit,
		Newer: release.Newer, Warnings: release.Warnings,
	}, nil
}
