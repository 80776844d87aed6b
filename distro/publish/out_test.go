package publish_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro/publish"
)

// shallowClone is on main, as a job that a push started is.
func (a *author) shallowClone() string {
	dir := a.t.TempDir()
	a.Git("clone", "-q", "--depth=1", "--no-tags", "file:///"+strings.TrimPrefix(filepath.ToSlash(a.remote), "/"), dir)
	return dir
}

func (a *author) push(changed files) {
	changed.Write(a.t, a.Dir)
	a.Git("add", "-A")
	a.Git("commit", "-qm", "Change")
	a.Git("push", "-q", "origin", "HEAD:main")
}

func TestTwoJobsRaceForAVersion(t *testing.T) {
	a := newAuthor(t)
	a.push(files{"distribution.yaml": manifestText, "SOUL.md": "One.\n"})
	earlier := a.shallowClone()
	a.push(files{"SOUL.md": "Two.\n"})
	later, tip := a.shallowClone(), a.onRemote("rev-parse", "main")

	winner := must(publish.Prepare(t.Context(), a.home, earlier, publish.Options{IfNew: true}))
	loser := must(publish.Prepare(t.Context(), a.home, later, publish.Options{IfNew: true}))
	won, lost := must(winner.Apply(t.Context())), must(loser.Apply(t.Context()))
	if winner.Out || !loser.Out || lost.Commit != won.Commit || won.Commit != winner.Commit {
		t.Errorf("the winner has %+v (out: %t), and the loser %+v (out: %t)", won, winner.Out, lost, loser.Out)
	}
	if tags := a.Git("-C", later, "tag"); tags != "" {
		t.Errorf("the loser kept its tag %s", tags)
	}
	if now := a.onRemote("rev-parse", "main"); now != tip {
		t.Errorf("main moved from %s to %s", tip, now)
	}
}

func TestIfNewScansOnlyWhatTheRemoteLacks(t *testing.T) {
	a := newAuthor(t)
	a.push(files{"bot/distribution.yaml": manifestText, "bot/SOUL.md": "One.\n", "other/.env": "A=b\n"})
	dir := a.shallowClone()
	a.push(files{"README.md": "Later.\n"})
	prepare := func() (*publish.Plan, error) {
		return publish.Prepare(t.Context(), a.home, filepath.Join(dir, "bot"), publish.Options{IfNew: true})
	}
	if plan := must(prepare()); plan.Commits != 0 || !plan.TagOnly {
		t.Errorf("the plan sends more than the tag: %+v", plan)
	}

	a.Git("-C", dir, "pull", "-q", "--ff-only")
	files{"third/.env": "C=d\n"}.Write(t, dir)
	a.Git("-C", dir, "add", "-A")
	a.Git("-C", dir, "commit", "-qm", "Keys")
	_, err := prepare()
	if told := said(err); !strings.Contains(told, "third/.env") || strings.Contains(told, "other/.env") {
		t.Errorf("the scan of an unpushed commit gave: %s", told)
	}
}
