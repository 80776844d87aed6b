package install_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/blob"
)

func TestRollbackOverSeveralChangesKeepsTheEditsBetweenThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "a\nb\nc\nd\nv1\n", "gone.md": "g\n"})
	w.install(w.repo.URL())
	w.release("2.0.0", files{"SOUL.md": "a\nb\nc\nd\nv2\n"}, "gone.md")
	w.update()
	w.edit(files{"SOUL.md": "first\nb\nc\nd\nv2\n"})
	w.release("3.0.0", files{"SOUL.md": "a\nb\nc\nd\nv3\n", "new.md": "n\n"})
	w.update()
	w.edit(files{"SOUL.md": "first\nb\nsecond\nd\nv3\n"})

	w.check(os.RemoveAll(filepath.Join(w.home().Root(), "hermes-distro")))
	w.rollback(1)
	w.want("SOUL.md", "first\nb\nsecond\nd\nv1\n")
	w.want("gone.md", "g\n")
	if _, left := w.contents()["new.md"]; left || w.profile().Manifest.Version != "1.0.0" || !w.profile().Receipt.RolledBack {
		t.Errorf("the profile is not back at 1.0.0: %+v", w.profile().Receipt)
	}
}

func TestHistoryKeepsTenChangesAndEveryLastCopyOfAnEdit(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: makes more changes than history keeps")
	}
	t.Parallel()
	w := newWorld(t)
	version := func(n int) files {
		return files{"SOUL.md": fmt.Sprintf("soul %d\n", n), "other.md": fmt.Sprintf("other %d\n", n)}
	}
	w.release("1.0.0", version(1))
	w.install(w.repo.URL())
	w.edit(files{"SOUL.md": "mine\n"})
	for n := 2; n <= 15; n++ {
		w.release(fmt.Sprintf("%d.0.0", n), version(n))
		w.apply(w.settle(w.plan(), install.Theirs()))
	}

	history, err := w.profile().History()
	w.check(err)
	var numbers []int
	for _, e := range history {
		numbers = append(numbers, e.Number)
	}
	if want := []int{2, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}; !slices.Equal(numbers, want) {
		t.Fatalf("kept %v, want %v", numbers, want)
	}
	unneeded := filepath.Join(w.dir, "local/hermes-distro/objects", blob.Sum([]byte("other 3\n")).String())
	if _, err := os.Stat(unneeded); err == nil {
		t.Error("the files of a dropped change are still stored")
	}
	if _, err := w.profile().PlanRollback(t.Context(), 3); err == nil {
		t.Error("a rollback to a dropped change was planned")
	}

	w.rollback(1)
	w.want("SOUL.md", "mine\n")
	w.want("other.md", "other 1\n")
	if got := w.profile().Manifest.Version; got != "1.0.0" {
		t.Errorf("version %s", got)
	}
}

func TestLostStoreIsFetchedAgainForAMerge(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "1\n2\n3\n"})
	w.install(w.repo.URL())
	w.edit(files{"SOUL.md": "mine\n2\n3\n"})
	w.release("1.1.0", files{"SOUL.md": "1\n2\ntheirs\n"})
	w.check(os.RemoveAll(filepath.Join(w.home().Root(), "hermes-distro")))
	w.update()
	w.want("SOUL.md", "mine\n2\ntheirs\n")
}

func TestUndoingAnUninstallPinsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "1\n"})
	w.install(w.repo.URL())
	w.apply(w.profile().PlanUninstall(t.Context()))
	w.rollback(0)
	w.release("1.1.0", files{"SOUL.md": "2\n"})
	w.update()
	w.want("SOUL.md", "2\n")
}
