package team

import (
	"cmp"
	"context"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/policy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// travels reports whether a bundle holds the entry's release. A directory is read
// as it stands on each machine, and held to the lock there.
func (e *entry) travels() bool {
	return !e.handMade && e.pin.Follows != string(distro.FollowsDirectory)
}

// verify resolves the locked release of the entry, whatever is installed.
func (e planner) verify(ctx context.Context) (*distro.Release, error) {
	e.entry = new(*e.entry) // choose sets the pin
	release, err := e.choose(ctx, nil)
	if err != nil {
		return nil, err
	}
	return release, e.checkListedSigners(release.Origin)
}

// checkListedSigners holds a registry's signers to the lock, so that whoever
// carries a bundle cannot add a key that the profile would go on to trust.
func (e *entry) checkListedSigners(o distro.Origin) error {
	if o.Entry == "" || o.Trusted == e.pin.Trusted {
		return nil
	}
	return problem.Refused("the signers that registry %s has for %s are not those of the lock", o.Registry, o.Entry).
		Detail("locked: "+cmp.Or(e.pin.Trusted, "none"), "listed: "+cmp.Or(o.Trusted, "none")).
		Hint("if its keeper has changed them since, give --trust-lock, which keeps to those of the lock")
}

// installable plans a first install of a release under the entry's layers and the policies.
func (e planner) installable(ctx context.Context, release *distro.Release) error {
	set, err := policy.Load(e.home.Root(), e.overrides.Policy)
	if err != nil {
		return err
	}
	first, err := compareReleases(ctx, e.home, e.target, nil, release, e.overrides, set)
	if err != nil {
		return err
	}
	return first.FirstRefusal
}
