package worktree

import (
	"os"
	"testing"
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
