package distro

import (
	"context"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/payload"
)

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
		revisions = append(revisions, release)
		if !gitstore.IsRepository(r.src.Location) {
			return revisions, nil
		}
	}
	if err := r.connect(ctx); err != nil {
		return nil, err
	}
	remote, err := r.repo.Refs(ctx) // a registry hides the default branch, which is what Hermes installs
	if err != nil {
		return nil, err
	}
	tips := slices.Concat([]gitstore.Ref{remote.Default, r.refs.Branch(r.src.Ref)}, r.undisputed(r.refs.Tags))
	h.log.Info("fetching the history of", "source", r.src.Location)
	history, err := r.repo.History(ctx, slices.DeleteFunc(tips, func(tip gitstore.Ref) bool { return !tip.Exists() })...)
	if err != nil {
		return nil, err
	}
	if err := r.locate(ctx); err != nil {
		return nil, err
	}
	committed, err := r.revisions(ctx, history, remote.Default.Name)
	return append(revisions, committed...), err
}

func (r *resolver) revisions(ctx context.Context, history []gitstore.Commit, branch string) ([]*Release, error) {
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
		if failure := payload.ReadFailure(err); failure != nil {
			return nil, failure
		} else if err != nil {
			continue // skip it: Hermes could not have installed this revision
		}
		folder, err := r.repo.Folder(commit.Tree, found.dir)
		if err != nil {
			return nil, err
		}
		folders[commit.ID] = folder

		release := r.release(FollowsBranch, found)
		release.Ref, release.Branch = "", branch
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
