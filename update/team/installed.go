package team

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

// unlisted names the installations that are no entry. A library among them may
// not be in the way of one that is.
func (all entries) unlisted(ctx context.Context, home *distro.Home) ([]string, error) {
	found, err := installed(ctx, home, func(name string) bool {
		return !slices.ContainsFunc(all, func(e *entry) bool { return e.target == name })
	})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range found {
		if i := slices.IndexFunc(all, func(e *entry) bool { return teamfile.Overlap(e.target, p.Name) }); i >= 0 && p.IsLibrary() && all[i].section == teamfile.Shared {
			return nil, problem.New("the folder of %s (%s) overlaps %s, which is still installed", all[i].name, all[i].target, p.Name).
				Hint("choose another folder, or first run: hermes-distro uninstall %s", p.Name)
		}
		names = append(names, p.Name)
	}
	return names, nil
}

// installed opens those libraries and profiles with a source that are wanted.
// One that is damaged is passed over: it need be no part of the team.
func installed(ctx context.Context, home *distro.Home, wanted func(name string) bool) ([]*install.Profile, error) {
	var found []*install.Profile
	add := func(name string) bool {
		p, err := install.Open(ctx, home, name)
		if err != nil || p.Receipt == nil && (p.Manifest == nil || p.Manifest.Source == "") {
			return false
		}
		if wanted(name) {
			found = append(found, p)
		}
		return true
	}
	var search func(folder string, depth int)
	search = func(folder string, depth int) {
		children, _ := os.ReadDir(filepath.Join(home.Root(), folder)) // there may be none
		for _, child := range children {
			if name := path.Join(folder, child.Name()); hermes.ValidName(child.Name()) && !add(name) && depth < teamfile.MaxDepth {
				search(name, depth+1)
			}
		}
	}
	search(teamfile.Root, 1)
	names, err := install.Names(home)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		add(name)
	}
	return found, ctx.Err()
}
