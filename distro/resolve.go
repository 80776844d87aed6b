package distro

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/revoked"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
)

// ResolveOptions adjust the choice of a release.
type ResolveOptions struct {
	// Installed turns on the rules of an update: a pin holds, and a lower
	// version, a moved tag or a fall from tags to a branch is refused. If it is
	// of another source or folder, only the signers that it trusts count.
	Installed *Origin
	// ExplicitRef says that the user gave the source's Ref just now, which
	// releases a pin and permits a lower version.
	ExplicitRef bool
	// AcceptMovedTag permits a tag that names another commit than it did.
	AcceptMovedTag bool
	// TrustLock has [Home.Locked] take the locked release as reviewed: its commit,
	// name and signers need no accepting. Resolve ignores it.
	TrustLock bool
	// NoMajor keeps an update within the installed major version, or before 1.0
	// the minor one.
	NoMajor bool
	// Library takes the source as a folder of shared files, which needs no
	// manifest.
	Library bool
	// Trust says whose signature the release needs.
	Trust Trust
	// CompareBranch has an update, like an install, warn if the default branch
	// declares a higher version than the newest tag. That may take a fetch.
	CompareBranch bool
	// RefName is what warnings call the place where the user gives a ref. The
	// default is "--ref".
	RefName string
	// Inspect gives a revoked release too, to be read. No plan installs it.
	Inspect bool
	// Registries, if set, resolve a name in place of the Home's.
	Registries Registries

	fromLock bool // a lock names the commit, and so has settled which distribution it is
}

// resolver holds the state of one choice.
type resolver struct {
	home      *Home
	src       Source
	opts      ResolveOptions
	installed Origin // zero for a first install
	repo      *gitstore.Repo
	refs      *gitstore.Refs

	// What a registry says, for a named source. The maps are by tag.
	listing  *Listing
	yanked   map[string]bool
	disputed map[string]error

	revoked revoked.Memory // those that bind the source
	carried bool           // the listing is a bundle's

	// Where the distribution is and what it is called, once located.
	dir, name string
	located   bool

	warnings []problem.Finding
	skipped  map[string]bool // the tags that were read and found unusable
}

// Resolve chooses the release that src asks for. Where that is the installed
// commit, it lists the refs of the remote, and of its registry, and does nothing
// more. A revoked release is refused, and an update leaves one for the highest
// good release that its ref allows, even a lower one.
func (h *Home) Resolve(ctx context.Context, src Source, opts ResolveOptions) (*Release, error) {
	r, err := h.newResolver(ctx, src, opts)
	if err != nil {
		return nil, err
	}
	var release *Release
	if r.wantsDirectory() {
		release, err = r.fromDirectory(ctx)
	} else if err = r.connect(ctx); err == nil {
		release, err = r.fromGit(ctx)
	}
	if err == nil {
		release, err = r.keepMajor(release)
	}
	if err != nil {
		return nil, err
	}
	if err := r.refuseRevoked(r.revocationOf(release.Origin)); err != nil {
		return nil, err
	}
	if err := r.refuseUnsafe(release.Origin); err != nil {
		return nil, err
	}
	r.noteStanding(release)
	r.noteListing(&release.Origin)
	r.nameTagsBeyond(release)
	if err := r.verify(ctx, &release.Origin); err != nil {
		return nil, err
	}
	if err := r.verifyName(ctx, release.Origin); err != nil {
		return nil, err
	}
	release.Tagged = release.Tagged || r.installed.Tagged
	if r.updating() && r.refs != nil {
		release.resolver = r
	}
	release.Warnings = r.warningLines()
	h.log.Debug("resolved", "source", r.src.String(), "version", release.Version, "commit", release.Commit)
	return release, nil
}

func (h *Home) newResolver(ctx context.Context, src Source, opts ResolveOptions) (*resolver, error) {
	src, err := src.normal()
	if err != nil {
		return nil, err
	}
	r := &resolver{home: h, src: src, opts: opts, skipped: map[string]bool{}}
	if src.Name != "" {
		if err := r.lookUp(ctx); err != nil {
			return nil, err
		}
	}
	if err := r.loadRevocations(ctx); err != nil {
		return nil, err
	}
	r.repo = h.Repo(r.src)
	r.start()
	return r, nil
}

// start sets what is known of the distribution before anything is read.
func (r *resolver) start() {
	r.dir, r.name, r.installed = r.src.folder(), r.src.Name, Origin{}
	r.located = r.src.Dir != "" || r.opts.Library
	switch o := r.opts.Installed; {
	case o == nil:
	case r.listing != nil && o.RegistryURL == r.listing.URL && o.Entry == r.src.Name:
		r.installed = *o // wherever the entry points now
	case o.Source == r.src.Location && (r.src.Dir == "" || r.dir == o.Path):
		r.installed, r.dir, r.name, r.located = *o, o.Path, o.Name, true
	}
}

