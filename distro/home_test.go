package distro

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// user is a recipient with Hermes 0.18.2. Each call opens a new Home, as each
// command does.
type user struct {
	testing.TB
	dir string
	cfg Config
}

func newUser(t testing.TB) *user {
	dir := t.TempDir()
	env := append(gittest.Environ(dir), "HERMES_HOME="+filepath.Join(dir, "root"), "GIT_TRACE="+filepath.Join(dir, "trace"))
	return &user{t, dir, Config{Environ: env, Dir: dir, HermesVersion: "0.18.2"}}
}

func (u *user) open() *Home {
	u.Helper()
	h, err := Open(u.cfg)
	u.ok(err)
	u.Cleanup(func() { h.Close() })
	return h
}

func (u *user) source(text string) Source {
	u.Helper()
	src, err := u.open().ParseSource(text)
	u.ok(err)
	return src
}

func (u *user) resolve(text string) (*Release, error) {
	u.Helper()
	return u.open().Resolve(u.Context(), u.source(text), ResolveOptions{})
}

func (u *user) install(text string) *Release {
	u.Helper()
	return u.must(u.resolve(text))
}

// update resolves from o, with --ref if ref is not "".
func (u *user) update(o Origin, ref string) (*Release, error) {
	src := o.From()
	if ref != "" {
		src.Ref = ref
	}
	return u.open().Resolve(u.Context(), src, ResolveOptions{Installed: &o, ExplicitRef: ref != ""})
}

func (u *user) must(r *Release, err error) *Release {
	u.Helper()
	u.ok(err)
	return r
}

func (u *user) render(r *Release) *payload.Payload {
	u.Helper()
	p, err := r.Render(u.Context(), payload.Options{})
	u.ok(err)
	return p
}

// is checks a release against "FOLLOWS VERSION TAG-OR-BRANCH [in PATH] [newer VERSION]".
func (u *user) is(r *Release, want string) {
	u.Helper()
	got := strings.TrimSpace(fmt.Sprint(r.Follows, " ", r.Version, " ", r.Tag, r.Branch))
	if r.Path != "" {
		got += " in " + r.Path
	}
	if r.Newer != "" {
		got += " newer " + r.Newer
	}
	if got != want {
		u.Errorf("got %q, want %q; warnings: %q", got, want, r.Warnings)
	}
}

func (u *user) ok(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) equal(got, want any) {
	u.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		u.Errorf("(-want +got)\n%s", diff)
	}
}

func (u *user) mentions(lines []string, want ...string) string {
	u.Helper()
	text := strings.Join(lines, "\n")
	for _, part := range want {
		if !strings.Contains(text, part) {
			u.Errorf("%q is not in:\n%s", part, text)
		}
	}
	return text
}

// fails checks the message, details and hints of err, and returns them.
func (u *user) fails(err error, want ...string) string {
	u.Helper()
	if err == nil {
		u.Fatalf("no error; want %q", want)
	}
	details, hints := problem.Advice(err)
	return u.mentions(slices.Concat([]string{err.Error()}, details, hints), want...)
}

func (u *user) refused(err error, want ...string) {
	u.Helper()
	if u.fails(err, want...); !errors.Is(err, ErrRefused) {
		u.Errorf("%v is no refusal", err)
	}
}

var gitCommand = regexp.MustCompile(`built-in: git (ls-remote|fetch|init|gc|maintenance) `)

// gitRan returns git's main commands since the last call.
func (u *user) gitRan() (commands []string) {
	file := filepath.Join(u.dir, "trace")
	trace, _ := os.ReadFile(file)
	u.ok(os.RemoveAll(file))
	for _, match := range gitCommand.FindAllStringSubmatch(string(trace), -1) {
		commands = append(commands, match[1])
	}
	return commands
}

func (u *user) hasNoStore() {
	u.Helper()
	if _, err := os.Stat(filepath.Join(u.dir, "root")); !errors.Is(err, fs.ErrNotExist) {
		u.Errorf("the store exists (%v)", err)
	}
}

// bot is a distribution called "bot" at the top.
func bot(version string, more ...string) gittest.Files { return botIn("", "bot", version, more...) }

func botIn(dir, name, version string, more ...string) gittest.Files {
	return gittest.Files{
		dir + "distribution.yaml": fmt.Sprintf("name: %s\nversion: %s\n%s\n", name, version, strings.Join(more, "\n")),
		dir + "SOUL.md":           "I am " + name + " " + version + "\n",
	}
}

func TestHermesVersionIsAskedOnceAndOnlyIfNeeded(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for Hermes is a shell script")
	}
	u, dir := newUser(t), t.TempDir()
	asked := filepath.Join(u.dir, "asked")
	gittest.Files{"bin/hermes": "#!/bin/sh\necho x >>'" + asked + "'\necho 'Hermes Agent v0.17.0 (2026.6.1)'\n"}.Write(t, u.dir)
	u.cfg.HermesVersion = ""
	u.cfg.Environ = append(u.cfg.Environ, "PATH="+filepath.Join(u.dir, "bin"))
	timesAsked := func() int {
		data, _ := os.ReadFile(asked)
		return strings.Count(string(data), "x")
	}

	bot("1.0.0").Write(t, dir)
	u.install(dir)
	u.equal(timesAsked(), 0)

	bot("1.0.0", `hermes_requires: ">=0.18"`).Write(t, dir)
	for range 2 {
		_, err := u.resolve(dir)
		u.fails(err, "needs Hermes >=0.18", "0.17.0", "--hermes-version")
	}
	u.equal(timesAsked(), 1)

	u.ok(os.Remove(filepath.Join(u.dir, "bin/hermes")))
	u.mentions(u.install(dir).Warnings, "hermes_requires is not checked")

	u.cfg.Environ = append(u.cfg.Environ, "HERMES_DISTRO_HERMES_VERSION=0.19")
	u.equal(len(u.install(dir).Warnings), 0)

	u.cfg.HermesVersion = "newest"
	_, err := Open(u.cfg)
	u.fails(err, `"newest" is not a version`)
}
