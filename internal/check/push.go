package check

import (
	"context"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
)

// Update is one ref of a push.
type Update struct {
	Ref string  // the full name on the remote
	Rev string  // what it is to name; "" deletes it
	Old blob.ID // what it names now; zero for a new ref
}

// ParseUpdates reads the lines that git gives a pre-push hook.
func ParseUpdates(input string) (updates []Update, err error) {
	for line := range strings.Lines(input) {
		fields := strings.Fields(line) // the first, as the user typed it, can hold spaces
		n := len(fields)
		if n == 0 {
			continue
		}
		bad := problem.Usage("the input is not what git gives a pre-push hook").Hint("to scan by hand, run: hermes-distro check --history")
		if n < 4 {
			return nil, bad
		}
		id, errNew := blob.ParseID(fields[n-3])
		old, errOld := blob.ParseID(fields[n-1])
		if errNew != nil || errOld != nil {
			return nil, bad
		}
		u := Update{Ref: fields[n-2], Old: old}
		if !id.IsZero() {
			u.Rev = id.String()
		}
		updates = append(updates, u)
	}
	return updates, nil
}

// Push scans what the updates would send from dir's repository to the remote at
// url. It refuses with problem.ErrRefused, or returns the scan's warnings.
func Push(ctx context.Context, dir *source.Dir, url string, updates []Update) (warnings []string, err error) {
	repo := dir.Repo
	var tips []worktree.Tip
	var known []blob.ID
	revs, creates := []string{"HEAD"}, false
	for _, u := range updates {
		if !u.Old.IsZero() {
			known = append(known, u.Old)
		}
		if u.Rev == "" {
			continue
		}
		id, err := blob.ParseID(u.Rev)
		if err != nil {
			if id, err = repo.Resolve(ctx, u.Rev); err != nil {
				return nil, err
			}
		}
		tips, creates = append(tips, worktree.Tip{Ref: u.Ref, ID: id}), creates || u.Old.IsZero()
		if !strings.HasPrefix(u.Ref, "refs/tags/") {
			revs = append(revs, u.Rev)
		}
	}
	if tips == nil {
		return nil, nil
	}
	trees, err := treesOf(ctx, repo, revs)
	if err != nil {
		return nil, err
	}
	objects := repo.Objects(ctx)
	defer objects.Stop()
	scanner, err := RepositoryScanner(dir, objects, trees...)
	if err != nil {
		return nil, err
	}
	scan := func(known []blob.ID) ([]Leak, error) {
		leaks, _, err := History{repo, objects, scanner, Scanned{}}.Scan(ctx, tips, known)
		return leaks, scanner.RedactError(err)
	}

	// To ask the remote may mean signing in again. So it is asked only where git's
	// own list bounds nothing, or before a refusal of what it may have already.
	var leaks []Leak
	if !creates {
		if leaks, err = scan(known); err != nil {
			return nil, err
		}
	}
	if creates || RefusePush(leaks) != nil {
		remote, _ := repo.TipsAt(ctx, url) // without an answer, more is scanned
		more := slices.DeleteFunc(idsOf(remote), func(id blob.ID) bool { return slices.Contains(known, id) })
		if creates || len(more) > 0 {
			if leaks, err = scan(append(known, more...)); err != nil {
				return nil, err
			}
		}
	}
	if err := RefusePush(leaks); err != nil {
		return nil, problem.New("the push is stopped: %w", err)
	}
	for _, f := range scanner.Warnings() {
		leaks = append(leaks, Leak{Finding: f})
	}
	for _, l := range leaks {
		warnings = append(warnings, l.Located().String()+" ["+l.Rule+"]")
	}
	return warnings, nil
}

// treesOf returns the distinct trees of those revisions that have one.
func treesOf(ctx context.Context, repo *worktree.WorkTree, revs []string) (trees []blob.ID, err error) {
	for _, rev := range revs {
		tree, err := repo.Resolve(ctx, rev+"^{tree}")
		if err != nil {
			return nil, err
		}
		if !tree.IsZero() && !slices.Contains(trees, tree) {
			trees = append(trees, tree)
		}
	}
	return trees, nil
}

func idsOf(tips []worktree.Tip) (ids []blob.ID) {
	for _, tip := range tips {
		ids = append(ids, tip.ID)
	}
	return ids
}

// All scans every commit and tag of the repository. Pushed are the leaks that a
// remote-tracking branch holds, and local the others.
func (h History) All(ctx context.Context) (pushed, local []Leak, err error) {
	tips, err := h.Repo.Tips(ctx)
	if err != nil {
		return nil, nil, err
	}
	head, err := h.Repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, nil, err
	}
	var theirs, ours []worktree.Tip
	if !head.IsZero() {
		ours = append(ours, worktree.Tip{Ref: "HEAD", ID: head})
	}
	for _, tip := range tips {
		if strings.HasPrefix(tip.Ref, "refs/remotes/") {
			theirs = append(theirs, tip)
		} else {
			ours = append(ours, tip)
		}
	}
	if pushed, _, err = h.Scan(ctx, theirs, nil); err != nil {
		return nil, nil, err
	}
	local, _, err = h.Scan(ctx, ours, idsOf(theirs))
	local = slices.DeleteFunc(local, func(l Leak) bool {
		return l.InFile && slices.ContainsFunc(pushed, func(p Leak) bool { return anyLine(p.Finding) == anyLine(l.Finding) })
	})
	return pushed, local, err
}
