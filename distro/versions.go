package distro

import (
	"context"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
)

// Versions is what a source offers.
type Versions struct {
	// A git URL without a password, or an absolute path.
	Source string `json:"source"`
	// The distribution's folder in the source; empty for the top.
	Path string `json:"path,omitempty"`
	// The registry that lists the versions, for a named source.
	Registry string `json:"registry,omitempty"`
	// The version tags, highest first.
	Tags []TagVersion `json:"tags"`
	// The version of the highest usable stable tag; empty if there is none.
	Latest string `json:"latest,omitempty"`
	// The default branch, if there is one.
	DefaultBranch *BranchVersion `json:"default_branch,omitempty"`
	// Single lines for the user.
	Warnings []string `json:"warnings,omitempty"`
}

// TagVersion is a tag that names a version.
type TagVersion struct {
	Version    string `json:"version"`
	Tag        string `json:"tag"`
	Commit     string `json:"commit"`
	Prerelease bool   `json:"prerelease,omitempty"`
	// Whether the registry has withdrawn it, so that no range chooses it.
	Yanked bool `json:"yanked,omitempty"`
	// Why the tag is passed over; empty if it can be installed.
	Unusable string `json:"unusable,omitempty"`
}

// BranchVersion is the tip of a branch.
type BranchVersion struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
	// The version in its manifest; empty if it has none that can be read.
	Version string `json:"version,omitempty"`
}

// Versions lists the version tags of a repository, whatever the source's Ref. It
// fetches each of them to tell whether it can be installed.
func (h *Home) Versions(ctx context.Context, src Source) (*Versions, error) {
	r, err := h.newResolver(ctx, src, ResolveOptions{})
	if err != nil {
		return nil, err
	}
	if err := r.connect(ctx); err != nil {
		return nil, err
	}
	if err := r.locate(ctx, refsOf(r.candidates())...); err != nil {
		return nil, err
	}
	candidates := r.candidates()
	if err := r.fetch(ctx, refsOf(candidates)...); err != nil {
		return nil, err
	}

	v := &Versions{Source: r.src.Location, Path: r.dir, Registry: r.src.Registry, Tags: []TagVersion{}}
	for _, c := range candidates {
		tag := TagVersion{Version: c.version.String(), Tag: c.Name, Commit: c.Commit.String(), Prerelease: !c.stable(), Yanked: r.yanked[c.Name]}
		_, flaw, err := r.examine(ctx, c)
		switch {
		case err != nil:
			return nil, err
		case flaw != nil:
			tag.Unusable = flaw.reason
		case v.Latest == "" && c.stable() && !tag.Yanked:
			v.Latest = tag.Version
			r.compareDefaultBranch(Origin{Version: tag.Version, Tag: tag.Tag})
		}
		v.Tags = append(v.Tags, tag)
	}
	if branch := r.refs.Default; branch.Exists() {
		tip, err := r.read(branch.Commit, "")
		if err != nil {
			r.warn("branch %s: %v", branch.Name, err)
		}
		v.DefaultBranch = &BranchVersion{Name: branch.Name, Commit: branch.Commit.String(), Version: tip.version}
	}
	v.Warnings = r.warnings
	return v, nil
}

// Revisions returns every state in which the distribution may have been
// installed, newest first: each commit of the default branch, the tags and a
// branch named by Ref that changes its folder or has a version tag, and before
// them a directory's files as they stand. It fetches the whole history, and
// does not apply hermes_requires to it.
//
// Those from git follow the default branch, so that an update from one moves to
// tags only when they have caught up.
func (h *Home) Revisions(ctx context.Context, src Source) ([]*Release, error) {
	r, err := h.newResolver(ctx, src, ResolveOptions{})
	if err != nil {
		return nil, err
	}
	var revisions []*Release
	if r.wantsDirectory() {
		release, err := r.fromDirectory(ctx)
		if err != nil {
			return nil, err
		}
		if revisions = append(revisions, release); !gitstore.IsRepository(r.src.Location) {
			return revisions, nil
		}
	}
	if err := r.connect(ctx); err != nil {
		return nil, err
	}
	tips := slices.Concat([]gitstore.Ref{r.refs.Default, r.refs.Branch(r.src.Ref)}, r.undisputed(r.refs.Tags))
	h.log.Info("fetching the history", "source", r.src.Location)
	history, err := r.repo.History(ctx, slices.DeleteFunc(tips, func(tip gitstore.Ref) bool { return !tip.Exists() })...)
	if err != nil {
		return nil, err
	}
	if err := r.locate(ctx); err != nil {
		return nil, err
	}
	committed, err := r.revisions(ctx, history)
	return append(revisions, committed...), err
}

func (r *resolver) revisions(ctx context.Context, history []gitstore.Commit) ([]*Release, error) {
	tags := map[blob.ID][]candidate{}
	for _, c := range r.candidates() {
		tags[c.Commit] = append(tags[c.Commit], c)
	}
	var revisions []*Release
	folders := map[blob.ID]blob.ID{} // by commit
	for _, commit := range slices.Backward(history) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		found, err := r.read(commit.ID, "")
		if err != nil {
			continue // nobody can have installed it
		}
		folder, err := r.repo.Folder(commit.Tree, found.dir)
		if err != nil {
			return nil, err
		}
		folders[commit.ID] = folder

		release := r.release(FollowsBranch, found)
		release.Ref, release.Branch = "", r.refs.Default.Name
		r.noteListing(&release.Origin)
		if own := filter(tags[commit.ID], func(c candidate) bool { return !c.shared || found.agrees(c) }); len(own) > 0 {
			release.Tag, release.Version = own[0].Name, own[0].version.String()
		} else if slices.ContainsFunc(commit.Parents, func(parent blob.ID) bool { return folders[parent] == folder }) {
			continue
		}
		revisions = append(revisions, release)
	}
	slices.Reverse(revisions)
	return revisions, nil
}
