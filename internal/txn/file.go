package txn

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// WriteFile replaces a file atomically and durably, making its parents if need
// be. If name is a symbolic link, its target is written. A new file gets perm
// less umask; a replaced one gets perm.
func WriteFile(name string, data []byte, perm fs.FileMode) error {
	return disk{}.writeFile(name, data, perm)
}

func (k disk) writeFile(name string, data []byte, perm fs.FileMode) error {
	name, err := followLinks(name)
	if err != nil {
		return err
	}
	parent, undo, err := k.openParent(name)
	if err != nil {
		return err
	}
	err = k.replace(parent, ".txn-draft-"+rand.Text(), filepath.Base(name), perm, func(w *output) error {
		if _, err := os.Lstat(name); err == nil {
			if err := w.setPerm(perm); err != nil {
				return err
			}
		}
		return writeBytes(data)(w)
	})
	if err == nil {
		err = k.sync(parent, folderSet{".": true})
	}
	_ = parent.close()
	if err != nil {
		undo()
	}
	return err
}

// maxLinks is the longest chain of links that is not taken for a loop.
const maxLinks = 40

// followLinks returns the absolute path that name leads to, which need not exist.
func followLinks(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	for range maxLinks {
		info, err := os.Lstat(name)
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return name, ignore(err, fs.ErrNotExist)
		}
		target, err := os.Readlink(name)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(target) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(name))
			if err != nil {
				return "", err
			}
			target = filepath.Join(dir, target)
		}
		name = target
	}
	return "", fmt.Errorf("%s: too many links", name)
}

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
