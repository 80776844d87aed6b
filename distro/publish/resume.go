package publish

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
)

const attemptFormat = 1

// attempt is the note that a release leaves in git's folder while it is under
// way. If one is there when the lock is free, that release was killed.
type attempt struct {
	Format  int    `json:"format"`
	Branch  string `json:"branch"`
	Version string `json:"version"`
	Tag     string `json:"tag"`
	// Indexed is the commit that git's index agrees with. It is empty for a
	// release that makes no commit.
	Indexed string `json:"indexed,omitempty"`
	// Manifest is the id of the manifest with the version set, if the release
	// changed nothing else in it.
	Manifest string `json:"manifest,omitempty"`
}

func attemptFile(repo *worktree.WorkTree) string {
	return repo.Private(fmt.Sprintf("hermes-distro/publishing-%.16s.json", blob.Sum([]byte(repo.Folder))))
}

func (a *attempt) save(repo *worktree.WorkTree) error {
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return txn.WriteFile(attemptFile(repo), data, 0o666)
}

func forgetAttempt(repo *worktree.WorkTree) error { return os.RemoveAll(attemptFile(repo)) }

// recoverAttempt returns the killed release of the repository's folder, or nil,
// and clears what it left in the way. It needs the lock.
func recoverAttempt(ctx context.Context, repo *worktree.WorkTree) (*attempt, error) {
	file := attemptFile(repo)
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var a attempt
	if err := json.Unmarshal(data, &a); err != nil {
		return nil, problem.New("cannot read %s, the note of an unfinished release: %w", file, err).Hint("delete it, and check the version in the manifest")
	}
	if a.Format > attemptFormat {
		return nil, problem.New("a newer hermes-distro left a release unfinished here").Hint("finish it with that version, or delete %s", file)
	}
	if err := repo.UnlockRefs(ctx, "HEAD", "refs/heads/"+a.Branch, "refs/tags/"+a.Tag); err != nil {
		return nil, err
	}
	if err := txn.RemoveDrafts(filepath.Join(repo.Top, repo.Folder)); err != nil {
		return nil, err
	}
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil || a.Indexed == "" || a.Indexed == head.String() {
		return &a, err
	}
	if err := repo.SyncIndex(ctx); err != nil {
		return nil, err
	}
	a.Indexed = head.String()
	return &a, a.save(repo)
}

// noteAttempt records the release before its first step, given the manifest as
// it will be if the version is to be set.
func (r *releaser) noteAttempt(manifest []byte) error {
	a := attempt{Format: attemptFormat, Branch: r.branch, Version: r.Version, Tag: r.Tag}
	if r.commit {
		a.Indexed = r.head.String()
	}
	if r.killed != nil && r.killed.Version == r.Version {
		a.Manifest = r.killed.Manifest
	} else if manifest != nil && !r.opts.All {
		a.Manifest = blob.Sum(manifest).String()
	}
	r.undo = append(r.undo, func(context.Context) error {
		if r.killed != nil {
			return r.killed.save(r.repo)
		}
		return forgetAttempt(r.repo)
	})
	return a.save(r.repo)
}

// onlyVersionSet reports whether the uncommitted files are the killed release's
// own change to the manifest, and none of the author's.
func (r *releaser) onlyVersionSet(c *checked, files []string) (bool, error) {
	if r.killed == nil || !slices.Equal(files, []string{c.FromTop(hermes.ManifestFile)}) {
		return false, nil
	}
	data, err := os.ReadFile(filepath.Join(r.dir, hermes.ManifestFile))
	return err == nil && blob.Sum(data).String() == r.killed.Manifest, err
}

// resumes reports whether the manifest has the version that a killed release
// set, and had yet to tag. Another step would skip it.
func (r *releaser) resumes(c *checked, tags []versionTag) bool {
	return r.killed != nil && r.killed.Version == c.Manifest.Version &&
		!slices.ContainsFunc(tags, func(t versionTag) bool { return t.version.String() == r.killed.Version })
}

// settle does what is left once a release is on the remote.
func (r *releaser) settle(ctx context.Context) error {
	if r.commit {
		if err := r.repo.SyncIndex(ctx); err != nil {
			return err
		}
	}
	if err := r.repo.Track(ctx, r.to); err != nil {
		return err
	}
	return forgetAttempt(r.repo)
}

// takeTurn returns the releaser to go on with. If another release came between
// the plan and now, that is a new one, provided that it does what the plan showed
// or finds it done. It needs the lock.
func (r *releaser) takeTurn(ctx context.Context) (*releaser, error) {
	if same, err := r.unchanged(ctx); same || err != nil {
		return r, err
	}
	again, err := prepare(ctx, r.home, r.dir, r.opts)
	if err == nil {
		now := again.releaser
		alike := maps.Equal(now.entries, r.entries) && now.notes == r.notes && now.tag == r.tag && now.to == r.to && now.commits <= r.commits
		if now.Tag == r.Tag && (alike || !now.pushes()) {
			now.listing = r.listing
			return now, nil
		}
	}
	// A new plan finds a release only at HEAD, which a neighbour's may have moved.
	commit, askErr := r.publishedMeanwhile(ctx)
	if !commit.IsZero() {
		r.Commit, r.pushBranch, r.pushTag = commit.String(), false, false
		return r, nil
	}
	stale := problem.New("the repository changed after the plan was made").Hint("run the command again")
	if err = cmp.Or(err, askErr); err != nil {
		return r, problem.Join(stale, err)
	}
	return r, stale
}

// publishedMeanwhile returns the commit of the planned tag if that has reached
// the remote since, and holds the folder as it is now. Otherwise it is zero.
func (r *releaser) publishedMeanwhile(ctx context.Context) (commit blob.ID, err error) {
	if !r.pushTag {
		return commit, nil
	}
	remote, err := r.repo.RemoteRefs(ctx, r.to)
	if err != nil || !remote.Tag(r.Tag).Exists() {
		return commit, err
	}
	draft, err := r.repo.Draft(ctx)
	if err != nil {
		return commit, err
	}
	defer draft.Close()
	tagged := remote.Tag(r.Tag).Commit
	if same, err := draft.HasFolderOf(ctx, tagged); !same {
		return commit, err
	}
	return tagged, nil
}
