package worktree

import (
	"context"
	"fmt"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
)

// Tip is the object that a ref names.
type Tip struct {
	Ref string // the full name
	ID  blob.ID
}

// Target is what a Tip leads to, past any tag objects.
type Target struct {
	ID   blob.ID
	Type string // "commit", "tree" or "blob"
}

// Objects reads the repository's objects until it is stopped.
func (w *WorkTree) Objects(ctx context.Context) *gitcmd.CatFile {
	return gitcmd.NewCatFile(ctx, w.command)
}

// Tips lists the branches, tags and remote-tracking branches.
func (w *WorkTree) Tips(ctx context.Context) ([]Tip, error) {
	out, err := w.run(ctx, nil, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	if err != nil {
		return nil, err
	}
	return parseTips(out)
}

// TipsAt asks the remote at an address for its branches and tags.
func (w *WorkTree) TipsAt(ctx context.Context, url string) ([]Tip, error) {
	out, err := w.run(ctx, nil, "ls-remote", "--heads", "--tags", "--", url)
	if err != nil {
		return nil, err
	}
	return parseTips(out)
}

func parseTips(listing string) (tips []Tip, err error) {
	for line := range strings.Lines(listing) {
		hex, ref, _ := strings.Cut(strings.Replace(strings.TrimRight(line, "\r\n"), "\t", " ", 1), " ")
		id, err := blob.ParseID(hex)
		if err != nil {
			return nil, err
		}
		tips = append(tips, Tip{ref, id})
	}
	return tips, nil
}

// Peel returns the target of each tip, in order.
func (w *WorkTree) Peel(ctx context.Context, tips []Tip) ([]Target, error) {
	names := []byte{}
	for _, tip := range tips {
		names = fmt.Appendf(names, "%s^{}\n", tip.ID)
	}
	out, err := w.run(ctx, names, "cat-file", "--batch-check=%(objectname) %(objecttype)")
	if err != nil {
		return nil, err
	}
	var targets []Target
	for line := range strings.Lines(out) {
		hex, kind, _ := strings.Cut(strings.TrimSpace(line), " ")
		id, err := blob.ParseID(hex)
		if err != nil {
			return nil, fmt.Errorf("git cannot read %s", tips[len(targets)].Ref)
		}
		targets = append(targets, Target{id, kind})
	}
	return targets, nil
}

// IsShallow reports whether the repository lacks the start of its history.
func (w *WorkTree) IsShallow(ctx context.Context) (bool, error) {
	answer, _, err := w.ask(ctx, nil, "rev-parse", "--is-shallow-repository")
	return answer == "true", err
}

// TagObjects returns the text of the tags that lead from id to target: none for
// a lightweight tag, and several for a tag of a tag.
func TagObjects(objects blob.Source, id, target blob.ID) (tags []string, err error) {
	for id != target {
		data, err := blob.Read(objects, id)
		if err != nil {
			return nil, err
		}
		tags = append(tags, string(data))
		first, _, _ := strings.Cut(string(data), "\n")
		if id, err = blob.ParseID(strings.TrimPrefix(first, "object ")); err != nil {
			return nil, err
		}
	}
	return tags, nil
}
