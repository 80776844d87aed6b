package install_test

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/testutil/mounttest"
	"github.com/hermesdistro/hermes-distro/update"
)

func TestAFileSystemWithoutLocksOrModes(t *testing.T) {
	if !mounttest.InProcess(t) {
		return
	}
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "one\n", "cron/jobs.json": jobsWith("one")})
	w.release("2.0.0", files{"SOUL.md": "two\n", "cron/jobs.json": jobsWith("two")})
	mounttest.Refuse(t, unix.ENOLCK, unix.SYS_FLOCK)
	mounttest.Refuse(t, unix.EPERM, unix.SYS_CHMOD, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2)

	home, said := w.talkingHome(0)
	src, err := home.ParseSource(w.repo.URL() + "#v1.0.0")
	w.check(err)
	w.apply(install.Install(t.Context(), home, src, install.Options{}))
	w.apply(update.Plan(t.Context(), home, "bot", update.Options{Ref: "latest"}))
	w.want("SOUL.md", "two\n")
	w.check(w.profile().SetVariable(t.Context(), "KEY", "value"))
	for _, part := range []string{"cannot lock " + home.Root(), "one command at a time", "cannot set permissions in " + w.dir} {
		if !strings.Contains(said.String(), part) {
			t.Errorf("no warning has %q:\n%s", part, said)
		}
	}
}
