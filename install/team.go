package install

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// IsLibrary reports whether p is a team's folder of shared files, not a profile.
func (p *Profile) IsLibrary() bool { return p.kind == target.Library }

// Converge plans whatever takes the named profile or library to a release: an
// installation, an adoption from src, or an update. choose picks the release,
// given the one that is installed, if any. The overrides are stored, and apply
// to every later update too. With a nil choose the profile is a hand-made one, and
// gets the overrides alone. If choose returns no release and no error, the profile
// stays as it is and gets only their policy. It is not API.
func Converge(ctx context.Context, home *distro.Home, name string, src distro.Source, overrides payload.Overrides,
	choose func(installed *distro.Origin) (*distro.Release, error),
) (*Plan, error) {
	return problem.InTurn(func() (*Plan, error) {
		p, err := open(ctx, home, name)
		if err != nil {
			return nil, err
		}
		if choose == nil {
			return p.convergeLayer(ctx, overrides)
		}
		return p.converge(ctx, src, overrides, choose)
	})
}

func (p *Profile) convergeLayer(ctx context.Context, layer payload.Overrides) (*Plan, error) {
	switch {
	case !p.exists || p.tombstoned():
		return nil, notFound(p.Name)
	case p.Receipt != nil || p.Manifest != nil && p.Manifest.Source != "":
		return nil, problem.New("it has no source in the team file, but was installed from a distribution").
			Hint("add its source; or to keep it as a hand-made profile, first run: hermes-distro uninstall %s", p.Name)
	}
	compare := func() (*Plan, error) { return p.planLayer(ctx, ActionUpdate, layer) }
	plan, err := compare()
	if err != nil {
		return nil, err
	}
	return plan.take(ctx, layer.Take, compare)
}

func (p *Profile) converge(ctx context.Context, src distro.Source, overrides payload.Overrides,
	choose func(installed *distro.Origin) (*distro.Release, error),
) (*Plan, error) {
	replaced, err := p.previousOrigin(ctx, src)
	if err != nil {
		return nil, err
	}
	release, err := choose(replaced)
	if err != nil {
		return nil, err
	}
	if release == nil {
		return newPlan(ActionUpdate, p.policyRequest(overrides.Policy)).compared(ctx)
	}
	if p.contains(release.Source) {
		return nil, problem.New("cannot install %s from its own folder", p.Name)
	}
	want := wanted{action: ActionUpdate, release: release, overrides: overrides, fromTeam: true}
	if p.state.origin() == nil {
		want.action = ActionInstall
	}
	plan, err := p.planIfNew(ctx, want)
	if err != nil {
		return nil, err
	}
	return plan.take(ctx, overrides.Take, func() (*Plan, error) { return p.planRelease(ctx, want) })
}

// Overrides returns the team's settings that the profile was given. It is not API.
func (p *Profile) Overrides() payload.Overrides {
	for _, r := range []*receipt{p.state, p.stored} {
		if r != nil && !r.Overrides.IsZero() {
			return r.Overrides
		}
	}
	return payload.Overrides{}
}

// RolledBack reports whether a rollback is in force, of a release or a team's layer.
func (p *Profile) RolledBack() bool { return p.state != nil && p.state.RolledBack }

// Libraries lists the team's folders of shared files, by the names that [Open] takes.
func Libraries(home *distro.Home) (names []string, err error) {
	root := os.DirFS(home.Root())
	err = fs.WalkDir(root, target.LibraryRoot, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if _, err := fs.Stat(root, name+"/"+stateDir); err == nil && target.Valid(name) {
			names = append(names, name)
			return fs.SkipDir
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return names, err
}

// LastReceipt returns the receipt even if Hermes has reinstalled the profile
// since, as its source and ref still hold. It is nil for none, and is not API.
func (p *Profile) LastReceipt() *Receipt {
	if p.stored.origin() == nil {
		return nil
	}
	return new(p.stored.Receipt)
}
