package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/wait"
)

// Lock makes releases from one checkout take turns.
func (w *WorkTree) Lock(ctx context.Context) (unlock func(), err error) {
	return txn.Lock(wait.With(ctx, w.git.Limit), w.Private("hermes-distro/publish.lock"))
}

// abandoned is the age from which a ref's lock is taken for a killed git's. A
// living one holds it for milliseconds, and waits 100 for another's.
const abandoned = 2 * time.Second

// UnlockRefs removes the locks that a killed git left on refs. The index's lock
// is another matter: a commit holds that while its editor is open.
func (w *WorkTree) UnlockRefs(ctx context.Context, refs ...string) error {
	for _, ref := range refs {
		file, err := w.gitPath(ctx, ref+".lock")
		if err != nil {
			return err
		}
		err = wait.Until(ctx, "git to release "+file, func() (bool, error) {
			info, err := os.Stat(file)
			if err == nil && time.Since(info.ModTime()).Abs() < abandoned {
				return false, nil
			}
			return true, os.Remove(file)
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) { // reftable has no such folders
			return err
		}
	}
	return nil
}

// gitPath returns where git keeps a file, which linked work trees may share.
func (w *WorkTree) gitPath(ctx context.Context, name string) (string, error) {
	out, err := w.run(ctx, nil, "rev-parse", "--git-path", name)
	file := strings.TrimRight(out, "\r\n")
	if !filepath.IsAbs(file) {
		file = filepath.Join(w.Top, file)
	}
	return file, err
}
