//go:build unix

package install_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAReadOnlyFolderStopsTheWholeUpdate(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "one\n", "skills/a/SKILL.md": "one\n"})
	w.install(w.repo.Dir + "#latest")
	w.release("2.0.0", files{"SOUL.md": "two\n", "skills/a/notes/new.md": "two\n"})

	folder := filepath.Join(w.dir, "skills", "a")
	w.check(os.Chmod(folder, 0o555))
	w.check(os.Chmod(filepath.Join(w.dir, "SOUL.md"), 0o444))
	before, plan := w.contents(), w.plan()
	err := unprivileged(w, func() error {
		_, err := plan.Apply(t.Context())
		return err
	})
	if !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), folder) || !maps.Equal(w.contents(), before) {
		t.Errorf("Apply: %v, and the profile is %v", err, w.contents())
	}

	w.check(os.Chmod(folder, 0o755))
	w.update()
	if got := w.contents()["SOUL.md"]; got != "-r--r--r-- two\n" {
		t.Errorf("the read-only file is %q", got)
	}
}

// unprivileged runs f so that a folder's mode counts, which for root it does
// not. It changes the real user, by whom access is judged, for the whole process.
func unprivileged(w *world, f func() error) error {
	const nobody = 65534
	if os.Getuid() == 0 {
		scratch := filepath.Dir(w.t.TempDir()) // holds all of this test's folders
		for dir := w.dir; strings.HasPrefix(dir, scratch); dir = filepath.Dir(dir) {
			w.check(os.Chown(dir, nobody, -1))
		}
		w.check(syscall.Setreuid(nobody, -1))
		defer func() { w.check(syscall.Setreuid(0, -1)) }()
	}
	return f()
}
