package gitstore

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// fails checks that the message, details and hints of err hold each of want,
// and returns them.
func (u *user) fails(err error, want ...string) string {
	u.Helper()
	if err == nil {
		u.Fatalf("no error; want %q", want)
	}
	details, hints := problem.Advice(err)
	text := strings.Join(slices.Concat([]string{err.Error()}, details, hints), "\n")
	for _, part := range want {
		if !strings.Contains(text, part) {
			u.Errorf("%q is not in:\n%s", part, text)
		}
	}
	return text
}

// served makes a repository of servedFiles, and returns its parent and its name.
func served(t *testing.T) (root, name string) {
	remote := gittest.New(t)
	remote.Commit(servedFiles)
	return filepath.Dir(remote.Dir), "/" + filepath.Base(remote.Dir)
}

var servedFiles = map[string]string{"a": "1"}

func TestHTTP(t *testing.T) {
	t.Parallel()
	root, name := served(t)
	server, err := gittest.ServeHTTP(root)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	location := server.URL + name

	t.Run("credential helper", func(t *testing.T) {
		u := newUser(t)
		u.ok(server.Login(u.home))
		u.equal(u.fetchDefault(u.repo(location)), servedFiles)
	})
	t.Run("user name chooses the helper's password", func(t *testing.T) {
		u := newUser(t)
		gittest.Files{".git-credentials": server.URLWith(url.UserPassword("other", "wrong")) + "\n"}.Write(t, u.home)
		u.ok(server.Login(u.home))
		u.equal(u.fetchDefault(u.store().Repo(location, url.User(server.User))), servedFiles)
	})
	t.Run("no login and no prompt", func(t *testing.T) {
		u := newUser(t)
		gittest.Files{"ask": "#!/bin/sh\ntouch asked\n"}.Write(t, u.home)
		u.git.Environ = append(u.git.Environ, "SSH_ASKPASS="+filepath.Join(u.home, "ask"), "GIT_TERMINAL_PROMPT=1")
		_, err := u.repo(location).Refs(t.Context())
		u.fails(err, "terminal prompts disabled", "credential helper")
		u.equal(exists(filepath.Join(u.home, "asked")), false)
	})
	t.Run("push", func(t *testing.T) {
		u, author := newUser(t), gittest.New(t)
		u.ok(server.Login(u.home))
		author.Commit(gittest.Files{"large": noise(1, 3<<19)})
		_, err := Git{Dir: author.Dir, Environ: u.git.Environ}.Run(t.Context(), nil, "push", location, "main:pushed")
		u.ok(err)
	})

	for secret, login := range map[string]*url.Userinfo{
		server.Password[:20]: url.UserPassword(server.User, server.Password),
		server.Token:         url.User(server.Token),
	} {
		t.Run("a login in the URL is written nowhere", func(t *testing.T) {
			u := newUser(t)
			u.ok(gittest.Configure(u.home, "credential", "helper", "store"))
			u.git.Environ = append(u.git.Environ, "GIT_TRACE="+filepath.Join(u.home, "command-lines"))
			u.equal(u.fetchDefault(u.store().Repo(location, login)), servedFiles)
			u.ok(filepath.WalkDir(u.home, func(file string, _ fs.DirEntry, err error) error {
				if data, _ := os.ReadFile(file); bytes.Contains(data, []byte(secret)) || strings.Contains(file, secret) {
					t.Errorf("%s holds it", file)
				}
				return err
			}))
		})
	}

	wrong := rand.Text()
	for _, login := range []*url.Userinfo{url.UserPassword(server.User, wrong), url.User(wrong), nil} {
		t.Run("a wrong login is not printed", func(t *testing.T) {
			u := newUser(t)
			if login == nil {
				u.ok(gittest.Configure(u.home, fmt.Sprintf("url %q", server.URLWith(url.User(wrong))), "insteadOf", server.URL))
			}
			_, err := u.store().Repo(location, login).Refs(t.Context())
			if text := u.fails(err, "credential helper"); strings.Contains(text, wrong) {
				t.Error(text)
			}
		})
	}
}

