package distro

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

var commitForm = lazy.Regexp(`^[0-9a-fA-F]{7,40}$`)

// fromGit works out what kind of ref the source has, and resolves it.
func (r *resolver) fromGit(ctx context.Context) (*Release, error) {
	ref := r.ref()
	switch {
	case r.continues(FollowsPinned) && (r.listing == nil || r.installed.Tag != ""): // a registry has only tags
		return r.keepPinned(ctx)
	case ref == "":
		return r.latest(ctx)
	case ref == "HEAD" && r.listing == nil:
		return r.defaultBranch(ctx)
	}

	// A ref keeps the meaning that it had, whatever has been pushed since.
	prefix, version := parseTag(ref)
	isVersion := version != nil && prefix == ""
	if !r.continues(FollowsRange) {
		branch := r.refs.Branch(strings.TrimPrefix(ref, "refs/heads/"))
		if !r.continues(FollowsBranch) {
			tag := r.refs.Tag(strings.TrimPrefix(ref, "refs/tags/"))
			if isVersion {
				var err error
				if tag, err = r.tagOf(ctx, version, tag); err != nil {
					return nil, err
				}
			}
			if tag.Exists() {
				return r.atTag(ctx, tag)
			}
		}
		if branch.Exists() {
			return r.atBranch(ctx, branch)
		}
		if isVersion && !r.continues(FollowsBranch) {
			return r.atLooseTag(ctx, version)
		}
		if r.continues(FollowsBranch) {
			return nil, r.unknownRef()
		}
	}
	if commitForm().MatchString(ref) { // before ranges, or 1234567 would be one
		return r.atCommit(ctx, strings.ToLower(ref))
	}
	if wanted, err := semver.NewConstraint(ref); err == nil {
		return r.inRange(ctx, wanted)
	}
	return nil, r.unknownRef()
}

// tagOf returns the tag of a version. The tag of that very name, if there is
// one, gives way only to a sub-folder's own.
func (r *resolver) tagOf(ctx context.Context, version *semver.Version, exact gitstore.Ref) (gitstore.Ref, error) {
	matches := func(tag gitstore.Ref) bool {
		_, v := parseTag(tag.Name)
		return v != nil && v.Equal(version)
	}
	for _, tag := range r.refs.Tags {
		if prefix, _ := parseTag(tag.Name); prefix != "" && matches(tag) {
			if err := r.locate(ctx); err != nil {
				return exact, err
			}
			break
		}
	}
	for _, c := range r.candidates() {
		if prefix, _ := parseTag(c.Name); !c.loose && matches(c.Ref) && (prefix != "" || !exact.Exists()) {
			return c.Ref, nil
		}
	}
	return exact, nil
}

// atLooseTag resolves a version that no tag spells in a standard way.
func (r *resolver) atLooseTag(ctx context.Context, version *semver.Version) (*Release, error) {
	candidates, err := r.offered(ctx, func(c candidate) bool { return c.version.Equal(version) })
	if err != nil {
		return nil, err
	}
	release, cause, err := r.choose(ctx, FollowsPinned, candidates)
	if release == nil {
		return nil, cmp.Or(err, cause, r.unknownRef())
	}
	release.Newer = r.newer(release.Origin, anyVersion)
	return release, nil
}

// keepPinned keeps a pinned profile where it is. A moved tag is resolved anew, for
// refuseUnsafe to refuse.
func (r *resolver) keepPinned(ctx context.Context) (*Release, error) {
	if name := r.installed.Tag; name != "" && !commitForm().MatchString(r.installed.Ref) {
		if tag := r.refs.Tag(name); !tag.Exists() {
			r.warn("tag-gone", "tag %s is gone from %s", name, r.label())
		} else if !r.isInstalled(tag.Commit) || r.disputed[name] != nil {
			return r.atTag(ctx, tag)
		}
	}
	return &Release{home: r.home, Origin: r.installed, Newer: r.newer(r.installed, anyVersion)}, nil
}

func (r *resolver) atTag(ctx context.Context, tag gitstore.Ref) (*Release, error) {
	if err := r.disputed[tag.Name]; err != nil {
		return nil, cmp.Or(r.refuseRevoked(r.revocation(tag.Commit.String())), err)
	}
	found, err := r.readRef(ctx, tag, "tag "+tag.Name)
	if err != nil {
		return nil, err
	}
	c, ok := r.candidate(tag)
	if !ok || c.shared && !found.agrees(c) {
		c = candidate{Ref: tag} // says nothing about this distribution's version
	}
	release, err := r.tagged(FollowsPinned, c, found)
	if err == nil {
		release.Newer = r.newer(release.Origin, anyVersion)
	}
	return release, err
}

func (r *resolver) atBranch(ctx context.Context, branch gitstore.Ref) (*Release, error) {
	found, err := r.readRef(ctx, branch, "branch "+branch.Name)
	if err != nil {
		return nil, err
	}
	release := r.release(FollowsBranch, found)
	release.Branch = branch.Name
	return release, nil
}

func (r *resolver) defaultBranch(ctx context.Context) (*Release, error) {
	if r.refs.Default.Exists() {
		return r.atBranch(ctx, r.refs.Default)
	}
	if len(r.refs.Branches)+len(r.refs.Tags) == 0 {
		return nil, problem.New("%s is an empty repository", r.src.Location).Hint("the author has yet to push to it")
	}
	return nil, r.withChoices(problem.New("%s has no version tag and no default branch", r.src.Location))
}

func (r *resolver) atCommit(ctx context.Context, hex string) (*Release, error) {
	if r.listing != nil {
		return r.atListedCommit(ctx, hex)
	}
	if strings.HasPrefix(r.installed.Commit, hex) {
		hex = r.installed.Commit
	}
	r.home.log.Info("fetching", "source", r.src.Location)
	id, err := r.repo.FetchCommit(ctx, hex)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, r.unknownRef()
	} else if err != nil {
		return nil, err
	}
	found, err := r.readRef(ctx, gitstore.At(id), "commit "+id.String()[:12])
	if err != nil {
		return nil, err
	}
	release := r.release(FollowsPinned, found)
	release.Newer = r.newer(release.Origin, anyVersion)
	return release, nil
}

func (r *resolver) unknownRef() error {
	if r.listing != nil {
		return r.withChoices(problem.New("%s has no release %q", r.label(), r.src.Ref))
	}
	return r.withChoices(problem.New("%s has no tag, branch or commit %q", r.src.Location, r.src.Ref))
}

// withChoices adds to err what the user could have asked for.
func (r *resolver) withChoices(err *problem.Error) error {
	tags := refsOf(r.candidates())
	if len(tags) == 0 {
		tags = r.refs.Tags
	}
	list := func(kind string, refs []gitstore.Ref) {
		var names []string
		for _, ref := range refs {
			if r.revocation(ref.Commit.String()) != nil {
				ref.Name += " (revoked)"
			} else if r.yanked[ref.Name] {
				ref.Name += " (yanked)"
			}
			names = append(names, ref.Name)
		}
		if len(names) > 0 {
			err = err.Detail(kind + ": " + strings.Join(firstFew(names, 10), ", "))
		}
	}
	list("tags", tags)
	list("branches", r.refs.Branches)
	if r.listing != nil {
		return err.FlagHint("give --ref a version or a range such as ^1.2; for a branch, install from %s", r.src.Location)
	}
	return err.FlagHint("give --ref a tag, a branch, a range such as ^1.2, a commit, or %s", latest)
}
