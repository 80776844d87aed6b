package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestUnfinishedNamesTheRebaseAroundAMerge(t *testing.T) {
	w := &WorkTree{gitDir: t.TempDir()}
	for _, name := range []string{"MERGE_HEAD", "rebase-merge"} {
		if err := os.WriteFile(w.Private(name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := w.Unfinished(); got != "rebase" {
		t.Errorf("Unfinished() = %q, want rebase", got)
	}
}

func TestADraftWithAnUnresolvedConflictIsNotToBeCommitted(t *testing.T) {
	repo := gittest.New(t)
	git := gitstore.Git{Dir: repo.Dir, Environ: gittest.Environ(t.TempDir())}
	repo.Commit(gittest.Files{"bot/SOUL.md": "one\n", "other/SOUL.md": "one\n"})
	gittest.Files{"bot/SOUL.md": "two\n"}.Write(t, repo.Dir)
	repo.Git("stash")
	repo.Commit(gittest.Files{"bot/SOUL.md": "three\n"})
	if _, err := git.Run(t.Context(), nil, "stash", "pop"); err == nil {
		t.Fatal("the stash does not conflict")
	}
	uncommitted := func(folder string) ([]string, error) {
		w, err := Find(t.Context(), git, filepath.Join(repo.Dir, folder))
		expect.NoError(t, err)
		draft, err := w.Draft(t.Context())
		expect.NoError(t, err)
		defer draft.Close()
		return draft.Uncommitted(t.Context())
	}

	_, err := uncommitted("bot")
	expect.Error(t, "the folder in conflict", err, "unresolved conflicts")
	details, _ := problem.Advice(err)
	expect.Equal(t, "its details", details, []string{"bot/SOUL.md"})
	if paths, err := uncommitted("other"); err != nil || len(paths) > 0 {
		t.Errorf("another folder: %v, %v", paths, err)
	}
	repo.Git("add", "bot")
	if paths, err := uncommitted("bot"); err != nil || !slices.Equal(paths, []string{"bot/SOUL.md"}) {
		t.Errorf("once resolved: %v, %v", paths, err)
	}
}
