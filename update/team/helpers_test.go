package team_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update/team"
)

var frozen = team.Options{Frozen: true}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(explain(err))
	}
}

// explain gives all that a user would read of err.
func explain(err error) string {
	details, hints := problem.Advice(err)
	return fmt.Sprint(err, details, hints)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(data)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func botFiles(version string) gittest.Files {
	return gittest.Files{
		"distribution.yaml": "name: bot\nversion: " + version + "\n",
		"SOUL.md":           "You are " + version + ".\n",
		"config.yaml":       "agent:\n  max_turns: 10\n  edition: v" + version + "\n",
	}
}

// newBot returns a repository with a release of each version.
func newBot(t *testing.T, versions ...string) *gittest.Repo {
	repo := gittest.New(t)
	publish(repo, versions...)
	return repo
}

func publish(repo *gittest.Repo, versions ...string) {
	for _, version := range versions {
		repo.Release("v"+version, botFiles(version))
	}
}

// machine is a Hermes home that syncs the team file in dir.
type machine struct {
	t         *testing.T
	user, dir string
}

func newMachine(t *testing.T, layout string, args ...any) *machine {
	m := &machine{t, t.TempDir(), t.TempDir()}
	m.describe(layout, args...)
	return m
}

// another returns an empty home with the same team file and lock.
func (m *machine) another() *machine { return &machine{m.t, m.t.TempDir(), m.dir} }

func (m *machine) describe(layout string, args ...any) {
	gittest.Files{"hermes-team.yaml": fmt.Sprintf(layout, args...)}.Write(m.t, m.dir)
}

// home is new each time, as it is for each run of a program.
func (m *machine) home() *distro.Home {
	environ := append(gittest.Environ(m.user), "HERMES_HOME="+m.path(""))
	home, err := distro.Open(distro.Config{Environ: environ, Dir: m.user, HermesVersion: "0.18.2"})
	check(m.t, err)
	m.t.Cleanup(func() { check(m.t, home.Close()) })
	return home
}

func (m *machine) path(name string) string { return filepath.Join(m.user, "hermes", name) }

func (m *machine) lock() string { return read(m.t, m.dir, "hermes-team.lock") }

func (m *machine) try(opts team.Options) (*team.Plan, error) {
	plan, err := team.Sync(m.t.Context(), m.home(), m.dir, opts)
	if err == nil {
		_, err = plan.Apply(m.t.Context())
	}
	return plan, err
}

func (m *machine) sync(opts team.Options) *team.Plan {
	m.t.Helper()
	plan, err := m.try(opts)
	check(m.t, err)
	return plan
}

func (m *machine) fails(opts team.Options, words ...string) {
	m.t.Helper()
	_ = m.failure(opts, words...) // of any kind
}

func (m *machine) refuses(opts team.Options, words ...string) {
	m.t.Helper()
	same(m.t, true, errors.Is(m.failure(opts, words...), distro.ErrRefused))
}

// failure expects a sync to fail, to say so in these words, and to change nothing
// but the store.
func (m *machine) failure(opts team.Options, words ...string) error {
	m.t.Helper()
	before := m.state("profiles", "team")
	_, err := m.try(opts)
	if err == nil {
		m.t.Fatalf("sync succeeded; want %q", words)
	}
	contains(m.t, explain(err), words...)
	same(m.t, before, m.state("profiles", "team"))
	return err
}

// idle expects a sync to have nothing to do, and to write nothing anywhere.
func (m *machine) idle(opts team.Options) *team.Plan {
	m.t.Helper()
	before := m.state("")
	plan := m.sync(opts)
	same(m.t, true, plan.Empty())
	same(m.t, before, m.state(""))
	return plan
}

func (m *machine) open(name string) *install.Profile {
	m.t.Helper()
	p, err := install.Open(m.t.Context(), m.home(), name)
	check(m.t, err)
	return p
}

func (m *machine) apply(plan *install.Plan, err error) {
	m.t.Helper()
	check(m.t, err)
	_, err = plan.Apply(m.t.Context())
	check(m.t, err)
}

func (m *machine) has(name, version string) {
	m.t.Helper()
	same(m.t, "You are "+version+".\n", read(m.t, m.path("profiles"), name, "SOUL.md"))
}

func walk(t *testing.T, root string, visit func(path string, info fs.FileInfo)) {
	if _, err := os.Stat(root); err != nil {
		return
	}
	check(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			visit(path, info)
		}
		return err
	}))
}

// state describes every file beside the team file and in the home's folders.
func (m *machine) state(folders ...string) map[string]string {
	files := map[string]string{}
	note := func(path string, info fs.FileInfo) {
		files[path] = fmt.Sprint(info.Mode(), info.ModTime(), read(m.t, path))
	}
	walk(m.t, m.dir, note)
	for _, folder := range folders {
		walk(m.t, m.path(folder), note)
	}
	return files
}

var stamp = regexp.MustCompile(`installed_at: .*`)

// shipped gives the installed files, without the time of installation.
func (m *machine) shipped() map[string]string {
	files := map[string]string{}
	walk(m.t, m.path(""), func(path string, info fs.FileInfo) {
		if name := filepath.ToSlash(strings.TrimPrefix(path, m.path(""))); !strings.Contains(name, "/hermes-distro/") {
			files[name] = info.Mode().String() + stamp.ReplaceAllString(read(m.t, path), "")
		}
	})
	return files
}
