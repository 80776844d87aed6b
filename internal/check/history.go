package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
)

// History scans commits and tags for secrets: for publish, for the pre-push
// hook and for check --history.
type History struct {
	Repo    *worktree.WorkTree
	Objects blob.Objects
	Scanner *secrets.Scanner
	Seen    Scanned
}

// Leak is a finding in history. Its Path starts at the repository's top, or
// names a text such as "its message".
type Leak struct {
	problem.Finding
	Commit blob.ID // the first to bring it; zero for a tag or a ref's name
	InFile bool
}

// Located returns the finding with its commit in its Path.
func (l Leak) Located() problem.Finding {
	if !l.Commit.IsZero() {
		l.Path = fmt.Sprintf("commit %.7s, %s", l.Commit, l.Path)
	}
	return l.Finding
}

// RepositoryScanner returns a scanner for the whole repository of dir, since a
// push also sends the commits of its other distributions. The waivers and the
// declared defaults of every distribution in the trees count.
func RepositoryScanner(dir *source.Dir, objects blob.Objects, trees ...blob.ID) (*secrets.Scanner, error) {
	opts, err := dir.ScanOptions()
	if err != nil {
		return nil, err
	}
	own := slices.Clone(opts.Roots)
	for _, root := range trees {
		folders, err := payload.FindManifests(objects, root)
		if err != nil {
			return nil, err
		}
		for _, folder := range slices.Compact(slices.Sorted(slices.Values(append(folders, own...)))) {
			tree := source.Tree{Objects: objects, Root: root, Folder: folder}
			waivers, err := waiversOf(tree)
			if err != nil {
				return nil, err
			}
			opts.Roots = append(opts.Roots, folder)
			opts.Defaults = append(opts.Defaults, tree.ScanOptions().Defaults...)
			opts.Waivers = append(append(opts.Waivers, text.Decode(waivers)...), '\n')
		}
	}
	return secrets.New(opts)
}

// waiversOf fails for a waiver file that cannot be understood, and says whose it is.
func waiversOf(tree source.Tree) ([]byte, error) {
	entries, err := tree.List()
	if err != nil {
		return nil, err
	}
	waivers, err := tree.Waivers(entries)
	if err != nil {
		return nil, err
	}
	if _, err = secrets.New(secrets.Options{Waivers: waivers}); err != nil && tree.Folder != "" {
		err = fmt.Errorf("in %s: %w", tree.Folder, err)
	}
	return waivers, err
}

// Scan scans all that a remote which has the known objects would receive with
// the tips: each ref's name, each tag, and each commit with its message and every
// file that it brings. It also returns the number of those commits.
func (h History) Scan(ctx context.Context, tips []worktree.Tip, known []blob.ID) (leaks []Leak, commits int, err error) {
	targets, err := h.Repo.Peel(ctx, tips)
	if err != nil {
		return nil, 0, err
	}
	var heads []blob.ID
	var inRefs []Leak
	for i, tip := range tips {
		if targets[i].Type == "commit" {
			heads = append(heads, targets[i].ID)
		}
		found, err := h.scanRef(ctx, tip, targets[i])
		if err != nil {
			return nil, 0, err
		}
		for _, f := range found {
			inRefs = append(inRefs, Leak{Finding: f})
		}
	}
	list, err := h.Repo.Outgoing(ctx, heads, known)
	if err != nil {
		return nil, 0, err
	}
	leaks, err = h.scanCommits(ctx, list)
	return append(leaks, inRefs...), len(list), err
}

func (h History) scanCommits(ctx context.Context, commits []worktree.Outgoing) (leaks []Leak, err error) {
	first := map[problem.Finding]blob.ID{} // a key that outlives several edits of its file is named once
	for _, commit := range commits {
		inFiles, err := h.Seen.Scan(ctx, h.Scanner, commit.Files, h.Objects)
		if err != nil {
			return nil, err
		}
		for _, f := range inFiles {
			key := anyLine(f)
			if by, again := first[key]; !again || by == commit.ID {
				first[key] = commit.ID
				leaks = append(leaks, Leak{f, commit.ID, true})
			}
		}
		object, err := blob.Read(h.Objects, commit.ID)
		if err != nil {
			return nil, err
		}
		header, message, _ := strings.Cut(string(object), "\n\n")
		for _, f := range slices.Concat(h.Scanner.Text("its message", message), h.Scanner.Text("its header", header)) {
			leaks = append(leaks, Leak{f, commit.ID, false})
		}
	}
	return leaks, nil
}

// anyLine identifies a finding in every revision of its file.
func anyLine(f problem.Finding) problem.Finding {
	f.Line = 0
	return f
}

// scanRef scans a ref's name, the tags that lead to its target, and a target
// that is no commit.
func (h History) scanRef(ctx context.Context, tip worktree.Tip, target worktree.Target) ([]problem.Finding, error) {
	name, isTag := strings.CutPrefix(tip.Ref, "refs/tags/")
	label, nameLabel := "the tag "+h.Scanner.Redact(name), "the branch's name"
	if isTag {
		nameLabel = "the tag's name"
	}
	tags, err := worktree.TagObjects(h.Objects, tip.ID, target.ID)
	if err != nil {
		return nil, err
	}
	found := slices.Concat(h.Scanner.Text(nameLabel, name), h.Scanner.Text(label, strings.Join(tags, "\n")))
	files := blob.Tree{}
	switch target.Type {
	case "blob":
		files[name] = blob.File{ID: target.ID}
	case "tree":
		entries, err := source.Tree{Objects: h.Objects, Root: target.ID}.List()
		if err != nil {
			return nil, err
		}
		for path, e := range entries {
			if e.Kind != blob.Submodule {
				files[path] = blob.File{ID: e.ID}
			}
		}
	}
	inFiles, err := h.Seen.Scan(ctx, h.Scanner, files, h.Objects)
	for _, f := range inFiles {
		f.Path = label + ", " + f.Path
		found = append(found, f)
	}
	return found, err
}

// RefusePush returns a problem.ErrRefused error that lists the leaks that block
// and says how to take them out, or nil if none does.
func RefusePush(leaks []Leak) error {
	var found []problem.Finding
	inCommit, inRef := false, false
	for _, l := range leaks {
		found = append(found, l.Located())
		inCommit = inCommit || l.Blocks && !l.Commit.IsZero()
		inRef = inRef || l.Blocks && l.Commit.IsZero()
	}
	refusal := secrets.Refusal(found)
	if refusal == nil {
		return nil
	}
	err := problem.New("%w", refusal)
	if inCommit {
		err = err.Hint("a push sends every earlier commit too, so deleting the file is not enough: rewrite the unpushed commits, as with git rebase -i")
	}
	if inRef {
		err = err.Hint("delete the tag or rename the branch, and make it again without the value")
	}
	return err
}
