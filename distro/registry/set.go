// Package registry keeps catalogues of distributions in git repositories.
//
// [Attach] lets a [distro.Home] resolve [REGISTRY/]NAME, and returns the [Set]
// that searches and changes its registries. [Init], [Check] and [Site] serve
// whoever keeps one, and work on a checkout.
package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Set is the registries of a Home. It is safe for concurrent use.
type Set struct {
	home  *distro.Home
	extra []map[string]string // a later one wins
	next  distro.Registries   // asked for a registry that the Set lacks; may be nil
}

// Attach makes home resolve names through the user's registries and through
// extra, which maps further names to git URLs or absolute paths and wins a tie.
// It reads nothing yet, and extra is never saved.
func Attach(home *distro.Home, extra map[string]string) *Set {
	s := &Set{home: home, extra: []map[string]string{maps.Clone(extra)}}
	home.SetRegistries(s)
	return s
}

// Overlay returns the registries that home has, and the user's, with extra laid
// over them. Unlike [Attach] it does not change home: give the Set to one call as
// [distro.ResolveOptions.Registries].
func Overlay(home *distro.Home, extra map[string]string) *Set {
	s := &Set{home: home, next: home.Registries()}
	if attached, ok := s.next.(*Set); ok {
		s.extra, s.next = slices.Clone(attached.extra), attached.next
	}
	s.extra = append(s.extra, maps.Clone(extra))
	return s
}

// member is one registry of a Set.
type member struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

func (s *Set) newMember(name, url string) (member, error) {
	name = strings.ToLower(name)
	if !hermes.ValidName(name) {
		return member{}, fmt.Errorf("a registry's name has to be %s", nameRule)
	}
	src, err := s.home.ListedSource(url, "")
	if err != nil {
		return member{}, fmt.Errorf("registry %s: %s", name, err.Error())
	}
	return member{name, src.Location}, nil
}

// members returns the named registries or, for no names, all of them by name.
func (s *Set) members(names ...string) ([]member, error) {
	all, _, err := s.readList()
	if err != nil {
		return nil, err
	}
	for _, extra := range s.extra {
		for name, url := range extra {
			m, err := s.newMember(name, url)
			if err != nil {
				return nil, err
			}
			all = append(slices.DeleteFunc(all, func(own member) bool { return own.Name == m.Name }), m)
		}
	}
	slices.SortFunc(all, func(a, b member) int { return strings.Compare(a.Name, b.Name) })
	if len(names) == 0 {
		return all, nil
	}
	chosen := make([]member, len(names))
	for i, name := range names {
		at := find(all, name)
		if at < 0 {
			return nil, unknown(name, all)
		}
		chosen[i] = all[at]
	}
	return chosen, nil
}

func find(members []member, name string) int {
	return slices.IndexFunc(members, func(m member) bool { return strings.EqualFold(m.Name, name) })
}

var errUnknown = errors.New("there is no registry")

const addHint = "to add a registry, run: hermes-distro registry add NAME URL"

func unknown(name string, members []member) *problem.Error {
	err := problem.New("%w %s", errUnknown, name)
	for _, m := range members {
		err = err.Detail("known: " + m.Name)
	}
	return err.Hint(addHint)
}

func (s *Set) repo(m member) *gitstore.Repo { return s.home.Repo(distro.Source{Location: m.URL}) }

// fetch returns a registry as it is now, and keeps that as the local copy.
func (s *Set) fetch(ctx context.Context, m member) (*contents, error) {
	tip, err := s.repo(m).Tip(ctx)
	if err != nil {
		return nil, m.failed(err)
	}
	return s.at(m, tip)
}

func (s *Set) at(m member, tip gitstore.Commit) (*contents, error) {
	c, err := inCommit(s.home, s.repo(m), tip)
	if err != nil {
		return nil, m.failed(err)
	}
	return c, nil
}

func (m member) failed(err error) error { return fmt.Errorf("registry %s: %w", m.Name, err) }

// Find implements [distro.Registries]. It always asks the registries themselves:
// an old copy would hide a yank. For a bare name all of them have to answer.
func (s *Set) Find(ctx context.Context, registry, url, name string) (*distro.Listing, error) {
	members, err := s.members(strings.Fields(registry)...)
	isUnknown := errors.Is(err, errUnknown)
	switch {
	case s.next != nil && (isUnknown || err == nil && len(members) == 0):
		return s.next.Find(ctx, registry, url, name)
	case url != "": // the list does not matter, even if it cannot be read
		members = []member{{registry, url}}
	case isUnknown:
		return nil, problem.New("%s/%s is not a directory here, and %w", registry, name, err).
			Hint("a repository is written with its host, as in github.com/%s/%s", registry, name)
	case err != nil:
		return nil, err
	}
	listings := make([]*distro.Listing, len(members))
	err = parallel.Each(ctx, parallel.Network, len(members), func(i int) (err error) {
		if slices.IndexFunc(members, func(m member) bool { return m.URL == members[i].URL }) == i {
			listings[i], err = s.listing(ctx, members[i], name)
		}
		return err
	})
	listings = slices.DeleteFunc(listings, func(l *distro.Listing) bool { return l == nil })
	switch {
	case err != nil && url != "":
		return nil, problem.New("%w", err).Hint("if the registry has moved, add it anew and run: hermes-distro install %s/%s --force", registry, name)
	case err != nil && len(members) > 1:
		return nil, problem.New("%w", err).Hint("to ask one registry only, write REGISTRY/%s", name)
	case err != nil:
		return nil, err
	case len(listings) == 1:
		return listings[0], nil
	case len(listings) > 1:
		several := problem.New("%d registries have a profile called %s", len(listings), name)
		for _, l := range listings {
			several = several.Detail(fmt.Sprintf("%s/%s, from %s", l.Registry, name, l.Source))
		}
		return nil, several.Hint("write the one that you mean as REGISTRY/%s", name)
	case registry != "":
		return nil, notListed(registry, name)
	}
	missing := problem.New("%s is not a directory here, and no registry knows that name", name)
	if len(members) == 0 {
		return nil, missing.Hint("a source is host/owner/repo, a git URL, a directory or REGISTRY/NAME").Hint(addHint)
	}
	return nil, missing.Hint(searchHint)
}

const searchHint = "to see what there is, run: hermes-distro search"

func notListed(registry, name string) error {
	return problem.New("registry %s has no profile %s", registry, name).Hint(searchHint)
}

// listing returns nil for a name that the registry lacks.
func (s *Set) listing(ctx context.Context, m member, name string) (*distro.Listing, error) {
	c, err := s.fetch(ctx, m)
	if err != nil {
		return nil, err
	}
	e, err := c.entry(name)
	if err != nil {
		return nil, problem.New("%w", m.failed(err)).Hint("tell the registry's keeper")
	} else if e == nil {
		return nil, nil
	}
	if err := s.remember(ctx, e.revocations(m)); err != nil {
		return nil, err
	}
	l := &distro.Listing{Registry: m.Name, URL: m.URL, Source: e.Source, Path: e.Path, Signers: e.fingerprints}
	for _, r := range e.Releases {
		l.Releases = append(l.Releases, distro.ListedRelease{Tag: r.Tag, Commit: r.Commit, Yanked: r.Yanked, Revoked: r.Revoked})
	}
	return l, nil
}
