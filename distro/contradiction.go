package distro

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
)

// contradicts refuses a lock that no choice of a release can have given.
func contradicts(format string, args ...any) error {
	return problem.Refused("%w: %s", problem.ErrContradiction, fmt.Sprintf(format, args...))
}

// checkLocked compares the fields of a lock with each other and with its source.
// It reads nothing, and so also judges a release that is installed already.
func (o Origin) checkLocked(src Source) error {
	asked := strings.TrimSpace(src.Ref)
	switch {
	case src.Name == "" && o.Registry != "", src.Registry != "" && o.Registry != "" && !strings.EqualFold(src.Registry, o.Registry):
		return contradicts("its registry is %s, but its source is %s", o.Registry, src)
	case o.Follows == FollowsDirectory && (!isLocal(src.Location) || o.Ref+o.Tag+o.Branch != ""):
		return contradicts("it follows a directory, but %s is a repository", src)
	case (o.Follows == FollowsTags || o.Follows == FollowsRange) && !namesVersion(o.Tag, o.Name, o.Version):
		return contradicts("it calls commit %.12s version %s, but its tag is %s", o.Commit, o.Version, cmp.Or(o.Tag, "missing"))
	case o.Branch != "" && o.Follows != FollowsBranch && o.Ref != o.Commit: // a rollback pins a branch's commit
		return contradicts("it has branch %s, but does not follow one", o.Branch)
	case src.isPage():
		return nil
	case cmp.Or(o.Ref, latest) != cmp.Or(asked, latest):
		return contradicts("its ref is %s, but its source asks for %s", cmp.Or(o.Ref, latest), cmp.Or(asked, latest))
	case !o.fitsRef(src):
		return contradicts("the ref %s cannot give %s (follows: %s)", cmp.Or(o.Ref, latest), o.place(), o.Follows)
	}
	return nil
}

// isPage reports whether the address may hold the ref and the folder itself.
func (s Source) isPage() bool {
	return s.page != "" || isHTTP(s.Location) && doubtfulPage().MatchString(s.Location)
}

func namesVersion(tag, name, version string) bool {
	_, strict := parseTag(tag)
	return spelling.Same(cmp.Or(strict, spelling.Read(tag, name).Version), version)
}

// fitsRef reports whether o's ref can be followed as o says, and lead to o.
func (o Origin) fitsRef(src Source) bool {
	version := spelling.Version(o.Version)
	switch o.Follows {
	case FollowsTags:
		return o.Ref == "" && version != nil && version.Prerelease() == ""
	case FollowsRange:
		wanted, err := semver.NewConstraint(o.Ref)
		return err == nil && version != nil && wanted.Check(version)
	case FollowsBranch:
		named := o.Ref == "" || o.Ref == "HEAD" || o.Branch == strings.TrimPrefix(o.Ref, "refs/heads/")
		return named && src.Name == "" && !strings.ContainsAny(o.Branch, "^~* ") && o.Branch != ""
	case FollowsPinned:
		prefix, exact := parseTag(o.Ref)
		return commitForm().MatchString(o.Ref) && strings.HasPrefix(o.Commit, strings.ToLower(o.Ref)) ||
			o.Tag != "" && o.Tag == strings.TrimPrefix(o.Ref, "refs/tags/") ||
			exact != nil && prefix == "" && namesVersion(o.Tag, o.Name, exact.String())
	}
	return true
}

func (o Origin) place() string {
	switch {
	case o.Tag != "":
		return "tag " + o.Tag
	case o.Branch != "":
		return "branch " + o.Branch
	}
	return fmt.Sprintf("commit %.12s", o.Commit)
}

// checkRefs compares a lock with the refs of the remote. A tag or branch may have
// been deleted since, but then nothing else may stand in its place.
func (r *resolver) checkRefs(ctx context.Context, locked Origin) error {
	if tag := r.refs.Tag(locked.Ref); locked.Follows == FollowsBranch && !r.refs.Branch(locked.Branch).Exists() && tag.Exists() {
		if err := r.checkBranchBecameTag(ctx, locked, tag); err != nil {
			return err
		}
	}
	if locked.Follows == FollowsBranch && locked.Ref == "" && r.refs.Default.Exists() && locked.Branch != r.refs.Default.Name {
		r.warn("branch-not-default", "it is locked from branch %s, and the default branch is %s", locked.Branch, r.refs.Default.Name)
	}
	if locked.Tag == "" || r.refs.Tag(locked.Tag).Exists() {
		return nil
	}
	for _, tag := range r.refs.Tags {
		version := VersionOf(tag, locked.Path, locked.Name)
		if spelling.Same(version, locked.Version) && tag.Commit.String() != locked.Commit {
			return contradicts("it calls commit %.12s version %s, but that is tag %s, at %.12s", locked.Commit, locked.Version, tag.Name, tag.Commit.String())
		}
	}
	return nil
}

