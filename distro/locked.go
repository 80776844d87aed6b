package distro

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Locked returns the very release that an earlier [Home.Resolve] of src chose,
// perhaps on another machine, and which goes on to follow the ref that it
// followed there. Of locked, which need not say where a registry or its
// distribution lies, Path, Ref, Follows, Version, Tag, Branch, Commit and Signer
// count, and with TrustLock also Trusted.
//
// The safeguards of Resolve apply as to an explicit ref. Whatever opts accept,
// a tag is refused that has another commit or signer than the locked one, and so is
// a locked release whose fields contradict each other, src or the commit. If
// the release is installed already, Locked uses no network, unless
// opts demand a signature that has to be read.
func (h *Home) Locked(ctx context.Context, src Source, locked Origin, opts ResolveOptions) (*Release, error) {
	var installed Origin
	if opts.Installed != nil {
		installed = *opts.Installed
	}
	// A rolled-back directory is pinned to a commit that only this machine has, so no source names it.
	if err := locked.checkLocked(src); err != nil && (!installed.Snapshot || src.Ref != "" || !installed.holds(locked)) {
		return nil, err
	}
	if err := h.refuseRemembered(ctx, src, locked, opts); err != nil {
		return nil, err
	}
	asked := src
	unproven := opts.Trust.AllowedSigners != "" || opts.Trust.RequireSigned && installed.Signer == ""
	if installed.comesFrom(src, locked.RegistryURL) && installed.holds(locked) && !unproven {
		if opts.TrustLock {
			installed.Trusted = locked.Trusted
		}
		return &Release{home: h, Origin: installed}, nil
	}
	if locked.Signer != "" {
		installed.Signer = "" // so that the tag is read, also for the installed commit
		opts.Trust.RequireSigned = true
	}
	opts.Installed, opts.ExplicitRef = &installed, true
	if src.Name == "" {
		src.Dir, src.page = cmp.Or(locked.Path, "."), ""
	}
	opts.fromLock = true
	r, err := h.newResolver(ctx, src, opts)
	if err != nil {
		return nil, err
	}
	if err := r.refuseLocked(locked); err != nil {
		return nil, err
	}
	if src.Ref, err = r.lockedRef(ctx, locked); err != nil {
		return nil, err
	}
	if err := r.checkRefs(ctx, locked); err != nil {
		return nil, err
	}
	release, err := r.resolveLocked(ctx, src, locked)
	if errors.Is(err, fs.ErrNotExist) && locked.Path != asked.folder() {
		return nil, contradicts("commit %.12s has nothing at its path %q", locked.Commit, cmp.Or(locked.Path, "."))
	} else if err != nil {
		return nil, err
	}
	if release.Commit != locked.Commit {
		return nil, problem.Refused("%s no longer gives the locked commit %.12s", r.label(), locked.Commit).
			Hint("ask the author why; to lock what it offers now, give --upgrade NAME")
	}
	if err := cmp.Or(r.checkFolder(ctx, asked, locked), r.checkRelease(ctx, release.Origin, locked)); err != nil {
		return nil, err
	}

	switch {
	case locked.Signer != "" && release.Signer != locked.Signer:
		return nil, problem.Refused("%s, but was locked as signed by %s", describe(release.Origin), locked.Signer).
			Hint("ask the author why; to lock the new signer, give --upgrade NAME and --accept-signer")
	case locked.Follows == FollowsBranch && locked.Signer == "" && (installed.Trusted == "" || opts.TrustLock && locked.Trusted == ""):
		// It was resolved as a commit, but a tagged tip is no promise that the next will be.
		release.Signature, release.Signer, release.Trusted = "", "", ""
	}
	release.Ref, release.Follows, release.Version, release.Tag, release.Branch = locked.Ref, locked.Follows, locked.Version, locked.Tag, locked.Branch
	release.Tagged = release.Tagged || locked.Tagged
	release.Newer, release.Warnings = "", append(r.warningLines(), release.Warnings...)
	return release, nil
}

// resolveLocked resolves src, and under TrustLock accepts what the lock records.
// Whatever has changed since the lock was written is judged without it.
func (r *resolver) resolveLocked(ctx context.Context, src Source, locked Origin) (*Release, error) {
	opts, listed := r.opts, r.listedSigners()
	if !opts.TrustLock {
		return r.home.Resolve(ctx, src, opts)
	}
	opts.AcceptMovedTag = true // lockedRef has compared the tag with the lock
	if listed == "" || listed == locked.Trusted || slices.Contains(r.listing.Signers, locked.Signer) {
		accepting := opts
		accepting.Trust.AcceptSigner = true
		release, err := r.home.Resolve(ctx, src, accepting)
		if err != nil {
			return nil, err
		}
		if release.Signer == locked.Signer || locked.Follows == FollowsBranch {
			release.Trusted = locked.Trusted // not a key that the registry has added since
			return release, nil
		}
	}
	return r.home.Resolve(ctx, src, opts)
}

// lockedRef returns the ref that resolves to a locked commit: its tag if there
// still is one, since that carries the signature and the notes.
func (r *resolver) lockedRef(ctx context.Context, locked Origin) (string, error) {
	if err := r.connect(ctx); err != nil || locked.Tag == "" {
		return locked.Commit, err
	}
	switch tag := r.refs.Tag(locked.Tag); {
	case !tag.Exists():
		r.warn("tag-gone", "tag %s is gone from %s; its locked commit is used", locked.Tag, r.label())
		return locked.Commit, nil
	case tag.Commit.String() != locked.Commit:
		return "", problem.Refused("tag %s has moved: it is locked at commit %.12s, and now names %.12s", tag.Name, locked.Commit, tag.Commit.String()).
			Hint("ask the author why; to lock the new commit, give --upgrade NAME and --accept-moved-tag")
	}
	return "refs/tags/" + locked.Tag, nil
}

// comesFrom reports whether o is of src, and of the registry at url if one is given.
func (o Origin) comesFrom(src Source, url string) bool {
	if src.Name == "" {
		return o.Entry == "" && o.Source == src.Location
	}
	return o.Entry == src.Name && o.Registry == src.Registry && (url == "" || o.RegistryURL == url)
}

func (o Origin) holds(locked Origin) bool {
	return o.Commit == locked.Commit && o.Path == locked.Path && o.Ref == locked.Ref && o.Follows == locked.Follows &&
		o.Version == locked.Version && o.Tag == locked.Tag && o.Branch == locked.Branch && (locked.Name == "" || o.Name == locked.Name) &&
		(locked.Signer == "" || o.Signer == locked.Signer)
}