func (r *resolver) connect(ctx context.Context) (err error) {
	if isLocal(r.src.Location) && !gitstore.IsRepository(r.src.Location) && !gitstore.IsOffline(ctx) {
		if !isDir(r.src.Location) {
			return noDirectory(r.src.Location)
		}
		return problem.New("%s is not a git repository, so it has no tags or branches", r.src.Location).
			FlagHint("leave out the ref to take its files as they stand, or name the top of its repository and give the folder with --path")
	}
	r.home.log.Info("listing the versions of", "source", r.src.Location)
	if r.refs, err = r.repo.Refs(ctx); err != nil && !r.connectAsPage(ctx, err) {
		return err
	}
	if r.listing != nil {
		return r.useListedTags()
	}
	if r.src.page != "" {
		if r.src, err = r.src.splitPage(r.refs).normal(); err != nil {
			return err
		}
		r.start()
	}
	return nil
}

// connectAsPage reports whether a location that git could not list is the page
// of a repository that it can, and goes over to that one.
func (r *resolver) connectAsPage(ctx context.Context, err error) bool {
	location := r.src.Location
	if _, failed := errors.AsType[*gitcmd.Failure](err); !failed || r.updating() || r.listing != nil || !isHTTP(location) || !doubtfulPage().MatchString(location) {
		return false
	}
	src, err := r.src.readPage(doubtfulPage(), nil)
	if err != nil {
		return false
	}
	repo := r.home.Repo(src)
	refs, err := repo.Refs(ctx)
	if err != nil {
		return false // the address as it was typed is the one to report
	}
	r.src, r.repo, r.refs = src, repo, refs
	r.start()
	return true
}

func (r *resolver) fetch(ctx context.Context, refs ...gitstore.Ref) error {
	refs = r.repo.Part(r.dir).Missing(r.undisputed(refs)...)
	if len(refs) > 0 {
		r.home.log.Info("fetching", "source", r.src.Location)
	}
	return r.repo.Part(r.dir).Fetch(ctx, refs...)
}

func (r *resolver) warn(rule, format string, args ...any) {
	r.warnings = append(r.warnings, problem.Finding{Rule: rule, Message: fmt.Sprintf(format, args...)})
}

// warnOfRef is warn where giving a ref helps. The effect completes "--ref ...".
func (r *resolver) warnOfRef(rule, effect, format string, args ...any) {
	hint := cmp.Or(r.opts.RefName, "--ref") + " " + effect
	r.warnings = append(r.warnings, problem.Finding{Rule: rule, Message: fmt.Sprintf(format, args...), Hint: hint})
}

// warningLines words the warnings, each once, and leads with the skipped tags.
func (r *resolver) warningLines() []string {
	var skipped, others []string
	for _, w := range r.warnings {
		line := w.Message
		if w.Hint != "" {
			line += "; " + w.Hint
		}
		if w.Rule == tagSkipped {
			skipped = append(skipped, line)
		} else if !slices.Contains(others, line) {
			others = append(others, line)
		}
	}
	return append(firstFew(skipped, 5), others...)
}

// ref returns the ref as an Origin records it.
func (r *resolver) ref() string {
	if r.src.Ref == latest {
		return ""
	}
	return r.src.Ref
}

func (r *resolver) updating() bool { return r.installed.Source != "" }

// continues reports whether this is a plain update of a profile that follows f.
func (r *resolver) continues(f Follows) bool {
	return r.installed.Follows == f && !r.opts.ExplicitRef && r.ref() == r.installed.Ref
}

func (r *resolver) release(follows Follows, found distribution) *Release {
	return &Release{home: r.home, Origin: Origin{
		Source: r.src.Location, Path: found.dir, Ref: r.ref(), Follows: follows,
		Name: found.name, Version: found.version, Commit: found.commit.String(),
	}}
}

// refuseUnsafe refuses a moved tag or a lower version, unless the user asked for it.
func (r *resolver) refuseUnsafe(next Origin) error {
	old := r.installed
	if !r.updating() || next.Commit == old.Commit && next.Version == old.Version {
		return nil
	}
	// Deleting v1.0.0 and tagging 1.0.0 elsewhere moves a version just as well.
	retagged := next.Tag != "" && next.Version == old.Version && !r.opts.ExplicitRef
	if old.Tag != "" && next.Commit != old.Commit && (next.Tag == old.Tag || retagged) {
		if !r.opts.AcceptMovedTag {
			return problem.Refused("tag %s has moved: it named commit %.12s before, and now names %.12s", next.Tag, old.Commit, next.Commit).
				Hint("ask the author why; to take the new commit, give --accept-moved-tag")
		}
		return nil
	}
	if spelling.IsLower(next.Version, old.Version) && !r.opts.ExplicitRef && !r.recalled() {
		return problem.Refused("%s now offers version %s, which is lower than the current %s", next.Source, next.Version, old.Version).
			FlagHint("to go down to it, give --ref %s", cmp.Or(next.Tag, next.Branch, next.Ref, latest))
	}
	if r.refs != nil && old.Tag != "" {
		if tag := r.refs.Tag(old.Tag); tag.Exists() && tag.Commit.String() != old.Commit {
			r.warn("tag-moved", "tag %s has moved since it was taken", old.Tag)
		}
	}
	return nil
}