// checkBranchBecameTag passes a release branch that has given way to a tag of its
// name, if the locked commit led up to that release.
func (r *resolver) checkBranchBecameTag(ctx context.Context, locked Origin, tag gitstore.Ref) error {
	if tag.Commit.String() == locked.Commit {
		return nil
	}
	if namesVersion(tag.Name, locked.Name, locked.Version) {
		history, err := r.repo.History(ctx, tag)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(history, func(c gitstore.Commit) bool { return c.ID.String() == locked.Commit }) {
			r.warn("branch-gone", "branch %s has become a later tag; its locked commit is used", locked.Branch)
			return nil
		}
	}
	return contradicts("it follows branch %s, but that is a tag of %s", locked.Branch, r.label())
}

// checkFolder refuses a locked folder that is not the one asked for, unless the
// commit has nothing there: then the distribution was looked for, or has moved.
func (r *resolver) checkFolder(ctx context.Context, asked Source, locked Origin) error {
	asked, err := asked.normal()
	if err != nil || asked.Name != "" || asked.isPage() || asked.folder() == locked.Path {
		return err
	}
	id, err := r.repo.FetchCommit(ctx, locked.Commit)
	if err != nil {
		return err
	}
	commit, err := r.repo.Commit(id)
	if err != nil {
		return err
	}
	if r.opts.Library {
		_, err = r.repo.Folder(commit.Tree, asked.folder())
	} else {
		_, err = payload.ReadManifest(r.repo, commit.Tree, asked.folder())
	}
	if err == nil {
		return contradicts("its path is %q, but its source asks for %q", cmp.Or(locked.Path, "."), cmp.Or(asked.Dir, "."))
	}
	return payload.ReadFailure(err)
}

// checkRelease compares a lock's folder, name and version with those of its commit.
func (r *resolver) checkRelease(ctx context.Context, release, locked Origin) error {
	if release.Path != locked.Path {
		return contradicts("its path is %q, but %s has it in %q", cmp.Or(locked.Path, "."), r.label(), cmp.Or(release.Path, "."))
	}
	named := func(name string) bool { return locked.Name == "" || name == locked.Name }
	versioned := func(version string) bool {
		return version == locked.Version || spelling.Same(spelling.Version(version), locked.Version)
	}
	if named(release.Name) && versioned(release.Version) {
		return nil
	}
	// An installed commit was described from its receipt, which may be of another tag.
	id, err := blob.ParseID(locked.Commit)
	if err != nil {
		return err
	}
	r.installed, r.dir = Origin{}, locked.Path
	found, err := r.readRef(ctx, gitstore.At(id), locked.place())
	tags := slices.DeleteFunc(slices.Clone(r.refs.Tags), func(tag gitstore.Ref) bool { return tag.Commit != id })
	statesLocked := func(tag gitstore.Ref) bool { return namesVersion(tag.Name, locked.Name, locked.Version) }
	isRelease := func(tag gitstore.Ref) bool { return VersionOf(tag, locked.Path, locked.Name) != nil }
	onlyGoneTagStated := release.Tag == "" && namesVersion(locked.Tag, locked.Name, locked.Version)
	switch {
	case err != nil:
		return err
	case !named(found.name):
		return contradicts("its name is %s, but commit %.12s is of %s", locked.Name, locked.Commit, cmp.Or(found.name, "shared files"))
	case versioned(release.Version):
		return nil
	case release.Tag != "" && namesVersion(release.Tag, found.name, release.Version):
		return contradicts("its version is %s, but its tag is %s", locked.Version, release.Tag)
	case versioned(found.version):
		return nil
	case slices.ContainsFunc(tags, statesLocked):
		return nil // an entry keeps its tag's version when it gets another ref to the same commit
	case onlyGoneTagStated && r.opts.Library:
		return nil // a library states no version
	case onlyGoneTagStated && !slices.ContainsFunc(tags, isRelease):
		r.warn("tag-version", "only the lock says that commit %.12s is version %s; its manifest says %s", locked.Commit, locked.Version, found.version)
		return nil
	}
	return contradicts("it calls commit %.12s version %s, which neither a tag nor a manifest does", locked.Commit, locked.Version)
}
