package team

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/policy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// travels reports whether a bundle holds the entry's release. A directory is read
// as it stands on each machine, and held to the lock there.
func (e *entry) travels() bool {
	return !e.handMade && e.pin.Follows != string(distro.FollowsDirectory)
}

// judge is a further check of a release and its files.
type judge func(home *distro.Home, e *entry, o distro.Origin, shipped *payload.Payload) error

// verify resolves and reads the locked release of each entry, whatever is
// installed. also may be nil.
func (all entries) verify(ctx context.Context, home *distro.Home, at paths, opts Options, also judge) ([]*distro.Release, error) {
	releases, failures := make([]*distro.Release, len(all)), make([]error, len(all))
	err := parallel.Each(ctx, parallel.Network, len(all), func(i int) error {
		scratch := *all[i] // choose sets the pin
		release, err := planner{entry: &scratch, home: home, at: at, opts: opts}.verify(ctx, also)
		if err != nil {
			failures[i] = fmt.Errorf("%s: %w", scratch.name, explainFlags(err))
		}
		releases[i] = release
		return nil
	})
	return releases, cmp.Or(err, problem.Join(failures...))
}

func (e planner) verify(ctx context.Context, also judge) (*distro.Release, error) {
	release, err := e.choose(ctx, nil)
	if err != nil {
		return nil, err
	}
	if err := e.checkListedSigners(release.Origin); err != nil {
		return nil, err
	}
	shipped, err := release.Render(ctx, payload.Options{Overrides: e.overrides, Library: target.KindOf(e.target) == target.Library})
	if err != nil || also == nil {
		return release, err
	}
	return release, also(e.home, e.entry, release.Origin, shipped)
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

// permitted holds a release to the policies, as if it were installed for the first time.
func permitted(home *distro.Home, e *entry, o distro.Origin, shipped *payload.Payload) error {
	set, err := policy.Load(home.Root(), e.overrides.Policy)
	if err != nil || len(set) == 0 {
		return err
	}
	breaches, err := set.Files(review.AsNew(shipped.Files), shipped, target.KindOf(e.target))
	if err != nil {
		return err
	}
	scanner, err := secrets.New(secrets.Options{})
	if err != nil {
		return err
	}
	return policy.Refusal("the release", append(set.Release(o.Source, o.Path, o.Signer), policy.Redacted(breaches, scanner)...))
}
