// Package update moves installed profiles to newer releases.
//
// [Plan] chooses the release that a profile follows and compares it with the
// profile; the result is applied as any other [install.Plan]. It works as well
// on a profile that Hermes installed, which it takes over, edits included.
package update

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
)

// Options adjust [Plan].
type Options struct {
	// Ref, if set, is what the profile follows from now on: a tag, branch, range
	// or commit, or "latest". Only a Ref releases a pin or, unless the installed
	// release is revoked, goes to a lower version.
	Ref string
	// Config says what becomes of config.yaml.
	Config install.ConfigPolicy
	// AcceptMovedTag allows the installed tag to name another commit now.
	AcceptMovedTag bool
	// NoMajor stays within the installed major version, or before 1.0 the minor
	// one. The plan's Newer names the version that is held back.
	NoMajor bool
	// Trust says whose signature the release must bear, beyond the signer that
	// the profile remembers.
	Trust distro.Trust
}

// Plan plans the update of the named profile. If there is nothing new, the plan
// is empty, and has cost one listing of the source's refs.
func Plan(ctx context.Context, home *distro.Home, name string, opts Options) (*install.Plan, error) {
	return problem.InTurn(func() (*install.Plan, error) { return plan(ctx, home, name, opts) })
}

func plan(ctx context.Context, home *distro.Home, name string, opts Options) (*install.Plan, error) {
	profile, err := install.Open(ctx, home, name)
	if err != nil {
		return nil, err
	}
	_, release, err := next(ctx, home, profile, opts.Ref, distro.ResolveOptions{AcceptMovedTag: opts.AcceptMovedTag, NoMajor: opts.NoMajor, Trust: opts.Trust})
	if err != nil {
		return nil, err
	}
	return profile.PlanRelease(ctx, release, opts.Config)
}

// next returns the release that the profile holds, and the one that it should.
func next(ctx context.Context, home *distro.Home, profile *install.Profile, ref string, opts distro.ResolveOptions) (distro.Origin, *distro.Release, error) {
	installed, err := profile.Origin(ctx)
	if err != nil {
		return installed, nil, err
	}
	src := installed.From()
	src.Ref = cmp.Or(ref, src.Ref)
	opts.Installed, opts.ExplicitRef, opts.Library = &installed, ref != "", profile.IsLibrary()
	release, err := home.Resolve(ctx, src, opts)
	if _, gone := os.Stat(installed.Source); err != nil && gone != nil && filepath.IsAbs(installed.Source) {
		err = problem.New("the source of %s is gone: %w", profile.Name, gone).
			Hint("if it has moved, run: hermes-distro install SOURCE --name %s --force", profile.Name)
	}
	return installed, release, err
}

// Names lists the profiles and libraries that have a source to update from. One
// that cannot be opened is listed too, so that its fault comes to light.
func Names(ctx context.Context, home *distro.Home) ([]string, error) {
	all, err := install.Names(home)
	if err != nil {
		return nil, err
	}
	libraries, err := install.Libraries(home)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range append(all, libraries...) {
		p, err := install.Open(ctx, home, name)
		if err != nil || p.Receipt != nil || p.Manifest != nil && p.Manifest.Source != "" {
			names = append(names, name)
		}
	}
	return names, ctx.Err()
}

// News is what a profile's source has to offer.
type News struct {
	// Installed is the release that the profile holds.
	Installed distro.Origin `json:"installed"`
	// Available is the release that an update would install.
	Available distro.Origin `json:"available"`
	// Outdated says that the two are different commits.
	Outdated bool `json:"outdated"`
	// Standing says whether Installed is yanked or revoked. If it is revoked and not
	// Outdated, an update is refused, and a warning says why.
	distro.Standing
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
	if record, ok := errors.AsType[revoked.Record](err); ok && record.Commit == installed.Commit {
		details, hints := problem.Advice(err)
		return &News{
			Installed: installed, Available: installed, Standing: distro.Standing{Yanked: true, Revoked: record.Reason},
			Warnings: slices.Concat([]string{err.Error()}, details, hints),
		}, nil
	}
	if err != nil {
		return nil, err
	}
	return &News{
		Installed: installed, Available: release.Origin, Outdated: release.Commit != installed.Commit,
		Standing: release.Replaces, Newer: release.Newer, Warnings: release.Warnings,
	}, nil
}
