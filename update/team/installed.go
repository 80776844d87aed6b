package team

import (
	"context"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

// unlisted names what is installed but is not in the team file. It fails if the
// folder of such a library overlaps that of a listed one.
func (all entries) unlisted(ctx context.Context, home *distro.Home) ([]string, error) {
	found, err := installed(ctx, home, func(name string) bool {
		return !slices.ContainsFunc(all, func(e *entry) bool { return e.target == name })
	})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range found {
		i := slices.IndexFunc(all, func(e *entry) bool { return teamfile.Overlap(e.target, p.Name) })
		if i >= 0 && p.IsLibrary() && all[i].section == teamfile.Shared {
			return nil, problem.New("the folder of %s (%s) overlaps %s, which is still installed", all[i].name, all[i].target, p.Name).
				Hint("choose another folder, or first run: hermes-distro uninstall %s", p.Name)
		}
		names = append(names, p.Name)
	}
	return names, nil
}

// installed opens the wanted libraries and profiles that have a source. It skips
// a damaged one, which may have nothing to do with the team.
func installed(ctx context.Context, home *distro.Home, wanted func(name string) bool) ([]*install.Profile, error) {
	libraries, err := install.Libraries(home)
	if err != nil {
		return nil, err
	}
	profiles, err := install.Names(home)
	if err != nil {
		return nil, err
	}
	var found []*install.Profile
	for _, name := range append(libraries, profiles...) {
		if !wanted(name) {
			continue
		}
		if p, err := install.Open(ctx, home, name); err == nil && (p.Receipt != nil || p.Manifest != nil && p.Manifest.Source != "") {
			found = append(found, p)
		}
	}
	return found, ctx.Err()
}
