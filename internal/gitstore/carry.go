package gitstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
)

// Piece is a commit or tag, as far as one folder needs it. See Part.
type Piece struct {
	Ref
	Dir string
}

// Pack writes a git pack of pieces that the store has, without their history.
// The bytes do not depend on how the store came by them.
func (r *Repo) Pack(ctx context.Context, w io.Writer, pieces []Piece) error {
	objects := map[blob.ID]bool{}
	for _, piece := range pieces {
		n, err := r.survey(piece.ID, piece.Dir, true)
		if err != nil {
			return err
		}
		maps.Copy(objects, n.files)
		maps.Copy(objects, n.seen)
		objects[piece.Commit] = true
		for id := piece.ID; id != piece.Commit; {
			tag, err := r.Tag(id)
			if err != nil {
				return err
			}
			objects[id], id = true, tag.Target
		}
	}
	ids := slices.SortedFunc(maps.Keys(objects), func(a, b blob.ID) int { return bytes.Compare(a[:], b[:]) })
	cmd, err := gitcmd.Runner(r.git).Command(ctx, r.arguments("pack-objects", "--stdout", "-q", "--window=0", "--no-reuse-object", "--compression=6")...)
	if err != nil {
		return err
	}
	cmd.Stdout = w
	_, err = gitcmd.Output(ctx, cmd, idLines(ids))
	return err
}

// Unpack adds pieces from a git pack, unless the store has them. Git works out
// the id of each object, and a piece counts as present only if all that its
// folder needs has arrived. The error for a pack that falls short wraps ErrDamaged.
func (r *Repo) Unpack(ctx context.Context, pack io.Reader, pieces []Piece) error {
	return r.change(ctx, func() error {
		pieces = slices.DeleteFunc(slices.Clone(pieces), func(p Piece) bool { return len(r.Part(p.Dir).Missing(p.Ref)) == 0 })
		if len(pieces) == 0 {
			return nil
		}
		cmd, err := gitcmd.Runner(r.git).Command(ctx, r.arguments("index-pack", "--stdin")...)
		if err != nil {
			return err
		}
		cmd.Stdin = pack
		_, err = gitcmd.Output(ctx, cmd, nil)
		if _, failed := errors.AsType[*gitcmd.Failure](err); failed && gitcmd.CauseOf(err) != gitcmd.DiskFull {
			return fmt.Errorf("the pack is %w: %w", ErrDamaged, err)
		} else if err != nil {
			return err
		}
		r.refresh(false)
		for _, piece := range pieces {
			if err := r.arrived(piece); err != nil {
				return fmt.Errorf("commit %.12s is %w: %w", piece.Commit, ErrDamaged, err)
			}
			if err := r.record(piece.Ref); err != nil {
				return err
			}
		}
		return nil
	})
}

// arrived says what the store lacks of a piece.
func (r *Repo) arrived(piece Piece) error {
	if r.peel(piece.ID) != piece.Commit {
		return fmt.Errorf("tag %s does not lead to it", piece.Name)
	}
	lacking, err := r.lacking(piece.Commit, piece.Dir)
	if err == nil && len(lacking) > 0 {
		err = fmt.Errorf("it lacks %d of its files", len(lacking))
	}
	return err
}
