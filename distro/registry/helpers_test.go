package registry

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// world is a user who has added the registry acme, and the author of "bot".
type world struct {
	testing.TB
	dir    string
	keeper *gittest.Repo // acme
	bot    *gittest.Repo
}

func newRegistry(t testing.TB, files gittest.Files) *gittest.Repo {
	repo := gittest.New(t)
	repo.Git("config", "receive.denyCurrentBranch", "updateInstead")
	gittest.Files{infoFile: "format: 1\nname: acme\n"}.Write(t, repo.Dir)
	repo.Commit(files)
	return repo
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return worldWith(t, nil)
}

func worldWith(t testing.TB, files gittest.Files) *world {
	w := &world{t, t.TempDir(), newRegistry(t, files), gittest.New(t)}
	_, err := w.set().Add(t.Context(), "acme", w.keeper.URL())
	w.ok(err)
	return w
}

// set opens a new Home, as each command does. Git reaches no server from it.
func (w *world) set() *Set {
	env := append(gittest.Environ(w.dir), "HERMES_HOME="+filepath.Join(w.dir, "root"), "GIT_ALLOW_PROTOCOL=file", "GIT_TRACE="+filepath.Join(w.dir, "trace"))
	home, err := distro.Open(distro.Config{Environ: env, Dir: w.dir, HermesVersion: "0.18.2"})
	w.ok(err)
	w.Cleanup(func() { home.Close() })
	return Attach(home, nil)
}

func bot(version string) gittest.Files {
	return gittest.Files{
		"distribution.yaml":             "name: bot\nversion: " + version + "\ndescription: Reviews at " + version + "\nenv_requires: [{name: TOKEN}, {name: EXTRA, required: false}]\n",
		"skills/code/triage/SKILL.md":   "---\nname: diff-triage\n---\n",
		"skills/code/triage/notes/a.md": "a\n",
	}
}

// key makes an SSH key, and returns its file and its public line.
func (w *world) key() (file, public string) {
	if testing.Short() {
		w.Skip("slow: signs tags with ssh-keygen")
	}
	return gittest.NewKey(w)
}

// tag commits and tags a version of bot, signed if there is a key.
func (w *world) tag(version, key string) string {
	commit := w.bot.Commit(bot(version))
	w.retag("v"+version, key)
	return commit
}

func (w *world) retag(tag, key string) {
	if key == "" {
		w.bot.Git("tag", "-f", "-a", "-m", "Notes", tag)
	} else {
		w.bot.Git("-c", "gpg.format=ssh", "-c", "user.signingKey="+key, "tag", "-f", "-s", "-m", "Notes", tag)
	}
}

func (w *world) publication(version string) Publication {
	return Publication{Registry: "acme", Name: "bot", Source: distro.Source{Location: w.bot.URL(), Ref: "v" + version}}
}

func (w *world) publish(version, key string) string {
	w.Helper()
	commit := w.tag(version, key)
	w.apply(w.set().PlanRelease(w.Context(), w.publication(version)))
	return commit
}

func (w *world) apply(c *Change, err error) {
	w.Helper()
	w.ok(err)
	w.ok(c.Apply(w.Context()))
}

func (w *world) read(file string) string {
	w.Helper()
	data, err := os.ReadFile(file)
	w.ok(err)
	return string(data)
}

func (w *world) entry() string { return w.read(filepath.Join(w.keeper.Dir, "profiles", "bot.yaml")) }

// edit has the keeper change bot's entry.
func (w *world) edit(old, replacement string) {
	w.Helper()
	w.mentions([]string{w.entry()}, old)
	w.keeper.Commit(gittest.Files{"profiles/bot.yaml": strings.Replace(w.entry(), old, replacement, 1)})
}

// list has the keeper record a tag by hand.
func (w *world) list(version, commit string) {
	w.edit("releases:\n", fmt.Sprintf("releases:\n  - {version: %s, tag: v%[1]s, commit: %s}\n", version, commit))
}

func (w *world) resolve(text string, opts distro.ResolveOptions) (*distro.Release, error) {
	home := w.set().home
	src, err := home.ParseSource(text)
	w.ok(err)
	return home.Resolve(w.Context(), src, opts)
}

func (w *world) install(text string) *distro.Release {
	w.Helper()
	r, err := w.resolve(text, distro.ResolveOptions{})
	w.ok(err)
	return r
}

func (w *world) update(o distro.Origin, trust distro.Trust) (*distro.Release, error) {
	return w.set().home.Resolve(w.Context(), o.From(), distro.ResolveOptions{Installed: &o, Trust: trust, AcceptMovedTag: true})
}

func (w *world) updated(o distro.Origin) *distro.Release {
	w.Helper()
	r, err := w.update(o, distro.Trust{})
	w.ok(err)
	return r
}

func (w *world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("(-want +got)\n%s", diff)
	}
}

func (w *world) mentions(lines []string, want ...string) {
	w.Helper()
	text := strings.Join(lines, "\n")
	for _, part := range want {
		if !strings.Contains(text, part) {
			w.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func (w *world) fails(err error, want ...string) {
	w.Helper()
	if err == nil {
		w.Fatalf("no error; want %q", want)
	}
	details, hints := problem.Advice(err)
	w.mentions(slices.Concat([]string{err.Error()}, details, hints), want...)
}

func (w *world) refused(err error, want ...string) {
	w.Helper()
	if w.fails(err, want...); !errors.Is(err, distro.ErrRefused) {
		w.Errorf("%v is no refusal", err)
	}
}

// errOf keeps the error of a call that also returns a value.
func errOf[T any](_ T, err error) error { return err }
