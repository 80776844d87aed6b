package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
)

// maxWorkers bounds the files that are open, and so the memory that a Source uses.
const maxWorkers = 8

// workers returns how many files to write at once. Bulk work keeps processors
// busy; any other mostly waits for syncs, which overlap.
func workers(bulk bool) int {
	if bulk {
		return min(maxWorkers, parallel.CPUs())
	}
	return maxWorkers
}

// createNew writes op.New, from src, to a file that does not exist yet.
func (k disk) createNew(ctx context.Context, in *folder, name string, op Op, src blob.Source, bulk bool) error {
	r, err := src.Open(op.New.ID)
	if err != nil {
		return fmt.Errorf("%s: %w", op.Path, err)
	}
	defer r.Close()
	perm := withExec(cmp.Or(op.Perm, 0o666), op.New.Exec)
	err = k.create(in, name, perm, bulk, func(w *output) error {
		if op.Perm != 0 {
			if err := w.setPerm(perm); err != nil {
				return err
			}
		}
		return copyChecked(ctx, w, r, op.New)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", op.Path, err)
	}
	return nil
}

// copyChecked copies r, and fails unless it holds want.
func copyChecked(ctx context.Context, w io.Writer, r io.Reader, want blob.File) error {
	sum := blob.NewHash(want.Size)
	if _, err := blob.Copy(w, input{ctx, io.TeeReader(io.LimitReader(r, want.Size+1), sum)}); err != nil {
		return err
	}
	if blob.ID(sum.Sum(nil)) != want.ID {
		return mismatch(want.ID)
	}
	return nil
}

var errMismatch = errors.New("the contents do not match")

func mismatch(id blob.ID) error { return fmt.Errorf("%w object %s", errMismatch, id) }

func writeBytes(data []byte) func(*output) error {
	return func(w *output) error {
		_, err := w.Write(data)
		return err
	}
}

// input is a reader that ends with its context.
type input struct {
	ctx context.Context
	r   io.Reader
}

func (in input) Read(p []byte) (int, error) {
	if err := in.ctx.Err(); err != nil {
		return 0, err
	}
	return in.r.Read(p)
}
