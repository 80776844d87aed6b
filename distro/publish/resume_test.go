package publish_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/internal/wait"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
)

// killingGit stands in for git, and kills its caller before or after one command.
const killingGit = `#!/bin/sh
case " $* " in *" $BEFORE "*) kill -9 $PPID; exit 1;; esac
case " $* " in *" $AFTER "*) "$GIT" "$@"; kill -9 $PPID; exit 1;; esac
exec "$GIT" "$@"
`

func TestKilledPublishIsFinished(t *testing.T) {
	if dir := os.Getenv("PUBLISH_UNTIL_KILLED"); dir != "" {
		home := must(distro.Open(distro.Config{Environ: os.Environ(), HermesVersion: "0.18.2"}))
		must(must(publish.Prepare(t.Context(), home, dir, publish.Options{Bump: "minor", All: os.Getenv("ALL") == "true"})).Apply(t.Context()))
		return
	}
	expect.POSIX(t)
	if testing.Short() {
		t.Skip("runs git many times")
	}
	for i, step := range []string{"BEFORE=commit", "BEFORE=commit", "AFTER=commit", "AFTER=commit", "AFTER=tag", "AFTER=push", "BEFORE=config branch.main.merge"} {
		t.Run(step, func(t *testing.T) {
			a := newAuthor(t)
			a.Commit(files{"distribution.yaml": manifestText, "SOUL.md": "One."})
			opts := publish.Options{Bump: "minor", All: i%2 == 1} // every other time
			if opts.All {
				files{"SOUL.md": "Two."}.Write(t, a.Dir)
			}
			bin := t.TempDir()
			files{"git": killingGit}.Write(t, bin)
			child := exec.Command(os.Args[0], "-test.run=^TestKilledPublishIsFinished$")
			child.Env = append(gittest.Environ(t.TempDir()), "PATH="+bin+":"+os.Getenv("PATH"), "GIT="+must(exec.LookPath("git")), "TMPDIR="+t.TempDir(),
				"BEFORE=never", "AFTER=never", step, "PUBLISH_UNTIL_KILLED="+a.Dir, fmt.Sprint("ALL=", opts.All))
			if out, err := child.CombinedOutput(); err == nil || !strings.Contains(err.Error(), "killed") {
				t.Fatalf("%v: %s", err, out)
			}

			// What a kill in the middle of a write, or one that takes git too, leaves.
			lock := filepath.Join(a.Dir, ".git/refs/heads/main.lock")
			files{".git/refs/heads/main.lock": "", ".txn-draft-1": ""}.Write(t, a.Dir)
			expect.NoError(t, os.Chtimes(lock, time.Time{}, time.Now().Add(-time.Minute)))

			_, release := a.mustPublish("", opts)
			expect.Equal(t, "version, tags, commits, status and upstream",
				[]string{release.Version, a.onRemote("tag"), a.onRemote("rev-list", "--count", "main"), a.Git("status", "--porcelain"), a.Git("config", "branch.main.remote")},
				[]string{"1.1.0", "v1.1.0", "2", "", "origin"})
			expect.Equal(t, "files", a.onRemote("ls-tree", "--name-only", "v1.1.0"), "SOUL.md\ndistribution.yaml")
			if notes := must(filepath.Glob(filepath.Join(a.Dir, ".git/hermes-distro/publishing-*"))); len(notes) > 0 {
				t.Errorf("%s is left", notes)
			}
		})
	}
}

func TestAPushThatTimedOutMayStillArrive(t *testing.T) {
	a := newAuthor(t)
	a.Commit(files{"distribution.yaml": manifestText})
	a.hook(a.remote, "pre-receive", "sleep 20")
	a.onRemote("config", "receive.keepAlive", "0")
	a.home = must(distro.Open(distro.Config{Environ: gittest.Environ(t.TempDir()), HermesVersion: "0.18.2", Timeout: 2 * time.Second}))
	defer a.home.Close()
	a.refused("", publish.Options{}, "sent nothing", "whether the push arrived is not known")
}

func TestAPlanFindsItsReleaseBehindANeighbours(t *testing.T) {
	a := newAuthor(t)
	a.Commit(files{"a/distribution.yaml": manifestText, "b/distribution.yaml": "name: b\nversion: 2.0.0\n"})
	opts := publish.Options{Bump: "minor"}
	late := must(publish.Prepare(t.Context(), a.home, filepath.Join(a.Dir, "a"), opts))
	_, first := a.mustPublish("a", opts)
	a.mustPublish("b", opts)
	before := a.state()
	expect.Equal(t, "release", *must(late.Apply(t.Context())), *first)
	expect.Equal(t, "state", a.state(), before)

	files{"a/SOUL.md": "Not in that release."}.Write(t, a.Dir)
	_, err := late.Apply(t.Context())
	wantAll(t, said(err), "changed after the plan")
}

func TestPublishesTakeTurns(t *testing.T) {
	a := newAuthor(t)
	a.Commit(files{"a/distribution.yaml": manifestText, "b/distribution.yaml": "name: b\nversion: 2.0.0\n"})
	var plans []*publish.Plan
	for _, folder := range []string{"a", "a", "b"} {
		plans = append(plans, must(publish.Prepare(t.Context(), a.home, filepath.Join(a.Dir, folder), publish.Options{Bump: "minor"})))
	}
	var all sync.WaitGroup
	for _, plan := range plans {
		all.Go(func() {
			if release, err := plan.Apply(t.Context()); err != nil {
				t.Error(said(err))
			} else if release.Commit != a.onRemote("rev-parse", plan.Tag+"^{}") {
				t.Errorf("got %+v", release)
			}
		})
	}
	all.Wait()
	expect.Equal(t, "tags, tip and status", []string{a.onRemote("tag"), a.onRemote("rev-parse", "main"), a.Git("status", "--porcelain")},
		[]string{"a/v1.1.0\nb/v2.1.0", a.Git("rev-parse", "HEAD"), ""})

	defer must(must(worktree.Find(t.Context(), a.home.Store().Git(), a.Dir)).Lock(t.Context()))()
	hasty := must(distro.Open(distro.Config{Environ: gittest.Environ(t.TempDir()), Timeout: 50 * time.Millisecond}))
	if _, err := publish.Prepare(t.Context(), hasty, filepath.Join(a.Dir, "a"), publish.Options{}); !errors.Is(err, wait.ErrTimeout) {
		t.Errorf("with the lock held: %v", err)
	}
}
