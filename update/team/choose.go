package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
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

// choose sets the entry's new pin, even when it returns errRolledBack.
func (e planner) choose(ctx context.Context, installed *distro.Origin) (*distro.Release, error) {
	if e.pin == nil {
		return e.unlocked(ctx, installed)
	}
	old := *e.pin
	release, err := e.fromPin(ctx, installed)
	if err == nil || errors.Is(err, errRolledBack) {
		return release, err
	}
	if !e.upgrade && old.Source == e.asked {
		return nil, e.withMendHint(err)
	}
	e.pin = &old
	contradiction := e.contradiction(ctx)
	if contradiction == nil {
		return nil, err
	}
	// Only the signers are kept, so that mending sheds no safeguard but the false one.
	chosen, err := e.home.Resolve(ctx, e.src, e.resolveOptions(&distro.Origin{Trusted: old.Trusted}, true))
	if err != nil {
		return nil, err
	}
	chosen.Warnings = append(chosen.Warnings, contradiction.Error()+"; the entry is locked anew")
	return e.lockTo(ctx, chosen, installed)
}

// contradiction returns the error of a pin that contradicts itself, or else nil.
func (e planner) contradiction(ctx context.Context) error {
	src := e.src
	_, src.Ref, _ = strings.Cut(e.pin.Source, "#")
	opts := e.resolveOptions(nil, true)
	opts.Trust = distro.Trust{AcceptSigner: true}
	if _, err := e.home.Locked(ctx, src, e.locked(), opts); errors.Is(err, problem.ErrContradiction) {
		return err
	}
	return nil
}

func (e *entry) withMendHint(err error) error {
	if !errors.Is(err, problem.ErrContradiction) {
		return err
	}
	return problem.New("%w", err).Hint("restore the lock from version control, or run: hermes-distro lock --upgrade %s", e.name)
}

// fromPin chooses the locked release, or the one that is to replace it.
func (e planner) fromPin(ctx context.Context, installed *distro.Origin) (*distro.Release, error) {
	changed := e.pin.Source != e.asked
	ofFiles := changed || e.upgrade || filepath.IsAbs(e.src.Location) && e.pin.Ref+e.pin.Tag+e.pin.Branch == ""
	switch {
	case e.pin.Follows == string(distro.FollowsDirectory) && ofFiles:
		return e.unlocked(ctx, installed)
	case !changed && !e.upgrade:
		return e.atPin(ctx, installed)
	}
	chosen, err := e.relock(ctx, changed)
	if err != nil {
		return nil, err
	}
	return e.lockTo(ctx, chosen, installed)
}

// lockTo locks a release that was just chosen.
func (e planner) lockTo(ctx context.Context, chosen *distro.Release, installed *distro.Origin) (*distro.Release, error) {
	if chosen.Snapshot {
		return e.unlocked(ctx, installed)
	}
	e.pin, e.chosen = pinOf(e.asked, chosen.Origin), chosen
	release, err := e.atPin(ctx, installed)
	if err != nil {
		return nil, err
	}
	release.Newer, release.Yanked = chosen.Newer, release.Yanked || chosen.Yanked
	for _, warning := range chosen.Warnings {
		if !slices.Contains(release.Warnings, warning) {
			release.Warnings = append(release.Warnings, warning)
		}
	}
	return release, nil
}

func (e planner) atPin(ctx context.Context, installed *distro.Origin) (*distro.Release, error) {
	if e.undoesRollback() {
		return nil, errRolledBack
	}
	return e.home.Locked(ctx, e.src, e.locked(), e.resolveOptions(installed, true))
}

// relock applies the rules of an update to the lock, so that the result does not
// depend on what this machine happens to hold.
func (e planner) relock(ctx context.Context, refChanged bool) (*distro.Release, error) {
	locked, err := e.located(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := e.home.Resolve(ctx, e.src, e.resolveOptions(&locked, refChanged))
	if err != nil || !e.opts.Trust.AcceptSigner || chosen.Commit != locked.Commit {
		return chosen, err
	}
	// An update does not read the signature of the commit that it has.
	chosen.Signer = ""
	opts := e.resolveOptions(nil, true)
	opts.TrustLock = false // the signers are to be read anew
	return e.home.Locked(ctx, e.src, chosen.Origin, opts)
}

// located returns the locked release, with the location that its registry gives it.
func (e planner) located(ctx context.Context) (distro.Origin, error) {
	locked := e.locked()
	if e.src.Name != "" {
		listing, err := e.sources.registries.Find(ctx, e.src.Registry, "", e.src.Name)
		if err != nil {
			return locked, err
		}
		src, err := e.home.ListedSource(listing.Source, listing.Path)
		if err != nil {
			return locked, err
		}
		locked.RegistryURL, locked.Source = listing.URL, src.Location
	}
	return locked, nil
}

// unlocked chooses for an entry that is new to the lock, or is a directory. A
// directory has no earlier state to stay at, so the lock follows its files.
func (e planner) unlocked(ctx context.Context, installed *distro.Origin) (*distro.Release, error) {
	if installed != nil && installed.Snapshot {
		installed = &distro.Origin{Trusted: installed.Trusted} // the file says whether it is still to be read as a directory
	}
	if e.opts.TrustLock {
		installed = nil // the result is compared with the lock instead
	}
	changed := installed != nil && installed.Ref != e.src.Ref && (installed.Ref != "" || e.src.Ref != "latest")
	release, err := e.home.Resolve(ctx, e.src, e.resolveOptions(installed, changed))
	if err != nil {
		return nil, err
	}
	inside, err := filepath.Rel(filepath.Join(release.Source, release.Path), e.at.lock)
	if release.Snapshot && err == nil && filepath.IsLocal(inside) {
		return nil, problem.New("its directory holds the lock, and so would change with every sync").
			Hint("move its files to a sub-folder, or give it a ref")
	}
	pin := pinOf(e.asked, release.Origin)
	if e.opts.Frozen && *pin != *e.pin {
		return nil, problem.Refused("the files of %s are not those that were locked", e.asked).
			Hint("undo the change there, or run lock, or sync without --frozen, and commit the lock that it writes")
	}
	e.pin = pin
	if e.undoesRollback() {
		return nil, errRolledBack
	}
	return release, nil
}

func (e planner) undoesRollback() bool {
	return e.rolledBack != nil && (e.rolledBack.Receipt.Commit != e.pin.Commit || !e.rolledBack.Overrides().SameEffect(e.overrides))
}

func (e planner) resolveOptions(installed *distro.Origin, explicit bool) distro.ResolveOptions {
	return distro.ResolveOptions{
		Installed: installed, ExplicitRef: explicit, AcceptMovedTag: e.opts.AcceptMovedTag, TrustLock: e.opts.TrustLock,
		Library: e.section == teamfile.Shared, Trust: e.opts.Trust, RefName: "the entry's ref", Registries: e.sources.registries,
	}
}
