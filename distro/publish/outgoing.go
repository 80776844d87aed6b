package publish

import (
	"context"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/check"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
)

// historyScanner returns a scanner for the whole repository.
func (c *checked) historyScanner() (*secrets.Scanner, error) {
	if c.Folder == "" {
		return c.Scanner, nil
	}
	return check.RepositoryScanner(c.Dir, c.Objects, c.Root)
}

// scanOutgoing scans all that a push of tip and the tag would send, and returns
// the number of commits that the remote lacks.
func (r *releaser) scanOutgoing(ctx context.Context, objects blob.Objects, tip blob.ID) (int, error) {
	var tips []worktree.Tip
	if !tip.IsZero() {
		tips = append(tips, worktree.Tip{Ref: "refs/heads/" + r.to.Branch, ID: tip})
	}
	if r.pushTag && r.tag.Exists() {
		tips = append(tips, worktree.Tip{Ref: "refs/tags/" + r.Tag, ID: r.tag.ID})
	}
	var known []blob.ID
	for _, ref := range slices.Concat(r.remote.Branches, r.remote.Tags) {
		known = append(known, ref.Commit)
	}
	leaks, commits, err := check.History{Repo: r.repo, Objects: objects, Scanner: r.scanner, Seen: r.seen}.Scan(ctx, tips, known)
	if err != nil {
		return 0, err
	}
	if err := check.RefusePush(leaks); err != nil {
		return 0, err
	}
	return commits, secrets.Refusal(slices.Concat(r.scanner.Text("the branch's name", r.to.Branch), r.scanner.Text("the tag's notes", r.notes)))
}
