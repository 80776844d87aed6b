package publish_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

type files = gittest.Files

const manifestText = "# Our bot.\nname: bot\nversion: 1.0.0 # set by publish\n"

func must[T any](v T, err error) T {
	if err != nil {
		panic(said(err))
	}
	return v
}

// said is all that a user would be told of an error.
func said(err error) string {
	details, hints := problem.Advice(err)
	return fmt.Sprint(err, details, hints)
}

func skill(name string) string {
	return "---\nname: " + name + "\ndescription: Does " + name + ".\n---\nOne.\n\nTwo.\n\nThree.\n"
}

// author has a Hermes home, a repository and its empty remote.
type author struct {
	*gittest.Repo
	t      *testing.T
	home   *distro.Home
	remote string
}

func newAuthor(t *testing.T) *author {
	t.Parallel()
	home := must(distro.Open(distro.Config{Environ: gittest.Environ(t.TempDir()), HermesVersion: "0.18.2"}))
	t.Cleanup(func() { home.Close() })
	a := &author{gittest.New(t), t, home, t.TempDir()}
	a.Git("init", "-q", "--bare", "--template=", "-b", "main", a.remote)
	a.Git("remote", "add", "origin", a.remote)
	return a
}

func (a *author) profile() string { return a.home.Hermes().ProfileDir("bot") }

func (a *author) onRemote(args ...string) string {
	return a.Git(append([]string{"--git-dir", a.remote}, args...)...)
}

func (a *author) publish(folder string, opts publish.Options) (*publish.Plan, *publish.Release, error) {
	plan, err := publish.Prepare(a.t.Context(), a.home, filepath.Join(a.Dir, folder), opts)
	if err != nil {
		return nil, nil, err
	}
	release, err := plan.Apply(a.t.Context())
	return plan, release, err
}

func (a *author) mustPublish(folder string, opts publish.Options) (*publish.Plan, *publish.Release) {
	a.t.Helper()
	plan, release, err := a.publish(folder, opts)
	if err != nil {
		a.t.Fatal(said(err))
	}
	return plan, release
}

func (a *author) state() string {
	return fmt.Sprint(a.Git("for-each-ref"), a.Git("ls-files", "--stage"), a.onRemote("for-each-ref"), listing(a.Dir, ".git"))
}

// refused expects a publication to fail, and to leave both repositories as they were.
func (a *author) refused(folder string, opts publish.Options, words ...string) (told string, forSafety bool) {
	a.t.Helper()
	before := a.state()
	_, _, err := a.publish(folder, opts)
	if err == nil {
		a.t.Fatal("it was published")
	}
	if after := a.state(); after != before {
		a.t.Errorf("the state changed from\n%s\nto\n%s", before, after)
	}
	wantAll(a.t, said(err), words...)
	return said(err), errors.Is(err, distro.ErrRefused)
}

func (a *author) hook(gitDir, name, script string) {
	if _, err := exec.LookPath("sh"); err != nil {
		a.t.Skip(err)
	}
	files{"hooks/" + name: "#!/bin/sh\n" + script + "\n"}.Write(a.t, gitDir)
}

func wantAll(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in:\n%s", word, text)
		}
	}
}

func readFile(parts ...string) string { return string(must(os.ReadFile(filepath.Join(parts...)))) }

// listing names and hashes every file under dir, but for those in a folder called skip.
func listing(dir, skip string) string {
	var list strings.Builder
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == skip {
			return fs.SkipDir
		} else if err == nil && d.Type().IsRegular() {
			fmt.Fprintln(&list, name, blob.Sum([]byte(readFile(dir, name))))
		}
		return nil
	})
	return list.String()
}
