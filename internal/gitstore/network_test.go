package gitstore

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func impatientUser(t *testing.T, limit time.Duration) *user {
	u := newUser(t)
	u.git.Limit.Time = limit
	return u
}

// publicly serves servedFiles to anyone, and returns their address.
func publicly(t *testing.T) (*gittest.HTTPServer, string) {
	root, name := served(t)
	server, err := gittest.ServeHTTP(root)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	server.MakePublic()
	return server, server.URL + name
}

func TestSilentServerIsGivenUpOn(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{"http", "https", "ssh", "git"} {
		for _, interactive := range []bool{false, true} {
			t.Run(scheme, func(t *testing.T) {
				t.Parallel()
				if _, err := exec.LookPath("ssh"); scheme == "ssh" && err != nil {
					t.Skip("no ssh client")
				}
				u := impatientUser(t, time.Second)
				u.git.Interactive = interactive
				u.ok(gittest.Configure(u.home, "core", "sshCommand", "ssh -F none"))
				silent, err := net.Listen("tcp", "127.0.0.1:0") // the system accepts for it
				u.ok(err)
				defer silent.Close()
				_, err = u.repo(scheme + "://" + silent.Addr().String() + "/bot").Refs(t.Context())
				u.fails(err, "the server sent nothing for 1 s", "--timeout")
			})
		}
	}
}

func TestSlowTransferIsNotCutOff(t *testing.T) {
	t.Parallel()
	server, location := publicly(t)
	server.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		if !bytes.Contains(answer.Body.Bytes(), []byte("PACK")) {
			_, _ = io.Copy(w, answer.Body)
		}
		for piece := answer.Body.Len()/25 + 1; answer.Body.Len() > 0; time.Sleep(200 * time.Millisecond) {
			_, _ = w.Write(answer.Body.Next(piece))
			w.(http.Flusher).Flush()
		}
	})
	u := impatientUser(t, 3*time.Second)
	u.equal(u.fetchDefault(u.repo(location)), servedFiles)
}

func TestTimeAtAPromptOrInAHookDoesNotCount(t *testing.T) {
	t.Parallel()
	root, name := served(t)
	web, err := gittest.ServeHTTP(root)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(web.Close)
	t.Run("password", func(t *testing.T) {
		t.Parallel()
		u := impatientUser(t, 2*time.Second)
		gittest.Files{"ask": "#!/bin/sh\nsleep 1.5\necho " + web.Token + "\n"}.Write(t, u.home)
		u.git.Environ = append(u.git.Environ, "GIT_ASKPASS="+filepath.Join(u.home, "ask"))
		_, err := u.repo(web.URL + name).Refs(t.Context())
		u.ok(err)
	})
	t.Run("hook", func(t *testing.T) {
		t.Parallel()
		u, author := impatientUser(t, 2*time.Second), gittest.New(t)
		author.Commit(gittest.Files{".git/hooks/pre-push": "#!/bin/sh\nsleep 3\n"})
		u.git.Dir = author.Dir
		_, err := gitcmd.Runner(u.git).Remote(t.Context(), gitcmd.Call{Args: []string{"push", "--progress", root + name, "main:pushed"}, Hooks: true})
		u.ok(err)
	})
}

func TestBusyServerIsTriedAgainBriefly(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusTooManyRequests, http.StatusBadGateway} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			t.Parallel()
			server, location := publicly(t)
			u := newUser(t)
			server.SetFault(gittest.Fail(status, 1))
			u.equal(u.fetchDefault(u.repo(location)), servedFiles)

			server.SetFault(gittest.Fail(status, 100))
			server.Traffic()
			r, ctx := u.repo(location), Together(t.Context())
			for range 2 {
				_, err := r.Refs(ctx)
				u.equal(strings.Contains(u.fails(err, "try again later"), "address"), false)
			}
			requests, _ := server.Traffic()
			u.equal(requests, int64(3))
		})
	}
}

func TestHintsFollowTheCause(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	server, location := publicly(t)
	_, err := u.repo(location + "-none").Refs(t.Context())
	u.fails(err, "check the address")

	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	_, err = u.repo(untrusted.URL + "/bot").Refs(t.Context())
	u.fails(err, "http.sslCAInfo")

	server.Close()
	_, err = u.repo(location).Refs(t.Context())
	text := u.fails(err, "cannot be reached")
	u.equal(strings.Count(text, "\n"), 1) // none of git's traces is left
}

func TestStaticHost(t *testing.T) {
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(remote.Dir, ".git"))))
	defer server.Close()
	for _, version := range []string{"1", "2", "3"} {
		remote.Release("v"+version, gittest.Files{"a": version, "b": "same"})
		if version == "2" {
			remote.Git("repack", "-a", "-d")
		}
		remote.Git("update-server-info")
		r := u.repo(server.URL)
		refs, err := r.Refs(t.Context())
		u.ok(err)
		tag := refs.Tag("v" + version)
		u.ok(r.Fetch(t.Context(), tag, refs.Default))
		u.equal(u.files(r, tag.Commit), map[string]string{"a": version, "b": "same"})
		u.ok(r.Check())
	}
}
