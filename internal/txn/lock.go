package txn

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/hermesdistro/hermes-distro/internal/wait"
)

// Lock takes an exclusive BSD flock on a file, making it and its parents if need
// be. It waits as wait.Until does. Where the file system has no locks, it warns
// and goes on without one.
func Lock(ctx context.Context, name string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return nil, err
	}
	defer HandOver(filepath.Dir(name), filepath.Base(name))
	return lock(ctx, name)
}

func lock(ctx context.Context, name string) (unlock func(), err error) {
	var held *flock.Flock
	err = wait.Until(ctx, "another program to release the lock "+name, func() (done bool, err error) {
		held, err = tryLock(name)
		return held != nil, err
	})
	if lacksLocks(err) {
		warnUnlocked(ctx, name)
		return func() {}, nil
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = held.Unlock() }, nil
}

// lacksLocks reports whether err says that the file system has no locks.
func lacksLocks(err error) bool {
	return err != nil && ignore(err, errNoLocks, errors.ErrUnsupported) == nil
}

func warnUnlocked(ctx context.Context, name string) {
	wait.Warn(ctx, "locks", "cannot lock "+name+", as its file system has no locks; run one command at a time, or mount it with locks (on NFS, local_lock=flock)")
}

// tryLock returns nil if the lock is taken, or if its last holder removed the file.
func tryLock(name string) (*flock.Flock, error) {
	held := flock.New(name)
	ok, err := held.TryLock()
	if errno, bare := err.(syscall.Errno); bare { //nolint:errorlint // a wrapped one has its path
		err = &fs.PathError{Op: "lock", Path: name, Err: errno}
	}
	if !ok {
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
