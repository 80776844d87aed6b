package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// teamPrefix starts the name of a library: a folder of shared files that is
// installed, merged and rolled back as a profile is, but is none to Hermes. The
// name is its path from the Hermes root, such as "team/libraries/house-skills".
const teamPrefix = "team/"

// IsLibrary reports whether p is a team's folder of shared files, not a profile.
func (p *Profile) IsLibrary() bool { return strings.HasPrefix(p.Name, teamPrefix) }

// folderOf returns where a profile or library lies, or "" if none can have
// that name.
func folderOf(home *distro.Home, name string) string {
	rest, library := strings.CutPrefix(name, teamPrefix)
	if !library && hermes.ValidName(name) {
		return home.Hermes().ProfileDir(name)
	}
	for part := range strings.SplitSeq(rest, "/") {
		if !hermes.ValidName(part) {
			return ""
		}
	}
	if !library {
		return ""
	}
	return filepath.Join(home.Root(), filepath.FromSlash(name))
}

// Converge plans whatever takes the named profile or library to a release: an
// installation, an adoption from src, or an update. choose picks the release,
// given the one that is installed, if any. The overrides are stored, and apply
// to every later update too. It is not API.
func Converge(ctx context.Context, home *distro.Home, name string, src distro.Source, overrides payload.Overrides,
	choose func(installed *distro.Origin) (*distro.Release, error),
) (*Plan, error) {
	p, err := open(ctx, home, name)
	if err != nil {
		return nil, err
	}
	if p.adoptable() {
		if err := p.adoptFrom(ctx, src); err != nil {
			return nil, err
		}
	}
	replaced, err := p.replaced()
	if err != nil {
		return nil, err
	}
	release, err := choose(replaced)
	if err != nil {
		return nil, err
	}
	if p.holds(release.Source) {
		return nil, problem.New("cannot install %s from its own folder", name)
	}
	want := wanted{action: ActionUpdate, release: release, overrides: overrides}
	if p.state == nil {
		want.action = ActionInstall
	}
	return p.planIfNew(ctx, want)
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

// Libraries lists the team's folders of shared files, by the names that [Open] takes.
func Libraries(home *distro.Home) (names []string, err error) {
	root := os.DirFS(home.Root())
	err = fs.WalkDir(root, path.Clean(teamPrefix), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if _, err := fs.Stat(root, name+"/"+stateDir); err == nil && folderOf(home, name) != "" {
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
	if p.stored == nil {
		return nil
	}
	return new(p.stored.Receipt)
}
