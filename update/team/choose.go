package team

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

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
