package publish

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/source"
)

// findOut sets r.out if the remote has the manifest's version, and that is to be
// left as it is: always under IfNew, and otherwise if it installs the same files.
func (p *Plan) findOut(ctx context.Context, c *checked) error {
	r := p.releaser
	if err := p.findDestination(ctx); err != nil {
		return err
	}
	tags, err := r.fetchVersions(ctx, c)
	version := source.StrictVersion(c.Manifest.Version)
	if err != nil || version == nil {
		return err
	}
	i := slices.IndexFunc(tags, hasVersion(version))
	if i < 0 {
		return nil
	}
	tag := tags[i]
	before, err := c.ReleaseAt(ctx, tag.Commit.String())
	if err != nil {
		return err
	}
	if before.Payload == nil || !maps.Equal(before.Written.Files, c.Written.Files) {
		if !r.opts.IfNew {
			return nil
		}
		p.warn("the files have changed since %s; to publish them, raise the version in %s", tag.Name, hermes.ManifestFile)
	}
	r.Version = version.String()
	r.leaveAs(tag.Ref)
	if r.killed != nil && r.killed.Version == r.Version {
		return r.settle(ctx)
	}
	return nil
}

// fetchVersions returns the remote's tags of the distribution, once their commits
// are here to compare with.
func (r *releaser) fetchVersions(ctx context.Context, c *checked) ([]versionTag, error) {
	onlyLocal := func(t versionTag) bool { return r.remote.Tag(t.Name) != t.Ref }
	tags, err := r.versionTags(ctx, c.Objects)
	if err != nil {
		return nil, err
	}
	refs := convert(slices.DeleteFunc(tags, onlyLocal), func(t versionTag) gitstore.Ref { return t.Ref })
	if err := r.repo.Fetch(ctx, r.to, "tags", refs...); err != nil {
		return nil, err
	}
	tags, err = r.versionTags(ctx, c.Objects) // a loose tag can be judged only now
	return slices.DeleteFunc(tags, onlyLocal), err
}

// leaveAs takes a tag of the remote as the release.
func (r *releaser) leaveAs(tag gitstore.Ref) {
	r.tag, r.Tag, r.Commit = tag, tag.Name, tag.Commit.String()
	r.out, r.pushBranch, r.pushTag = true, false, false
}

// overtaken reports whether, under IfNew, another release has pushed the tag
// since the plan was made. That one is then the release.
func (r *releaser) overtaken(ctx context.Context) bool {
	if !r.opts.IfNew {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	refs, err := r.repo.RemoteRefs(ctx, r.to)
	if err != nil || !refs.Tag(r.Tag).Exists() { // the caller has the first failure to report
		return false
	}
	r.leaveAs(refs.Tag(r.Tag))
	return true
}

// findRemoteBranch names a branch of the remote that holds a detached HEAD, the
// default one if it does. A commit on none, such as a pull request's trial merge,
// is not released.
func (r *releaser) findRemoteBranch(ctx context.Context) error {
	for _, branches := range [][]gitstore.Ref{{r.remote.Default}, r.remote.Branches} {
		if err := r.repo.Fetch(ctx, r.to, "heads", branches...); err != nil {
			return err
		}
		for _, branch := range branches {
			holds, err := r.repo.Contains(ctx, branch.Commit, r.head)
			if err != nil || holds {
				r.to.Branch = branch.Name
				return err
			}
		}
	}
	return problem.New("no branch is checked out, and commit %.7s is on no branch of %s", r.head, r.to.Remote).
		Hint("publish it once it is merged or pushed")
}
