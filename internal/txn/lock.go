package txn

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock takes an exclusive BSD flock on a file, making it and its parents if need
// be, and waits for it until ctx ends.
func Lock(ctx context.Context, name string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return nil, err
	}
	defer HandOver(filepath.Dir(name), filepath.Base(name))
	return lock(ctx, name)
}

// lockPoll is how often a waiter tries again: a blocking flock cannot be cancelled.
const lockPoll = 3 * time.Millisecond

func lock(ctx context.Context, name string) (unlock func(), err error) {
	for ctx.Err() == nil {
		held, err := tryLock(name)
		if err != nil {
			return nil, err
		}
		if held != nil {
			return func() { _ = held.Unlock() }, nil
		}
		time.Sleep(lockPoll)
	}
	return nil, fmt.Errorf("waiting for the lock %s: %w", name, ctx.Err())
}

// tryLock returns nil if the lock is taken, or if its last holder removed the file.
func tryLock(name string) (*flock.Flock, error) {
	held := flock.New(name)
	if ok, err := held.TryLock(); !ok {
		return nil, err
	}
	if !stillAt(name, held.Stat) {
		return nil, held.Unlock()
	}
	return held, nil
}

// stillAt reports whether name leads to the open file that stat describes.
func stillAt(name string, stat func() (fs.FileInfo, error)) bool {
	open, err := stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(name)
	return err == nil && os.SameFile(open, named)
}
