package txn

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Draft is a large output that appears under its name whole, with mode 0600, or not at all.
type Draft struct {
	*os.File
	final string
}

// NewDraft starts the file final beside it, under a name that [os.CreateTemp] makes
// from pattern. The error does not have that name. Defer [Draft.Discard].
func NewDraft(final, pattern string) (*Draft, error) {
	file, err := os.CreateTemp(filepath.Dir(final), pattern)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	return &Draft{file, final}, nil
}

// Place syncs the draft and gives it its name, unless ctx has ended or a last check fails.
func (d *Draft) Place(ctx context.Context, checks ...func() error) error {
	if err := cmp.Or(d.Sync(), d.Close(), ctx.Err()); err != nil {
		return err
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return os.Rename(d.Name(), d.final)
}

// Discard removes a draft that was not placed.
func (d *Draft) Discard() {
	_ = d.Close()
	_ = os.Remove(d.Name())
}
