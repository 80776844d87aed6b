package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
)

// errRolledBack ends the planning of an entry that is to stay as it is.
var errRolledBack = errors.New("rolled back")

// errYanked ends the planning of an entry that would be upgraded to a yanked release.
var errYanked = errors.New("yanked")

const endRollback = "to end the rollback, run: hermes-distro sync --upgrade %s"

const otherLayers = "it was rolled back to another config or uses than the file has, or to another soul, parameters or resume"

// planner plans one entry.
type planner struct {
	*entry
	home       *distro.Home
	at         paths
	opts       Options
	rolledBack *install.Profile // set while a rollback is in force
}

// each runs do for all entries at once. The error names every entry that failed.
func (all entries) each(ctx context.Context, home *distro.Home, at paths, opts Options, do func(i int, e planner) error) error {
	failures := make([]error, len(all))
	err := parallel.Each(ctx, parallel.Network, len(all), func(i int) error {
		e := planner{entry: all[i], home: home, at: at, opts: opts}
		if err := do(i, e); err != nil {
			failures[i] = fmt.Errorf("%s: %w", e.name, explainFlags(err))
		}
		return nil
	})
	return cmp.Or(err, problem.Join(failures...))
}

// makePlan sets the entry's plan and the pin to write.
func (e planner) makePlan(ctx context.Context) error {
	profile, err := install.Open(ctx, e.home, e.target)
	if err != nil && !errors.Is(err, install.ErrNotFound) {
		return err
	}
	if profile != nil && profile.RolledBack() && !e.named && profile.HasLayerOnly() == e.handMade {
		if e.rolledBack, err = e.unlessRevoked(ctx, profile); err != nil {
			return err
		}
	}
	if e.handMade {
		return e.planLayer(ctx, profile)
	}
	e.plan, err = install.Converge(ctx, e.home, e.target, e.src, e.overrides, func(installed *distro.Origin) (*distro.Release, error) {
		release, err := e.choose(ctx, installed)
		if err == nil && e.opts.TrustLock && profile != nil && upgradesToYanked(installed, release) {
			return nil, errYanked
		}
		return release, err
	})
	switch {
	case errors.Is(err, errRolledBack) && e.opts.Frozen:
		refusal := problem.Refused("%s", otherLayers)
		if commit := e.rolledBack.Receipt.Commit; commit != e.pin.Commit {
			refusal = problem.Refused("it was rolled back to commit %.12s, and the lock has %.12s", commit, e.pin.Commit)
		}
		if e.opts.Bundle != "" {
			return refusal.Hint("to end the rollback without a network, find the change before it in the history, and run: hermes-distro rollback %s --to N", e.target)
		}
		return refusal.Hint(endRollback, e.name)
	case errors.Is(err, errRolledBack):
		e.held = true
		return e.planPolicy(ctx, e.rolledBack)
	case errors.Is(err, errYanked):
		e.spared = true
		return e.planPolicy(ctx, profile)
	case err != nil:
		return e.withPathHint(err)
	}

	if profile != nil {
		reason, _ := profile.Revoked() // the plan's Permitted reports a failure
		e.holdsRevoked = reason != ""
	}
	if to := e.plan.To; !e.plan.Yanked && e.plan.Empty() && e.lastSeenYanked(*to) {
		e.plan.Yanked = true
		e.plan.Warnings = append(e.plan.Warnings, "version "+to.Version+" was yanked when registry "+to.Registry+" was last asked")
	}
	switch from := e.plan.From; {
	case from != nil && (from.Source != e.plan.To.Source || from.Path != e.plan.To.Path):
		e.plan.Warnings = append(e.plan.Warnings, "until now it came from "+distro.Source{Location: from.Source, Dir: from.Path}.String())
	case from == nil && profile != nil:
		e.plan.Warnings = append(e.plan.Warnings, "its folder exists already; the release joins the files that are there")
	}
	return nil
}

// upgradesToYanked reports whether a good release would give way to a higher, yanked one of the same entry.
func upgradesToYanked(installed *distro.Origin, next *distro.Release) bool {
	return installed != nil && installed.RegistryURL == next.RegistryURL && installed.Entry == next.Entry &&
		next.Yanked && !next.Replaces.Yanked && spelling.IsLower(installed.Version, next.Version)
}

// unlessRevoked returns a rolled-back profile, or nil if its release is revoked,
// which ends the rollback.
func (e planner) unlessRevoked(ctx context.Context, profile *install.Profile) (*install.Profile, error) {
	if r := profile.Receipt; r != nil && r.Entry != "" && e.pin != nil && r.Commit != e.pin.Commit {
		// Asking records the revocations. With no answer, those seen earlier count.
		_, _ = e.sources.registries.Find(ctx, r.Registry, r.RegistryURL, r.Entry)
	}
	if reason, err := profile.Revoked(); err != nil || reason != "" {
		return nil, err
	}
	return profile, nil
}

// planLayer plans a hand-made profile, which is nil if this machine lacks it.
func (e planner) planLayer(ctx context.Context, profile *install.Profile) (err error) {
	undoesRollback := e.rolledBack != nil && !profile.Overrides().SameEffect(e.overrides)
	switch {
	case profile == nil && e.pin != nil:
		return problem.New("it has no source in the team file, but is locked from %s", e.pin.Source).
			Hint("add its source; or if it is now made by hand, first run: hermes profile create %s", e.name)
	case profile == nil && e.opts.Frozen:
		return problem.Refused("it has no source in the team file, and is not on this machine").
			Hint("add its source, or make it with: hermes profile create %s", e.name).
			Hint("to sync other entries, name them with --only")
	case profile == nil:
		e.missing = true
	case undoesRollback && e.opts.Frozen:
		return problem.Refused("%s", otherLayers).Hint(endRollback, e.name)
	case undoesRollback:
		e.held = true
		return e.planPolicy(ctx, e.rolledBack)
	default:
		e.plan, err = install.Converge(ctx, e.home, e.target, e.src, e.overrides, nil)
	}
	return err
}

// withPathHint helps where a folder beside the file was taken for a registry's name.
func (e *entry) withPathHint(err error) error {
	name := withoutRef(e.asked)
	if _, missing := os.Stat(e.sources.absolute(name)); e.src.Name == "" || missing != nil {
		return err
	}
	return problem.New("%w", err).Hint("for the folder beside the team file, write ./%s", name)
}
