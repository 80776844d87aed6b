package install_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/update"
)

// The test binary, started with this variable, is a program that updates "bot".
const updaterVariable = "HERMES_DISTRO_TEST_UPDATER"

func TestMain(m *testing.M) {
	if os.Getenv(updaterVariable) == "" {
		m.Run()
	} else if err := updater(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func updater(ctx context.Context) error {
	home, err := distro.Open(distro.Config{Environ: os.Environ()})
	if err != nil {
		return err
	}
	defer home.Close()
	plan, err := update.Plan(ctx, home, "bot", update.Options{Ref: "latest"})
	if err == nil {
		_, err = plan.Apply(ctx)
	}
	return err
}

func (w *world) startUpdater() (*exec.Cmd, <-chan error) {
	w.t.Helper()
	self, err := os.Executable()
	w.check(err)
	cmd := exec.Command(self)
	cmd.Env, cmd.Stderr = append(cmd.Env, append(w.env, updaterVariable+"=1")...), os.Stderr
	w.check(cmd.Start())
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	return cmd, done
}

func manyFiles(n int, text string) files {
	many := files{}
	for i := range n {
		many[fmt.Sprintf("skills/s%02d/f%04d.md", i/100, i)] = fmt.Sprintf("%s %d\n", text, i)
	}
	return many
}

// holds returns the version that the receipt names, once it has checked that
// the files are exactly that version's.
func (w *world) holds(trees map[string]files) string {
	w.t.Helper()
	p := w.profile()
	got := w.contents()
	maps.DeleteFunc(got, func(name, _ string) bool { return !strings.HasPrefix(name, "skills/") })
	same := func(got, want string) bool { return strings.HasSuffix(got, " "+want) }
	if !maps.EqualFunc(got, trees[p.Receipt.Version], same) || p.Manifest.Version != p.Receipt.Version {
		w.t.Fatalf("the receipt says %s, but the files are not all of that version", p.Receipt.Version)
	}
	for _, name := range []string{"journal", "staging"} {
		if _, err := os.Stat(filepath.Join(w.dir, "local/hermes-distro", name)); err == nil {
			w.t.Errorf("%s is left over", name)
		}
	}
	return p.Receipt.Version
}

func TestKilledUpdateLeavesOldOrNew(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: updates 2,000 files three times")
	}
	t.Parallel()
	w := newWorld(t)
	trees := map[string]files{"1.0.0": manyFiles(2000, "old"), "2.0.0": manyFiles(2000, "new")}
	w.release("1.0.0", trees["1.0.0"])
	w.install(w.repo.URL())
	w.release("2.0.0", trees["2.0.0"])

	exists := func(name string) func() bool {
		return func() bool {
			_, err := os.Stat(filepath.Join(w.dir, "local/hermes-distro", name))
			return err == nil
		}
	}
	halfSwapped := func() bool {
		data, _ := os.ReadFile(filepath.Join(w.dir, "skills/s10/f1000.md"))
		return strings.HasPrefix(string(data), "new")
	}
	for _, moment := range []struct {
		name    string
		reached func() bool
	}{{"staging", exists("staging")}, {"journal", exists("journal")}, {"half of the swaps", halfSwapped}} {
		if w.profile().Receipt.Version == "2.0.0" {
			w.rollback(0)
		}
		cmd, done := w.startUpdater()
		for len(done) == 0 && !moment.reached() {
			time.Sleep(200 * time.Microsecond)
		}
		_ = cmd.Process.Kill() // on a fast machine it may have ended
		t.Logf("killed at %s (%v): %s", moment.name, <-done, w.holds(trees))
	}
	if got := w.holds(trees); got != "2.0.0" {
		t.Errorf("a change that had begun to swap files ended at %s", got)
	}
}

func TestTwoUpdatesAtOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: updates 300 files in two processes")
	}
	t.Parallel()
	w := newWorld(t)
	trees := map[string]files{"1.0.0": manyFiles(300, "old"), "2.0.0": manyFiles(300, "new")}
	w.release("1.0.0", trees["1.0.0"])
	w.install(w.repo.URL())
	w.release("2.0.0", trees["2.0.0"])

	_, first := w.startUpdater()
	_, second := w.startUpdater()
	w.check(<-first)
	w.check(<-second)
	history, err := w.profile().History()
	if got := w.holds(trees); got != "2.0.0" || len(history) != 2 {
		t.Errorf("version %s after %d changes, %v; want one update", got, len(history), err)
	}
}
