package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Apply sets the version, commits, tags, and pushes the branch and the tag
// together. The author's hooks run, and whatever they add is checked and scanned
// too. If anything fails, no commit or tag is left, and the index and the files
// are as they were, but for what a hook changed.
//
// For an empty plan it does nothing, and returns the release all the same.
func (p *Plan) Apply(ctx context.Context) (*Release, error) {
	j := *p.job
	if p.Empty() {
		return &j.Release, nil
	}
	var undo []func(context.Context) error
	err := j.release(ctx, func(step func(context.Context) error) { undo = append(undo, step) })

	// What follows must happen even after an interrupt.
	ctx = context.WithoutCancel(ctx)
	if err != nil {
		told := problem.New("%w", err)
		var failures []string
		for _, step := range slices.Backward(undo) {
			if failed := step(ctx); failed != nil {
				failures = append(failures, "it could not be undone in full: "+failed.Error())
			}
		}
		if told = told.Detail(failures...); undo != nil && failures == nil {
			told = told.Hint("the release was undone, and your repository is as it was")
		}
		return nil, j.scanner.RedactError(told)
	}
	if j.commit {
		err = j.repo.SyncIndex(ctx)
	}
	if err = errors.Join(err, j.repo.Track(ctx, j.to)); err != nil {
		return nil, j.scanner.RedactError(problem.New("%s is published, but %w", j.Tag, err).Hint("bring git's index up to date with: %s", j.repo.Typed("reset")))
	}
	return &j.Release, nil
}

// release takes the steps, and tells onFailure how to undo each.
func (j *job) release(ctx context.Context, onFailure func(func(context.Context) error)) error {
	if err := j.unchanged(ctx); err != nil {
		return err
	}
	if j.bump {
		if err := j.setVersion(onFailure); err != nil {
			return err
		}
	}
	tip := j.head
	if j.commit {
		// The author may commit in another window during a slow push, and that must stay.
		var made blob.ID
		onFailure(func(ctx context.Context) error { return j.repo.MoveBranch(ctx, j.branch, made, j.head) })
		err := j.repo.Commit(ctx, fmt.Sprintf("Release %s %s\n\n%s\n", j.Name, j.Version, j.notes))
		if err == nil {
			made, err = j.repo.Resolve(ctx, "refs/heads/"+j.branch)
		}
		if err != nil {
			return err
		}
		tip = made
	}
	if !j.tag.Exists() {
		// An interrupted git may have made the tag all the same.
		onFailure(func(ctx context.Context) error { return j.repo.DeleteTag(ctx, j.Tag) })
		if err := j.repo.Tag(ctx, j.Tag, tip, j.notes+"\n", j.sign); err != nil {
			return j.explainTagging(err)
		}
		id, err := j.repo.Resolve(ctx, "refs/tags/"+j.Tag)
		if err != nil {
			return err
		}
		j.tag = gitstore.Ref{Name: j.Tag, ID: id, Commit: tip}
	}
	if err := j.verify(ctx, tip); err != nil {
		return err
	}
	j.Commit = tip.String()
	return j.push(ctx, tip)
}

func (j *job) explainTagging(err error) error {
	if j.sign {
		return problem.New("%w", err).Hint("to sign with an SSH key, run: %s; %s ~/.ssh/id_ed25519.pub",
			j.repo.Typed("config", "gpg.format", "ssh"), j.repo.Typed("config", "user.signingKey"))
	}
	return err
}

// unchanged makes sure that what is released is what the plan showed.
func (j *job) unchanged(ctx context.Context) error {
	draft, err := j.repo.Draft(ctx)
	if err != nil {
		return err
	}
	defer draft.Close()
	head, headErr := j.repo.Resolve(ctx, "HEAD")
	tag, tagErr := j.repo.Resolve(ctx, "refs/tags/"+j.Tag)
	branch, err := j.repo.Branch(ctx)
	changed := head != j.head || branch != j.branch || draft.Tree != j.tree || !j.tag.Exists() && !tag.IsZero()
	if err = errors.Join(err, headErr, tagErr); err == nil && changed {
		return problem.New("the repository changed after the plan was made").Hint("run the command again")
	}
	return err
}

func (j *job) setVersion(onFailure func(func(context.Context) error)) error {
	file := filepath.Join(j.dir, hermes.ManifestFile)
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	old, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	doc, err := yamldoc.Parse(old)
	if err != nil {
		return err
	}
	edited, err := doc.Edit(nil, keyed.Edit{Path: keyed.Path{"version"}, Value: j.Version})
	if err != nil {
		return err
	}
	onFailure(func(context.Context) error { return txn.WriteFile(file, old, info.Mode().Perm()) })
	return txn.WriteFile(file, edited, info.Mode().Perm())
}

// verify looks at the commits and the tag as they really are, after the hooks.
// Files that the plan has scanned are not read again.
func (j *job) verify(ctx context.Context, tip blob.ID) error {
	s, err := open(ctx, j.home, j.dir)
	if err != nil {
		return err
	}
	defer s.close()
	if _, err := j.scanOutgoing(ctx, s.objects, tip); err != nil || !j.commit {
		return err
	}
	if s.root, err = j.repo.Resolve(ctx, tip.String()+"^{tree}"); err != nil {
		return err
	}
	c, err := s.check(ctx, j.seen)
	if err != nil {
		return err
	}
	if err := c.refusal(); err != nil {
		return err
	}
	if v := strictVersion(c.Manifest.Version); v == nil || v.String() != j.Version {
		return problem.New("the commit's manifest does not have version %s", j.Version).Hint("a hook or a filter may have changed it")
	}
	return nil
}

func (j *job) push(ctx context.Context, tip blob.ID) error {
	var (
		commit blob.ID
		tag    gitstore.Ref
	)
	if j.pushBranch {
		commit = tip
	}
	if j.pushTag {
		tag = j.tag
	}
	err := j.repo.Push(ctx, j.to, commit, tag)
	if err == nil {
		return nil
	}
	// A connection can break after the remote has taken the push, and a release
	// that others can see must not be undone.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if refs, listErr := j.repo.RemoteRefs(ctx, j.to); listErr == nil && j.pushTag && refs.Tag(j.Tag).ID == tag.ID {
		return nil
	}
	return problem.New("%w", err).Hint("remove the cause, and run the command again")
}
