package gitcmd_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/internal/wait"
)

// slowTypist stands in for an ssh whose key has a passphrase.
const slowTypist = `#!/bin/sh
[ "$SSH_ASKPASS_REQUIRE" = force ] && { echo 'Permission denied (publickey).' >&2; exit 255; }
sleep 2.5
exec sh -c "$2"
`

func TestAPromptBeforeAFirstPushIsNotCutOff(t *testing.T) {
	expect.POSIX(t)
	t.Parallel()
	author, dir := gittest.New(t), t.TempDir()
	author.Commit(gittest.Files{"a": "One."})
	gittest.Files{"ssh": slowTypist}.Write(t, dir)
	git := gitcmd.Runner{
		Dir: author.Dir, Interactive: true, Limit: wait.Limit{Time: 2 * time.Second},
		Environ: append(gittest.Environ(dir), "GIT_ALLOW_PROTOCOL=ssh", "GIT_SSH_VARIANT=simple", "GIT_SSH="+filepath.Join(dir, "ssh")),
	}
	remote := "localhost:" + filepath.Join(dir, "new.git")
	_, err := git.Remote(t.Context(), gitcmd.Call{Args: []string{"ls-remote", remote}})
	expect.Equal(t, "cause", gitcmd.CauseOf(err), gitcmd.NotFound)

	author.Git("init", "-q", "--bare", filepath.Join(dir, "new.git"))
	_, err = git.Remote(t.Context(), gitcmd.Call{Args: []string{"push", "--progress", remote, "main"}, Hooks: true})
	expect.NoError(t, err)
}
