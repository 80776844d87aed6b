package gitstore

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
)

// Commit is a git commit. Its parents need not be in the store.
type Commit struct {
	ID, Tree blob.ID
	Parents  []blob.ID
	Time     time.Time
}

// Commit reads a commit. The error wraps fs.ErrNotExist if id is missing or
// names another kind of object.
func (r *Repo) Commit(id blob.ID) (Commit, error) {
	var decoded object.Commit
	if err := gitcmd.Decode(r.object, id, &decoded); err != nil {
		return Commit{}, err
	}
	commit := Commit{ID: id, Tree: blob.ID(decoded.TreeHash), Time: decoded.Committer.When}
	for _, parent := range decoded.ParentHashes {
		commit.Parents = append(commit.Parents, blob.ID(parent))
	}
	return commit, nil
}

// Tag is an annotated tag.
type Tag struct {
	Name      string // as the tagger wrote it; a ref of any name can point to the tag
	Target    blob.ID
	Tagger    Person
	Time      time.Time
	Notes     string
	Payload   []byte // the bytes that Signature covers
	Signature string // armoured; empty if unsigned
}

// Tag reads an annotated tag.
func (r *Repo) Tag(id blob.ID) (Tag, error) {
	var decoded object.Tag
	if err := gitcmd.Decode(r.object, id, &decoded); err != nil {
		return Tag{}, err
	}
	var unsigned plumbing.MemoryObject
	if err := decoded.EncodeWithoutSignature(&unsigned); err != nil {
		return Tag{}, err
	}
	content, err := unsigned.Reader()
	if err != nil {
		return Tag{}, err
	}
	payload, err := io.ReadAll(content)
	return Tag{
		Name: decoded.Name, Target: blob.ID(decoded.Target),
		Tagger: Person{decoded.Tagger.Name, decoded.Tagger.Email}, Time: decoded.Tagger.When, Notes: strings.TrimSpace(decoded.Message),
		Payload: payload, Signature: decoded.PGPSignature,
	}, err
}

// History fetches tips with all their ancestors and returns those commits,
// newest first. No commit comes after one of its parents, whatever their dates.
func (r *Repo) History(ctx context.Context, tips ...Ref) ([]Commit, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	if err := r.change(ctx, func() error { return r.fetch(ctx, everything, tips) }); err != nil {
		return nil, err
	}
	var (
		commits []Commit
		order   = map[blob.ID]int64{} // a commit's date, raised above those of its parents
		visit   func(blob.ID) error
	)
	visit = func(id blob.ID) error {
		if _, seen := order[id]; seen {
			return ctx.Err()
		}
		order[id] = 0
		commit, err := r.Commit(id)
		if errors.Is(err, fs.ErrNotExist) { // a tag of no commit, or the edge of a shallow remote
			return nil
		} else if err != nil {
			return err
		}
		order[id] = commit.Time.Unix()
		for _, parent := range commit.Parents {
			if err := visit(parent); err != nil {
				return err
			}
			order[id] = max(order[id], order[parent]+1)
		}
		commits = append(commits, commit)
		r.complete.Store(id, true)
		return nil
	}
	for _, tip := range tips {
		if err := visit(tip.Commit); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(commits, func(a, b Commit) int { return cmp.Compare(order[b.ID], order[a.ID]) })
	return commits, nil
}
