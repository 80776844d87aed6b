package gitstore

import (
	"context"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
)

// Exported signatures of package distro reach Git and Ref, and through Git a
// WorkTree. So these types and their methods have to stay in this package.

// Git runs the system git.
type Git gitcmd.Runner

// Git returns the git that the store runs.
func (s *Store) Git() Git { return s.git }

// Run runs git with the given input and returns its output. The error is a
// *gitcmd.Failure if git failed.
func (g Git) Run(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	cmd, err := gitcmd.Runner(g).Command(ctx, args...)
	if err != nil {
		return nil, err
	}
	return gitcmd.Output(ctx, cmd, stdin)
}

// WorkTree adds to a checkout the methods that take or return a Ref.
type WorkTree struct{ *worktree.WorkTree }

// The types in the methods of a WorkTree.
type (
	Draft       = worktree.Draft
	Destination = worktree.Destination
)

// FindWorkTree is worktree.Find.
func (g Git) FindWorkTree(ctx context.Context, dir string) (*WorkTree, error) {
	return withRefs(worktree.Find(ctx, gitcmd.Runner(g), dir))
}

// InitWorkTree is worktree.Init.
func (g Git) InitWorkTree(ctx context.Context, dir string) (*WorkTree, error) {
	return withRefs(worktree.Init(ctx, gitcmd.Runner(g), dir))
}

func withRefs(w *worktree.WorkTree, err error) (*WorkTree, error) {
	if w == nil {
		return nil, err
	}
	return &WorkTree{w}, nil
}

// Tags lists the local tags.
func (w *WorkTree) Tags(ctx context.Context) ([]Ref, error) {
	listing, err := w.ListTags(ctx)
	if err != nil {
		return nil, err
	}
	refs, err := parseRefs(listing)
	if err != nil {
		return nil, err
	}
	return refs.Tags, nil
}

// RemoteRefs asks the destination what it has.
func (w *WorkTree) RemoteRefs(ctx context.Context, d Destination) (*Refs, error) {
	listing, err := w.ListRemote(ctx, d)
	if err != nil {
		return nil, err
	}
	return parseRefs(listing)
}

// Outgoing lists, oldest first, the commits up to tip that the remote lacks.
func (w *WorkTree) Outgoing(ctx context.Context, tip blob.ID, remote *Refs) ([]worktree.Outgoing, error) {
	var known []blob.ID
	for _, ref := range slices.Concat(remote.Branches, remote.Tags) {
		known = append(known, ref.Commit)
	}
	return w.NewCommits(ctx, tip, known)
}

// Push sends a commit and a tag, both or neither. Either may be zero.
func (w *WorkTree) Push(ctx context.Context, d Destination, commit blob.ID, tag Ref) error {
	return w.Send(ctx, d, commit, tag.ID, tag.Name)
}
