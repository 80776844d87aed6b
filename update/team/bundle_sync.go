package team

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
	"github.com/hermesdistro/hermes-distro/update/team/internal/bundlefile"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

// cargo is what a bundle has for the entries of one sync, placed on this machine.
type cargo struct {
	name     string
	file     *bundlefile.File
	listings carried
	loads    []load
	refs     map[string]*gitstore.Refs // by location
}

// load is what one pack gives to one repository.
type load struct {
	location string
	pack     int
	pieces   []gitstore.Piece
}

// useBundle has the entries resolve from opts.Bundle in the context that it
// returns. Their releases are checked in a home of their own first, so a bundle
// that is refused leaves nothing in the home.
func (all entries) useBundle(ctx context.Context, home *distro.Home, at paths, opts Options) (_ context.Context, warnings []string, err error) {
	if opts.Bundle == "" {
		return ctx, nil, nil
	}
	c := &cargo{refs: map[string]*gitstore.Refs{}}
	c.name, _ = home.Locate(opts.Bundle)
	if c.file, err = bundlefile.Open(c.name); err != nil {
		return nil, nil, err
	}
	defer c.file.Close()
	travelling := slices.DeleteFunc(slices.Clone(all), func(e *entry) bool { return !e.travels() })
	if warnings, err = c.place(home, travelling); err != nil {
		return nil, nil, err
	}
	for _, e := range travelling {
		e.sources.registries = c.listings
	}
	ctx = gitstore.Offline(ctx, c.refs)

	dir, err := os.MkdirTemp("", "hermes-distro-bundle-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	quarantine := home.Scratch(dir)
	defer quarantine.Close()
	if err := c.unpack(ctx, quarantine.Store()); err != nil {
		return nil, nil, err
	}
	if err := copyRevocations(ctx, home, quarantine); err != nil {
		return nil, nil, err
	}
	err = travelling.each(ctx, quarantine, at, opts, func(_ int, e planner) error {
		release, err := e.verify(ctx)
		if err == nil {
			_, err = release.Render(ctx, payload.Options{Overrides: e.overrides, Library: e.section == teamfile.Shared})
		}
		return err
	})
	if err != nil {
		return nil, nil, problem.New("%w", err).Inherit(err).Hint("the tags and registry records are those in %s", c.name)
	}
	for _, l := range c.loads {
		if err := l.copy(ctx, quarantine.Store(), home.Store()); err != nil {
			return nil, nil, fmt.Errorf("cannot store the releases of %s: %w", l.location, err)
		}
	}
	return ctx, warnings, copyRevocations(ctx, quarantine, home)
}

func copyRevocations(ctx context.Context, from, to *distro.Home) error {
	seen, err := revoked.Load(from.Root())
	if err != nil {
		return err
	}
	return revoked.Remember(to.Store().Waiting(ctx), to.Root(), seen)
}

// place finds the release of each entry in the bundle, and its repository here.
func (c *cargo) place(home *distro.Home, all entries) (warnings []string, err error) {
	var lacking []string
	for _, e := range all {
		releases := slices.DeleteFunc(slices.Clone(c.file.Releases), func(r bundlefile.Release) bool {
			return r.Source != withoutRef(e.asked) || r.Commit.String() != e.pin.Commit || r.Path != e.pin.Path
		})
		listing := findListing(c.file.Listings, e.src.Registry, e.src.Name)
		if len(releases) == 0 || e.src.Name != "" && listing == nil {
			lacking = append(lacking, fmt.Sprintf("%s: commit %.12s of %s", e.name, e.pin.Commit, withoutRef(e.asked)))
			continue
		}
		location := e.src.Location
		if listing != nil {
			src, err := home.ListedSource(listing.Source, listing.Path)
			if err != nil {
				return nil, c.damaged(err)
			}
			location = src.Location
			warning, err := c.addListing(home, e, *listing)
			if err != nil {
				return nil, err
			}
			if warning != "" && !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
		for _, r := range releases { // each with the tag of one entry
			c.addRelease(location, r)
		}
	}
	if lacking != nil {
		return nil, problem.Refused("the bundle %s lacks what the lock names", c.name).Detail(lacking...).
			Hint("it was made from another lock; make a new one with: hermes-distro bundle")
	}
	return warnings, nil
}

// addListing gives a listing the address that this machine has for its registry,
// which is where later updates ask. Failing that it keeps the bundle's, and warns.
func (c *cargo) addListing(home *distro.Home, e *entry, l bundlefile.Listing) (warning string, err error) {
	url, err := e.sources.registryURL(l.Registry)
	if err != nil {
		return "", err
	}
	if url == "" {
		src, err := home.ListedSource(l.URL, "")
		if err != nil {
			return "", c.damaged(err)
		}
		url = src.Location
		warning = fmt.Sprintf("registry %s is neither in the team file nor on this machine's list, so the bundle's word is taken that it is at %s", l.Registry, url)
	}
	l.URL = url
	c.listings = append(c.listings, l)
	return warning, nil
}

func (c *cargo) addRelease(location string, r bundlefile.Release) {
	i := slices.IndexFunc(c.loads, func(l load) bool { return l.location == location && l.pack == r.Pack })
	if i < 0 {
		i, c.loads = len(c.loads), append(c.loads, load{location: location, pack: r.Pack})
	}
	if c.refs[location] == nil {
		c.refs[location] = &gitstore.Refs{}
	}
	for _, piece := range piecesOf(r) {
		if !slices.Contains(c.loads[i].pieces, piece) {
			c.loads[i].pieces = append(c.loads[i].pieces, piece)
		}
		if refs := c.refs[location]; piece.Name != "" && !refs.Tag(piece.Name).Exists() {
			refs.Tags = append(refs.Tags, piece.Ref)
		}
	}
}

func piecesOf(r bundlefile.Release) []gitstore.Piece {
	pieces := []gitstore.Piece{{Ref: gitstore.At(r.Commit), Dir: r.Path}}
	for _, name := range slices.Sorted(maps.Keys(r.Tags)) {
		pieces = append(pieces, gitstore.Piece{Ref: gitstore.Ref{Name: name, ID: r.Tags[name], Commit: r.Commit}, Dir: r.Path})
	}
	return pieces
}

func (c *cargo) unpack(ctx context.Context, into *gitstore.Store) error {
	for _, l := range c.loads {
		pack, err := c.file.Pack(l.pack)
		if err != nil {
			return c.damaged(err)
		}
		err = into.Repo(l.location, nil).Unpack(ctx, pack, l.pieces)
		pack.Close()
		if errors.Is(err, gitstore.ErrDamaged) {
			return c.damaged(err)
		} else if err != nil {
			return fmt.Errorf("cannot unpack %s: %w", c.name, err)
		}
	}
	return nil
}

func (c *cargo) damaged(cause error) error {
	return problem.Refused("the bundle %s does not hold what it lists: %s", c.name, cause.Error()).Hint(bundlefile.CopyAgain)
}

// copy moves the pieces from one store to another, and nothing else that their pack held.
func (l load) copy(ctx context.Context, from, to *gitstore.Store) error {
	r, w := io.Pipe()
	packed := make(chan struct{})
	go func() {
		defer close(packed)
		w.CloseWithError(from.Repo(l.location, nil).Pack(ctx, w, l.pieces))
	}()
	err := to.Repo(l.location, nil).Unpack(ctx, r, l.pieces)
	r.Close()
	<-packed
	return err
}