func TestSSH(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("no ssh client")
	}
	root, name := served(t)
	server, err := gittest.ServeSSH(root)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()

	for _, location := range []string{server.URL + name, "git@" + gittest.SSHAlias + ":" + name[1:]} {
		u := newUser(t)
		u.ok(server.Login(u.home))
		u.equal(u.fetchDefault(u.repo(location)), servedFiles)
	}

	// Either would have ssh ask a question.
	for missing, hint := range map[string]string{gittest.SSHKeyFile: "ssh-agent", gittest.SSHKnownHosts: "known_hosts"} {
		u := newUser(t)
		u.ok(server.Login(u.home))
		u.ok(os.Remove(filepath.Join(u.home, missing)))
		gittest.Files{"ask": "#!/bin/sh\ntouch asked\n"}.Write(t, u.home)
		u.git.Environ = append(u.git.Environ, "SSH_ASKPASS="+filepath.Join(u.home, "ask"), "SSH_ASKPASS_REQUIRE=force")
		_, err := u.repo(server.URL + name).Refs(t.Context())
		u.fails(err, hint)
		u.equal(exists(filepath.Join(u.home, "asked")), false)
		u.hasNoStore()
	}
}

func TestLocationIsNeverAnOptionOrAProgram(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.ok(gittest.Configure(u.home, "protocol", "allow", "always"))
	for _, location := range []string{"--upload-pack=touch ran", "ext::touch ran", "ext://touch ran", "fd::0"} {
		if _, err := u.repo(location).Refs(t.Context()); !errors.Is(err, problem.ErrUsage) {
			t.Errorf("%s: %v", location, err)
		}
	}
	u.equal(exists(filepath.Join(u.home, "ran")), false)
}

func TestWithoutGit(t *testing.T) {
	t.Parallel()
	u := newUser(t, "PATH="+t.TempDir())
	_, err := u.repo(u.home).Refs(t.Context())
	u.fails(err, "git is not on PATH", "install git")
}

// The connection belongs to a child of git, and closes only when that ends.
func TestCancelEndsGitAndItsChildren(t *testing.T) {
	t.Parallel()
	for _, interactive := range []bool{false, true} {
		if _, err := exec.LookPath("ps"); interactive && err != nil {
			t.Skip("no ps")
		}
		u := newUser(t)
		u.git.Interactive = interactive
		silent, err := net.Listen("tcp", "127.0.0.1:0")
		u.ok(err)
		defer silent.Close()

		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error, 1)
		r := u.repo("http://" + silent.Addr().String() + "/bot")
		go func() {
			done <- r.Fetch(ctx, At(id(strings.Repeat("1", 40))))
			silent.Close()
		}()
		conn, err := silent.Accept()
		cancel()
		u.ok(err)
		defer conn.Close()

		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		u.ok(conn.SetReadDeadline(time.Now().Add(20 * time.Second)))
		if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("interactive %v: a child of git is still connected", interactive)
		}
		u.hasNoStore()
	}
}

func TestFullDiskIsNotBlamedOnTheAddress(t *testing.T) {
	r := New(t.TempDir(), Git{}).Repo("/srv/bot.git", nil)
	for stderr, ours := range map[string]bool{
		"fatal: write error: No space left on device\nfatal: fetch-pack: invalid index-pack output\n": true,
		"fatal: sha1 file 'tmp_idx_a' write error. Out of diskspace\n":                                true,
		"fatal: write error: Disk quota exceeded\n":                                                   true,
		"remote: fatal: write error: No space left on device\nfatal: early EOF\n":                     false,
	} {
		_, hints := problem.Advice(r.explain("fetch", &gitcmd.Failure{Code: 128, Stderr: stderr}))
		if strings.Contains(strings.Join(hints, "\n"), "free some space") != ours {
			t.Errorf("%q has the hints %q", stderr, hints)
		}
	}
}
