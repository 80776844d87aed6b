package team

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

// errRolledBack ends the planning of an entry that is to stay as it is.
var errRolledBack = errors.New("rolled back")

// makePlan sets the entry's plan and the pin to write.
func (e *entry) makePlan(ctx context.Context, home *distro.Home, at paths, opts Options) error {
	profile, err := install.Open(ctx, home, e.target)
	if err != nil && !errors.Is(err, install.ErrNotFound) {
		return err
	}
	var rolledBack *install.Profile
	if profile != nil && profile.Receipt != nil && profile.Receipt.RolledBack && !e.named {
		rolledBack = profile
	}
	c := chooser{entry: e, home: home, at: at, opts: opts, rolledBack: rolledBack}
	e.plan, err = install.Converge(ctx, home, e.target, e.src, e.overrides, func(installed *distro.Origin) (*distro.Release, error) {
		return c.choose(ctx, installed)
	})
	switch {
	case errors.Is(err, errRolledBack) && opts.Frozen:
		refusal := problem.Refused("it was rolled back to another config or uses than the file has")
		if commit := rolledBack.Receipt.Commit; commit != e.pin.Commit {
			refusal = problem.Refused("it was rolled back to commit %.12s, and the lock has %.12s", commit, e.pin.Commit)
		}
		return refusal.Hint("to end the rollback, run: hermes-distro sync --upgrade %s", e.name)
	case errors.Is(err, errRolledBack):
		return nil
	case err != nil:
		return e.withPathHint(err)
	}

	switch from := e.plan.From; {
	case from != nil && (from.Source != e.plan.To.Source || from.Path != e.plan.To.Path):
		e.plan.Warnings = append(e.plan.Warnings, "until now it came from "+distro.Source{Location: from.Source, Dir: from.Path}.String())
	case from == nil && profile != nil:
		e.plan.Warnings = append(e.plan.Warnings, "its folder exists already; the release joins the files that are there")
	}
	return nil
}

// withPathHint helps where a folder beside the file was taken for a registry's name.
func (e *entry) withPathHint(err error) error {
	name := withoutRef(e.asked)
	if _, missing := os.Stat(e.sources.absolute(name)); e.src.Name == "" || missing != nil {
		return err
	}
	return problem.New("%w", err).Hint("for the folder beside the team file, write ./%s", name)
}

// chooser picks the release of one entry.
type chooser struct {
	*entry
	home       *distro.Home
	at         paths
	opts       Options
	rolledBack *install.Profile // set while a rollback is in force
}

// choose sets the entry's new pin, even when it returns errRolledBack.
func (c chooser) choose(ctx context.Context, installed *distro.Origin) (*distro.Release, error) {
	if c.pin == nil || c.pin.Follows == string(distro.FollowsDirectory) {
		return c.unlocked(ctx, installed)
	}
	chosen := &distro.Release{}
	if changed := c.pin.Source != c.asked; changed || c.upgrade {
		var err error
		if chosen, err = c.relock(ctx, changed); err != nil {
			return nil, err
		}
		if chosen.Snapshot {
			return c.unlocked(ctx, installed)
		}
		c.pin = pinOf(c.asked, chosen.Origin)
	}
	if c.undoesRollback() {
		return nil, errRolledBack
	}
	release, err := c.home.Locked(ctx, c.src, c.locked(), c.resolveOptions(installed, true))
	if err != nil {
		return nil, err
	}
	release.Newer = chosen.Newer
	for _, warning := range chosen.Warnings {
		if !slices.Contains(release.Warnings, warning) {
			release.Warnings = append(release.Warnings, warning)
		}
	}
	return release, nil
}

// relock applies the rules of an update to the lock, so that the result does not
// depend on what this machine happens to hold.
func (c chooser) relock(ctx context.Context, refChanged bool) (*distro.Release, error) {
	locked := c.locked()
	if c.src.Name != "" {
		listing, err := c.sources.registries.Find(ctx, c.src.Registry, "", c.src.Name)
		if err != nil {
			return nil, err
		}
		src, err := c.home.ListedSource(listing.Source, listing.Path)
		if err != nil {
			return nil, err
		}
		locked.RegistryURL, locked.Source = listing.URL, src.Location
	}
	chosen, err := c.home.Resolve(ctx, c.src, c.resolveOptions(&locked, refChanged))
	if err != nil || !c.opts.Trust.AcceptSigner || chosen.Commit != locked.Commit {
		return chosen, err
	}
	// An update does not read the signature of the commit that it has.
	chosen.Signer = ""
	return c.home.Locked(ctx, c.src, chosen.Origin, c.resolveOptions(nil, true))
}

// unlocked chooses for an entry that is new to the lock, or is a directory. A
// directory has no earlier state to stay at, so the lock follows its files.
func (c chooser) unlocked(ctx context.Context, installed *distro.Origin) (*distro.Release, error) {
	if installed != nil && installed.Snapshot {
		installed = &distro.Origin{Trusted: installed.Trusted} // the file says whether it is still to be read as a directory
	}
	changed := installed != nil && installed.Ref != c.src.Ref && (installed.Ref != "" || c.src.Ref != "latest")
	release, err := c.home.Resolve(ctx, c.src, c.resolveOptions(installed, changed))
	if err != nil {
		return nil, err
	}
	inside, err := filepath.Rel(filepath.Join(release.Source, release.Path), c.at.lock)
	if release.Snapshot && err == nil && filepath.IsLocal(inside) {
		return nil, problem.New("its directory holds the lock, and so would change with every sync").
			Hint("move its files to a sub-folder, or give it a ref")
	}
	pin := pinOf(c.asked, release.Origin)
	if c.opts.Frozen && *pin != *c.pin {
		return nil, problem.Refused("the files of %s are not those that were locked", c.asked).
			Hint("undo the change there, or run sync without --frozen and commit the lock that it writes")
	}
	c.pin = pin
	if c.undoesRollback() {
		return nil, errRolledBack
	}
	return release, nil
}

func (c chooser) undoesRollback() bool {
	return c.rolledBack != nil && (c.rolledBack.Receipt.Commit != c.pin.Commit || !c.rolledBack.Overrides().Equal(c.overrides))
}

func (c chooser) resolveOptions(installed *distro.Origin, explicit bool) distro.ResolveOptions {
	return distro.ResolveOptions{
		Installed: installed, ExplicitRef: explicit, AcceptMovedTag: c.opts.AcceptMovedTag,
		Library: c.section == teamfile.Shared, Trust: c.opts.Trust, RefName: "the entry's ref", Registries: c.sources.registries,
	}
}
