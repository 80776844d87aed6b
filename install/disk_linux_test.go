package install_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
	"github.com/hermesdistro/hermes-distro/internal/testutil/mounttest"
)

// twoReleases installs one release and publishes the next, which changes, adds
// and removes files.
func twoReleases(t *testing.T) *world {
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "one\n", "config.yaml": "a: 1\n", "skills/a/SKILL.md": "one\n", "skills/b/SKILL.md": "b\n"})
	w.install(w.repo.URL())
	w.release("2.0.0", files{"SOUL.md": "two\n", "config.yaml": "a: 2\n", "skills/a/SKILL.md": "two\n", "skills/c/SKILL.md": "c\n"}, "skills/b/SKILL.md")
	return w
}

func TestFilesArriveOnMounts(t *testing.T) {
	if !mounttest.InNamespace(t) {
		return
	}
	plain := twoReleases(t)
	plain.update()
	for _, mounts := range []string{"skills config.yaml .env", "local"} {
		w := twoReleases(t)
		for name := range strings.FieldsSeq(mounts) {
			mounttest.Bind(t, filepath.Join(w.dir, name))
		}
		before := w.contents()
		res := w.apply(w.plan(), nil)
		got, want := w.contents(), plain.contents()
		want["distribution.yaml"] = got["distribution.yaml"] // it holds the time
		if len(res.Skipped) > 0 || !maps.Equal(got, want) {
			t.Errorf("%s: skipped %q, and the profile is %q", mounts, res.Skipped, got)
		}
		w.rollback(0)
		if got := w.contents(); !maps.Equal(got, before) {
			t.Errorf("%s: after a rollback the profile is %q", mounts, got)
		}
		w.check(w.profile().SetVariable(t.Context(), "KEY", "value"))
		if !strings.Contains(w.read(".env"), "KEY=value") {
			t.Errorf("%s: .env is %q", mounts, w.read(".env"))
		}
	}
}

func TestAMountInTheWayIsNamedAndNothingChanges(t *testing.T) {
	if !mounttest.InNamespace(t) {
		return
	}
	for name, why := range map[string]string{
		"skills": " is a read-only mount", "config.yaml": " is a read-only mount", "skills/b/SKILL.md": " is a mount, and so cannot be removed",
	} {
		w := twoReleases(t)
		path, before := filepath.Join(w.dir, name), w.contents()
		mounttest.Bind(t, path)
		mounttest.SetReadOnly(t, path, true)
		_, err := w.plan().Apply(t.Context())
		expect.Error(t, name, err, path+why)
		if !maps.Equal(w.contents(), before) {
			t.Errorf("%s: the profile is %q", name, w.contents())
		}
	}
}

func TestARefusedFileIsNoConcurrentEdit(t *testing.T) {
	t.Parallel()
	w := twoReleases(t)
	soul, err := os.Open(filepath.Join(w.dir, "SOUL.md"))
	w.check(err)
	defer soul.Close()
	flags, err := unix.IoctlGetUint32(int(soul.Fd()), unix.FS_IOC_GETFLAGS)
	setFlags := func(to uint32) error { return unix.IoctlSetPointerInt(int(soul.Fd()), unix.FS_IOC_SETFLAGS, int(to)) }
	const immutable = 0x10
	if err != nil || setFlags(flags|immutable) != nil {
		t.Skip("needs root, and a file system with immutable files")
	}
	res, err := w.plan().Apply(t.Context())
	w.check(setFlags(flags))
	expect.Error(t, "Apply", err, "the update of bot is incomplete")
	if res == nil || len(res.Skipped) > 0 {
		t.Errorf("the result is %+v", res)
	}
	expect.Equal(t, "unsettled", w.profile().Unsettled(), true)
	w.update()
	w.want("SOUL.md", "two\n")
	expect.Equal(t, "unsettled afterwards", w.profile().Unsettled(), false)
}

func TestAGroupThatSharesTheHomeCanReadTheProfile(t *testing.T) {
	defer unix.Umask(unix.Umask(0o007))
	w := newWorld(t)
	root := filepath.Dir(filepath.Dir(w.dir))
	w.check(os.Mkdir(root, 0o700))
	w.check(os.Chmod(root, 0o770|fs.ModeSetgid))
	w.release("1.0.0", files{"SOUL.md": "one\n", "config.yaml": "a: 1\n", "cron/jobs.json": `[{"id": "a", "prompt": "x", "schedule": "0 9 * * *"}]`})
	w.install(w.repo.URL())
	w.release("2.0.0", files{"config.yaml": "a: 2\n", "skills/a/SKILL.md": "a\n"})
	w.update()
	w.check(filepath.Walk(w.dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		want := info.Mode().Perm() & 0o700 >> 3
		if info.Name() == ".env" {
			want = 0
		}
		if info.Mode().Perm()&0o077 != want {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	}))
}
