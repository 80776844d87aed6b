package install_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/install/doctor"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
	"github.com/hermesdistro/hermes-distro/update"
)

const state = "local/hermes-distro/"

func objectOf(content string) string { return state + "objects/" + blob.Sum([]byte(content)).String() }

// damageFound returns what doctor says about the profile's state.
func (w *world) damageFound() string {
	w.t.Helper()
	exam, err := doctor.Open(w.home(), "bot")
	w.check(err)
	findings, err := exam.Check(w.t.Context(), time.Now())
	w.check(err)
	var text strings.Builder
	for _, f := range findings {
		if f.Rule == "state-damaged" {
			text.WriteString(filepath.ToSlash(f.Message) + "\n")
		}
	}
	return text.String()
}

func TestADamagedBaseIsReportedAndNeverMergedFrom(t *testing.T) {
	t.Parallel()
	for _, damage := range []string{"", "a: 2\nb: 1\n"} {
		w := newWorld(t)
		w.release("1.0.0", files{"config.yaml": "a: 1\nb: 1\n"})
		w.install(w.repo.URL())
		expect.Equal(t, "findings at first", w.damageFound(), "")
		base := objectOf("a: 1\nb: 1\n")
		w.edit(files{"config.yaml": "a: 1\nb: mine\n", base: damage})
		if got := w.damageFound(); !strings.Contains(got, base+" is damaged") {
			t.Errorf("doctor says %q", got)
		}

		w.release("2.0.0", files{"config.yaml": "a: 2\nb: 1\n"})
		w.update() // the release holds this base too
		w.want("config.yaml", "a: 2\nb: mine\n")
	}
}

func TestADamagedBaseThatNoCommitHoldsStopsTheUpdate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"config.yaml": "a: 1\n", "mcp.json": `{"mcpServers": {"s": {"command": "x"}}}`})
	w.install(w.repo.URL())
	shipped := w.read("config.yaml")
	w.edit(files{"config.yaml": shipped + "b: mine\n", objectOf(shipped): ""})
	w.release("2.0.0", files{"config.yaml": "a: 2\n"})
	_, err := update.Plan(t.Context(), w.home(), "bot", update.Options{})
	expect.Error(t, "update", err, filepath.FromSlash(objectOf(shipped))+" is damaged")

	w.check(os.Remove(filepath.Join(w.dir, objectOf(shipped)))) // as the hint says
	expect.Equal(t, "doctor", w.damageFound(), "the saved copy of config.yaml as it was shipped is gone\n")
	w.apply(w.settle(w.plan(), install.Theirs()))
	if got := w.read("config.yaml"); !strings.Contains(got, "a: 2") {
		t.Errorf("config.yaml is %q", got)
	}
}

func TestRollbackNeverWritesADamagedCopy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "one\n"})
	w.install(w.repo.URL())
	w.edit(files{"SOUL.md": "mine\n"})
	w.apply(w.profile().PlanRestore(t.Context(), "SOUL.md"))
	w.edit(files{objectOf("mine\n"): "mind\n"})
	before := w.contents()
	plan, err := w.profile().PlanRollback(t.Context(), 0)
	if err == nil {
		_, err = plan.Apply(t.Context())
	}
	if !errors.Is(err, blob.ErrDamaged) || !maps.Equal(w.contents(), before) {
		t.Errorf("rollback: %v, and the profile is %q", err, w.contents())
	}
}

func TestPruningGoesOnPastADamagedEntry(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: makes 15 releases")
	}
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "1\n"})
	w.install(w.repo.URL())
	w.edit(files{"SOUL.md": "my only copy\n"})
	w.apply(w.profile().PlanRestore(t.Context(), "SOUL.md"))
	w.edit(files{state + "history/2.json": ""})
	var res *install.Result
	for n := 2; n <= 15; n++ {
		w.release(fmt.Sprintf("%d.0.0", n), files{"SOUL.md": fmt.Sprintln(n)})
		res = w.apply(w.plan(), nil)
	}
	if len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], "2.json is damaged") || !strings.Contains(w.damageFound(), "2.json is damaged") {
		t.Errorf("the warnings are %q, and doctor says %q", res.Warnings, w.damageFound())
	}
	entries, err := os.ReadDir(filepath.Join(w.dir, state, "history"))
	w.check(err)
	expect.Equal(t, "entries, the damaged one included", len(entries), 11)
	if _, err := os.Stat(filepath.Join(w.dir, objectOf("2\n"))); err == nil {
		t.Error("an object of a dropped change is still there")
	}
	w.want(objectOf("my only copy\n"), "my only copy\n")
	w.rollback(0)
	w.want("SOUL.md", "14\n")
}

func TestAPlanThatWasOvertakenIsNoConflict(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "one\n"})
	w.install(w.repo.URL())
	w.release("2.0.0", files{"SOUL.md": "two\n"})
	late := w.profile()
	w.update()
	w.release("3.0.0", files{"SOUL.md": "three\n"})
	home := w.home()
	src, err := home.ParseSource(w.repo.URL())
	w.check(err)
	release, err := home.Resolve(t.Context(), src, distro.ResolveOptions{})
	w.check(err)
	_, err = late.PlanRelease(t.Context(), release, install.MergeConfig)
	expect.Error(t, "the late plan", err, "changed by another process")
}
