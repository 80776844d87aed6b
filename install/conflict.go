package install

import (
	"context"

	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// Conflict is a path that both sides changed in ways that cannot be combined.
type Conflict struct {
	Path   string
	Reason string
	// Marked is the merged text with git's conflict markers, for an editor. It
	// is nil where the file cannot be merged by line.
	Marked []byte
}

// Resolution settles a [Conflict]. The zero value is [Mine].
type Resolution struct {
	theirs, edited bool
	content        []byte
}

// Mine keeps the user's side of the conflicting lines. The author's other
// changes to the file still arrive.
func Mine() Resolution { return Resolution{} }

// Theirs takes the incoming side of the conflicting lines. The user's other
// edits stay, and the whole file as it was is saved in history.
func Theirs() Resolution { return Resolution{theirs: true} }

// Edited gives the file a content that holds no conflict markers.
func Edited(content []byte) Resolution { return Resolution{edited: true, content: content} }

func (r Resolution) side() merge.Side {
	switch {
	case r.edited:
		return merge.Neither
	case r.theirs:
		return merge.Theirs
	}
	return merge.Mine
}

// Resolve returns the plan that results when decide settles each conflict.
func (p *Plan) Resolve(ctx context.Context, decide func(Conflict) (Resolution, error)) (*Plan, error) {
	if p.Conflicts() == nil {
		return p, nil
	}
	resolved := *p
	resolved.compare.Resolve = func(c reconcile.Conflict) (reconcile.Resolution, error) {
		r, err := decide(Conflict(c))
		return reconcile.Resolution{Side: r.side(), Content: r.content}, err
	}
	return resolved.compared(ctx)
}
