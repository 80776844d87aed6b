package worktree

import (
	"context"
	"os"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// Commit commits everything in the folder, through the author's hooks. It leaves
// the index alone, so that MoveBranch undoes it whole; SyncIndex completes it.
func (w *WorkTree) Commit(ctx context.Context, message string) error {
	in, scratch, err := w.withOwnIndex()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := in.stage(ctx); err != nil {
		return err
	}
	_, err = in.run(ctx, []byte(message), "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	return err
}

// SyncIndex makes the index agree with HEAD within the folder.
func (w *WorkTree) SyncIndex(ctx context.Context) error {
	_, err := w.run(ctx, nil, "reset", "--quiet", "--", w.pathspec())
	return err
}

// MoveBranch points a branch at a commit, or for the zero ID makes it unborn.
// It fails if the branch is not at from, unless that is zero. It touches neither
// files nor the index.
func (w *WorkTree) MoveBranch(ctx context.Context, branch string, from, to blob.ID) error {
	args := []string{"update-ref", "-m", "hermes-distro: undo a release", "refs/heads/" + branch, to.String()}
	if !from.IsZero() {
		args = append(args, from.String())
	}
	_, err := w.run(ctx, nil, args...)
	return err
}

// Tag makes an annotated tag, signed as git is configured to if sign is set.
func (w *WorkTree) Tag(ctx context.Context, name string, commit blob.ID, notes string, sign bool) error {
	kind := "--annotate"
	if sign {
		kind = "--sign"
	}
	_, err := w.run(ctx, []byte(notes), "tag", kind, "--cleanup=whitespace", "--file=-", "--", name, commit.String())
	return err
}

// WithTagger returns w if git knows who the user is, and otherwise a work tree
// that makes tags in this program's name.
func (w *WorkTree) WithTagger(ctx context.Context) *WorkTree {
	if _, err := w.run(ctx, nil, "var", "GIT_COMMITTER_IDENT"); err == nil {
		return w
	}
	named := *w
	named.env = append(slices.Clone(w.env), "GIT_COMMITTER_NAME=hermes-distro", "GIT_COMMITTER_EMAIL=hermes-distro@localhost")
	return &named
}

// DeleteTag removes a local tag, if it exists.
func (w *WorkTree) DeleteTag(ctx context.Context, name string) error {
	_, err := w.run(ctx, nil, "update-ref", "-d", "refs/tags/"+name)
	return err
}
