package install_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update"
)

func TestTheStoreKeepsOnlyWhatHistoryNames(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: makes 18 releases")
	}
	t.Parallel()
	w := newWorld(t)
	store := filepath.Join(w.home().Root(), "hermes-distro", "store")
	soul := func(n int) string { return fmt.Sprintf("1\n2\nversion %d\n", n) }

	// A source that was looked at once, two days ago.
	other := gittest.New(t)
	other.Release("v1.0.0", files{"distribution.yaml": manifestOf("1.0.0")})
	_, err := w.home().Versions(t.Context(), distro.Source{Location: other.URL()})
	w.check(err)
	refs, _ := filepath.Glob(filepath.Join(store, "*", "refs", "kept", "*"))
	for _, ref := range refs {
		w.check(os.Chtimes(ref, time.Time{}, time.Now().Add(-48*time.Hour)))
	}

	w.release("1.0.0", files{"SOUL.md": soul(1)})
	w.install(w.repo.URL())
	const last = 18
	for n := 2; n <= last; n++ {
		w.release(fmt.Sprintf("%d.0.0", n), files{"SOUL.md": soul(n)})
		w.update()
	}

	if repos, _ := filepath.Glob(filepath.Join(store, "*", "HEAD")); len(refs) == 0 || len(repos) != 1 {
		t.Errorf("the store holds %q", repos)
	}
	blobs := w.home().Blobs(t.Context(), w.profile().Receipt.Origin, false)
	for n, want := range map[int]bool{1: false, 5: false, last - 10: true, last: true} {
		if _, err := blob.Read(blobs, blob.Sum([]byte(soul(n)))); (err == nil) != want {
			t.Errorf("version %d: stored should be %v; reading gave %v", n, want, err)
		}
	}

	w.edit(files{"SOUL.md": "mine" + soul(last)})
	w.release("99.0.0", files{"SOUL.md": soul(99)})
	w.update()
	w.want("SOUL.md", "mine"+soul(99))
}

// Each home stands for a process. The faster one prunes the store while the slower
// one holds a plan, whose release no receipt names yet.
func TestPruningSparesTheReleaseOfAnOvertakenPlan(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "1\n"})
	w.install(w.repo.URL())
	w.release("2.0.0", files{"SOUL.md": "2\n"})
	slower, toSecond := w.home(), update.Options{Ref: "v2.0.0"}
	plan, err := update.Plan(t.Context(), slower, "bot", toSecond)
	w.check(err)

	w.release("1.1.0", files{"SOUL.md": "1.1\n"})
	w.apply(update.Plan(t.Context(), w.home(), "bot", update.Options{Ref: "v1.1.0"}))
	if _, err := plan.Apply(t.Context()); !errors.Is(err, problem.ErrOvertaken) {
		t.Fatalf("got %v", err)
	}
	w.apply(update.Plan(t.Context(), slower, "bot", toSecond))
	w.want("SOUL.md", "2\n")
	_, err = blob.Read(w.home().Blobs(t.Context(), w.profile().Receipt.Origin, false), blob.Sum([]byte("2\n")))
	w.check(err)
}
