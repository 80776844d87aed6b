//go:build unix

package install_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestRootLeavesEverythingToTheOwnerOfTheHome(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can write for another user")
	}
	t.Parallel()
	const owner = 65534
	w := newWorld(t)
	root := w.home().Root()
	w.check(os.Mkdir(root, 0o700))
	w.check(os.Chown(root, owner, owner))

	w.release("1.0.0", files{"config.yaml": "a: 1\n", "cron/jobs.json": jobsFile("Old.")})
	w.install(w.repo.URL())
	w.release("1.1.0", files{"config.yaml": "a: 2\n", "cron/jobs.json": jobsFile("New."), "skills/x/a/SKILL.md": "a\n"})
	w.update()
	w.check(w.profile().SetVariable(t.Context(), "SOME_KEY", "value"))
	w.check(w.home().Close())

	w.check(filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		if err == nil && info.Sys().(*syscall.Stat_t).Uid != owner {
			t.Errorf("%s belongs to root", name)
		}
		return err
	}))
}
