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
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Apply sets the version, commits, tags, and pushes the branch and the tag
// together. The author's hooks run, and whatever they add is checked and scanned
// too. If anything fails, no commit or tag is left, and the index and the files
// are as they were, but for what a hook changed.
//
// After [Plan.ListIn] it then lists the release. If only that fails, the release
// stays published, and a new plan finishes the job.
//
// Releases from one checkout take turns. One that finds its version published
// when its turn comes returns that release.
//
// For an empty plan it does nothing, and returns the release all the same.
func (p *Plan) Apply(ctx context.Context) (*Release, error) {
	r := new(*p.releaser)
	var err error
	if r.pushes() {
		r, err = r.releaseInTurn(ctx)
	}
	p.Out = r.out
	if err == nil && r.listing != nil {
		err = r.unlisted(p.list(ctx))
	}
	if err != nil {
		return nil, err
	}
	return &r.Release, nil
}

// releaseInTurn returns the releaser that did the work.
func (r *releaser) releaseInTurn(ctx context.Context) (*releaser, error) {
	unlock, err := r.repo.Lock(ctx)
	if err != nil {
		return r, err
	}
	defer unlock()
	now, err := r.takeTurn(ctx)
	if err != nil {
		return r, r.scanner.RedactError(err)
	}
	if !now.pushes() {
		return now, nil
	}
	return now, now.releaseOrUndo(ctx)
}

func (r *releaser) releaseOrUndo(ctx context.Context) error {
	err := r.release(ctx)

	// What follows must happen even after an interrupt.
	ctx = context.WithoutCancel(ctx)
	if err != nil {
		told := problem.New("%w", err)
		var failures []string
		for _, step := range slices.Backward(r.undo) {
			if failed := step(ctx); failed != nil {
				failures = append(failures, "it could not be undone in full: "+failed.Error())
			}
		}
		if failures == nil && r.overtaken(ctx) {
			return nil
		}
		told = told.Detail(failures...)
		if r.undo != nil && failures == nil {
			told = told.Hint("the release was undone, and your repository is as it was")
		}
		return r.scanner.RedactError(told)
	}
	if err := r.settle(ctx); err != nil {
		return r.scanner.RedactError(problem.New("%s is published, but %w", r.Tag, err).Hint("once that is mended, run the same command again"))
	}
	return nil
}

// release takes the steps, and adds to r.undo how to take each back.
func (r *releaser) release(ctx context.Context) error {
	if err := r.begin(); err != nil {
		return err
	}
	tip := r.head
	if r.commit {
		// The author may commit in another window during a slow push, and that must stay.
		var made blob.ID
		r.undo = append(r.undo, func(ctx context.Context) error { return r.repo.MoveBranch(ctx, r.branch, made, r.head) })
		err := r.repo.Commit(ctx, fmt.Sprintf("Release %s %s\n\n%s\n", r.Name, r.Version, r.notes))
		if err == nil {
			made, err = r.repo.Resolve(ctx, "refs/heads/"+r.branch)
		}
		if err != nil {
			return err
		}
		tip = made
	}
	if !r.tag.Exists() {
		// An interrupted git may have made the tag all the same.
		r.undo = append(r.undo, func(ctx context.Context) error { return r.repo.DeleteTag(ctx, r.Tag) })
		tagger := r.repo
		if r.opts.IfNew {
			tagger = r.repo.WithTagger(ctx)
		}
		if err := tagger.Tag(ctx, r.Tag, tip, r.notes+"\n", r.opts.Sign); err != nil && r.opts.Sign {
			return problem.New("%w", err).Hint("to sign with an SSH key, run: %s; %s ~/.ssh/id_ed25519.pub",
				r.repo.Typed("config", "gpg.format", "ssh"), r.repo.Typed("config", "user.signingKey"))
		} else if err != nil {
			return err
		}
		id, err := r.repo.Resolve(ctx, "refs/tags/"+r.Tag)
		if err != nil {
			return err
		}
		r.tag = gitstore.Ref{Name: r.Tag, ID: id, Commit: tip}
	}
	if err := r.verify(ctx, tip); err != nil {
		return err
	}
	r.Commit = tip.String()
	return r.push(ctx, tip)
}

// unchanged reports whether the repository is as the plan found it.
func (r *releaser) unchanged(ctx context.Context) (bool, error) {
	draft, err := r.repo.Draft(ctx)
	if err != nil {
		return false, err
	}
	defer draft.Close()
	head, headErr := r.repo.Resolve(ctx, "HEAD")
	tag, tagErr := r.repo.Resolve(ctx, "refs/tags/"+r.Tag)
	branch, err := r.repo.Branch(ctx)
	changed := head != r.head || branch != r.branch || draft.Tree != r.tree || !r.tag.Exists() && !tag.IsZero()
	return !changed, errors.Join(err, headErr, tagErr)
}

// begin notes the attempt, and sets the version.
func (r *releaser) begin() error {
	if !r.bump {
		return r.noteAttempt(nil)
	}
	file := filepath.Join(r.dir, hermes.ManifestFile)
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
	edited, err := doc.Edit(nil, keyed.Edit{Path: keyed.Path{"version"}, Value: r.Version})
	if err != nil {
		return err
	}
	if err := r.noteAttempt(edited); err != nil {
		return err
	}
	r.undo = append(r.undo, func(context.Context) error { return txn.WriteFile(file, old, info.Mode().Perm()) })
	return txn.WriteFile(file, edited, info.Mode().Perm())
}

// verify looks at the commits and the tag as they really are, after the hooks.
// Files that the plan has scanned are not read again.
func (r *releaser) verify(ctx context.Context, tip blob.ID) error {
	s, err := source.Open(ctx, r.home, r.dir)
	if err != nil {
		return err
	}
	defer s.Close()
	if _, err := r.scanOutgoing(ctx, s.Objects, tip); err != nil || !r.commit {
		return err
	}
	if s.Root, err = r.repo.Resolve(ctx, tip.String()+"^{tree}"); err != nil {
		return err
	}
	c, err := checkForRelease(ctx, s, r.seen)
	if err != nil {
		return err
	}
	if v := source.StrictVersion(c.Manifest.Version); v == nil || v.String() != r.Version {
		return problem.New("the commit's manifest does not have version %s", r.Version).Hint("a hook or a filter may have changed it")
	}
	return nil
}

func (r *releaser) push(ctx context.Context, tip blob.ID) error {
	var (
		commit blob.ID
		tag    gitstore.Ref
	)
	if r.pushBranch {
		commit = tip
	}
	if r.pushTag {
		tag = r.tag
	}
	err := r.repo.Push(ctx, r.to, commit, tag)
	if err == nil {
		return nil
	}
	// A connection can break after the remote has taken the push, and a release
	// that others can see must not be undone.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	refs, listErr := r.repo.RemoteRefs(ctx, r.to)
	switch cause := gitcmd.CauseOf(err); {
	case listErr == nil && r.pushTag && refs.Tag(r.Tag).ID == tag.ID:
		return nil
	// A silent server may still be at work on the push.
	case cause == gitcmd.TimedOut, listErr != nil && (cause == gitcmd.Unreachable || cause == gitcmd.Busy):
		return problem.New("%w", err).Detail("whether the push arrived is not known; the next run will see")
	case cause == gitcmd.NotFound:
		return problem.New("%w", err).Hint("if the repository is new, create it on its host first")
	}
	return err
}
