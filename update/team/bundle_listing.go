package team

import (
	"context"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/update/team/internal/bundlefile"
)

// carried stands in for the registries, with what a bundle has of them.
type carried []bundlefile.Listing

// Find implements [distro.Registries].
func (c carried) Find(_ context.Context, registry, _, name string) (*distro.Listing, error) {
	l := findListing(c, registry, name)
	if l == nil {
		return nil, problem.Refused("the bundle has no record of %s/%s", registry, name)
	}
	found := &distro.Listing{Registry: l.Registry, URL: l.URL, Source: l.Source, Path: l.Path, Signers: l.Signers}
	for _, r := range l.Releases {
		found.Releases = append(found.Releases, distro.ListedRelease{Tag: r.Tag, Commit: r.Commit.String(), Yanked: r.Yanked || r.Revoked != "", Revoked: r.Revoked})
	}
	return found, nil
}

func findListing(all []bundlefile.Listing, registry, name string) *bundlefile.Listing {
	i := slices.IndexFunc(all, func(l bundlefile.Listing) bool { return l.Registry == registry && l.Name == name })
	if i < 0 || name == "" {
		return nil
	}
	return &all[i]
}

// lastSeenYanked asks no registry. It goes by the bundle if there is one, and else by the store.
func (e planner) lastSeenYanked(o distro.Origin) bool {
	listings, _ := e.sources.registries.(carried)
	if l := findListing(listings, o.Registry, o.Entry); l != nil {
		return slices.ContainsFunc(l.Releases, func(r bundlefile.Listed) bool { return r.Yanked && r.Tag == o.Tag })
	}
	return registry.LastSeenYanked(e.home, o)
}

func storedListing(name string, l *distro.Listing) (bundlefile.Listing, error) {
	stored := bundlefile.Listing{Registry: l.Registry, URL: l.URL, Name: name, Source: l.Source, Path: l.Path, Signers: l.Signers}
	for _, r := range l.Releases {
		commit, err := blob.ParseID(r.Commit)
		if err != nil {
			return stored, err
		}
		stored.Releases = append(stored.Releases, bundlefile.Listed{Tag: r.Tag, Commit: commit, Yanked: r.Yanked, Revoked: r.Revoked})
	}
	return stored, nil
}

// registryURL returns where the team file, or else the user's list, has a registry; or "".
func (r *sourceReader) registryURL(name string) (string, error) {
	if url := r.locations[name]; url != "" {
		return url, nil
	}
	known, err := registry.Overlay(r.home, nil).List()
	if i := slices.IndexFunc(known, func(s registry.Status) bool { return s.Name == name }); i >= 0 {
		return known[i].URL, nil
	}
	return "", err
}
