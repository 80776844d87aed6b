package install_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update"
)

type files = gittest.Files

// world is an author's repository, and a recipient's home with the profile "bot".
type world struct {
	t    *testing.T
	repo *gittest.Repo
	env  []string
	dir  string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := newHome(t)
	w.repo = gittest.New(t)
	return w
}

func newHome(t *testing.T) *world {
	t.Helper()
	home := t.TempDir()
	root := filepath.Join(home, "root")
	return &world{
		t: t, dir: filepath.Join(root, "profiles", "bot"),
		env: append(gittest.Environ(home), "HERMES_HOME="+root, "HERMES_DISTRO_HERMES_VERSION=0.18.2"),
	}
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// home opens the home anew, as each run of the program does.
func (w *world) home() *distro.Home {
	w.t.Helper()
	home, err := distro.Open(distro.Config{Environ: w.env})
	w.check(err)
	w.t.Cleanup(func() { _ = home.Close() })
	return home
}

func manifestOf(version string) string { return "name: bot\nversion: " + version + "\n" }

// release publishes a version that changes and removes the given files.
func (w *world) release(version string, changed files, removed ...string) {
	w.t.Helper()
	files{"distribution.yaml": manifestOf(version)}.Write(w.t, w.repo.Dir)
	w.repo.Release("v"+version, changed, removed...)
}

func (w *world) install(source string) {
	w.t.Helper()
	home := w.home()
	src, err := home.ParseSource(source)
	w.check(err)
	w.apply(install.Install(w.t.Context(), home, src, install.Options{}))
}

func (w *world) plan() *install.Plan {
	w.t.Helper()
	plan, err := update.Plan(w.t.Context(), w.home(), "bot", update.Options{})
	w.check(err)
	return plan
}

func (w *world) apply(plan *install.Plan, err error) *install.Result {
	w.t.Helper()
	w.check(err)
	res, err := plan.Apply(w.t.Context())
	w.check(err)
	return res
}

func (w *world) update() {
	w.t.Helper()
	w.apply(w.plan(), nil)
}

func (w *world) settle(plan *install.Plan, side install.Resolution) (*install.Plan, error) {
	return plan.Resolve(w.t.Context(), func(install.Conflict) (install.Resolution, error) { return side, nil })
}

func (w *world) profile() *install.Profile {
	w.t.Helper()
	p, err := install.Open(w.t.Context(), w.home(), "bot")
	w.check(err)
	return p
}

func (w *world) rollback(to int) {
	w.t.Helper()
	w.apply(w.profile().PlanRollback(w.t.Context(), to))
}

func (w *world) edit(changed files) { changed.Write(w.t, w.dir) }

func (w *world) read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(filepath.Join(w.dir, filepath.FromSlash(name)))
	w.check(err)
	return string(data)
}

func (w *world) want(name, content string) {
	w.t.Helper()
	if got := w.read(name); got != content {
		w.t.Errorf("%s = %q, want %q", name, got, content)
	}
}

// contents returns each file of the profile as its mode and its text, less the
// state folder and the lock of the cron jobs.
func (w *world) contents() files {
	w.t.Helper()
	all := files{}
	w.check(fs.WalkDir(os.DirFS(w.dir), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case name == "local":
			return fs.SkipDir
		case err != nil || d.IsDir() || name == "cron/.jobs.lock":
			return err
		}
		info, err := d.Info()
		if err == nil {
			all[name] = info.Mode().String() + " " + w.read(name)
		}
		return err
	}))
	return all
}
