package team

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/update/team/internal/bundlefile"
)

// BundleOptions adjust [Bundle].
type BundleOptions struct {
	// Output is the file to write. It may replace only another bundle.
	Output string
}

// Bundled describes a bundle that was written.
type Bundled struct {
	// File is its absolute path.
	File string `json:"file"`
	Size int64  `json:"size"`
	// SHA256 is of the whole file, as sha256sum prints it.
	SHA256   string           `json:"sha256"`
	Releases []BundledRelease `json:"releases"`
	// Directories names the entries that are read from a directory, and are not packed.
	Directories []string `json:"directories"`
	Warnings    []string `json:"-"`
}

// BundledRelease is the release of one entry.
type BundledRelease struct {
	// Profile is the profile's name, or the library's folder.
	Profile string        `json:"profile"`
	Release distro.Origin `json:"release"`
}

// Bundle packs the releases that the lock of a team file names, for a [Sync] with
// [Options.Bundle] on a machine that cannot reach their sources. It checks each as
// a frozen sync of an empty home would, and changes no profile. The file appears
// whole or not at all.
func Bundle(ctx context.Context, home *distro.Home, file string, opts BundleOptions) (*Bundled, error) {
	out, err := bundleDestination(home, opts.Output)
	if err != nil {
		return nil, err
	}
	frozen := Options{Frozen: true, TrustLock: true}
	team, err := readTeam(ctx, home, file, frozen)
	if err != nil {
		return nil, err
	}
	at, all, warnings := team.at, team.entries, team.warnings
	all = slices.DeleteFunc(all, func(e *entry) bool { return e.handMade })
	ctx = gitstore.Together(ctx)
	releases := make([]*distro.Release, len(all))
	err = all.each(ctx, home, at, frozen, func(i int, e planner) (err error) {
		if releases[i], err = e.verify(ctx); err != nil {
			return err
		}
		return e.installable(ctx, releases[i])
	})
	if err != nil {
		return nil, err
	}

	done := &Bundled{File: out, Releases: []BundledRelease{}, Directories: []string{}, Warnings: warnings}
	p := &packer{home: home}
	for i, e := range all {
		for _, warning := range releases[i].Warnings {
			done.Warnings = append(done.Warnings, e.name+": "+warning)
		}
		if !e.travels() {
			done.Directories = append(done.Directories, e.target)
			continue
		}
		if err := p.add(ctx, e, releases[i].Origin); err != nil {
			return nil, fmt.Errorf("%s: %w", e.name, err)
		}
		done.Releases = append(done.Releases, BundledRelease{e.target, releases[i].Origin})
	}
	if err := p.write(ctx, done); err != nil {
		return nil, problem.New("cannot write %s: %w", out, err)
	}
	return done, nil
}

func bundleDestination(home *distro.Home, typed string) (string, error) {
	if typed == "" {
		return "", problem.Usage("the bundle needs a file name").Hint("give one, as in: -o team.bundle")
	}
	out, _ := home.Locate(typed)
	if info, err := os.Stat(out); err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && !bundlefile.IsBundle(out)) {
		return "", problem.New("%s exists, and is not a bundle that hermes-distro made", out).Hint("give -o another file name")
	}
	return out, nil
}

// packer collects what goes into a bundle.
type packer struct {
	home   *distro.Home
	index  bundlefile.Index
	repos  []*gitstore.Repo // by pack
	pieces [][]gitstore.Piece
}

func (p *packer) add(ctx context.Context, e *entry, o distro.Origin) error {
	repo := p.home.Repo(distro.Source{Location: o.Source})
	commit, err := blob.ParseID(o.Commit)
	if err != nil {
		return err
	}
	refs, err := repo.Refs(ctx)
	if err != nil {
		return err
	}
	// A release without a tag of its own is as signed as any tag of its commit.
	untagged := !refs.Tag(o.Tag).Exists() && o.Signature != ""
	tags := slices.DeleteFunc(slices.Clone(refs.Tags), func(tag gitstore.Ref) bool {
		return tag.Commit != commit || tag.Name != o.Tag && !untagged
	})
	if err := repo.Part(o.Path).Fetch(ctx, tags...); err != nil {
		return err
	}
	if !slices.Contains(p.repos, repo) {
		p.repos, p.pieces = append(p.repos, repo), append(p.pieces, nil)
	}
	release := bundlefile.Release{Source: withoutRef(e.asked), Path: o.Path, Commit: commit, Tags: map[string]blob.ID{}, Pack: slices.Index(p.repos, repo)}
	for _, tag := range tags {
		release.Tags[tag.Name] = tag.ID
	}
	p.index.Releases = append(p.index.Releases, release)
	p.pieces[release.Pack] = append(p.pieces[release.Pack], piecesOf(release)...)

	if o.Entry == "" || findListing(p.index.Listings, o.Registry, o.Entry) != nil {
		return nil
	}
	listing, err := e.sources.registries.Find(ctx, o.Registry, o.RegistryURL, o.Entry)
	if err != nil {
		return err
	}
	stored, err := storedListing(o.Entry, listing)
	p.index.Listings = append(p.index.Listings, stored)
	return err
}

// write puts the bundle at done.File, and fills in its size and sum.
func (p *packer) write(ctx context.Context, done *Bundled) error {
	draft, err := txn.NewDraft(done.File, ".bundle-*")
	if err != nil {
		return err
	}
	defer draft.Discard()
	sum := sha256.New()
	err = bundlefile.Write(io.MultiWriter(draft, sum), p.index, len(p.repos), func(n int, w io.Writer) error {
		return p.repos[n].Pack(ctx, w, p.pieces[n])
	})
	if err != nil {
		return err
	}
	done.SHA256 = hex.EncodeToString(sum.Sum(nil))
	if done.Size, err = draft.Seek(0, io.SeekCurrent); err != nil {
		return err
	}
	return draft.Place(ctx)
}
