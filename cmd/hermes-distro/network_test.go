//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// hosted is a home, and the sources a, b and c on one private server.
type hosted struct {
	*testing.T
	home, root string
	server     *gittest.HTTPServer
	repos      map[string]*gittest.Repo
}

func newHosted(t *testing.T) *hosted {
	skipIfShort(t)
	t.Parallel()
	h := &hosted{T: t, home: t.TempDir(), root: t.TempDir(), repos: map[string]*gittest.Repo{}}
	var err error
	h.server, err = gittest.ServeHTTP(h.root)
	h.ok(err)
	t.Cleanup(h.server.Close)
	team := []byte("profiles:\n")
	for _, name := range []string{"a", "b", "c"} {
		h.repos[name] = gittest.New(t)
		h.ok(os.Symlink(h.repos[name].Dir, filepath.Join(h.root, name)))
		h.release(name, "1.0.0")
		team = fmt.Appendf(team, "  %s:\n    source: %s/%[1]s\n", name, h.server.URL)
	}
	gittest.Files{"hermes-team.yaml": string(team)}.Write(t, h.home)
	return h
}

func (h *hosted) ok(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *hosted) release(name, version string) {
	h.repos[name].Release("v"+version, gittest.Files{"distribution.yaml": "name: " + name + "\nversion: " + version + "\n", "SOUL.md": version + "\n"})
}

func (h *hosted) run(code int, args string, words ...string) string {
	h.Helper()
	out, err := inHome(h.home, strings.Fields(args)...).CombinedOutput()
	for _, word := range words {
		if !strings.Contains(string(out), word) {
			h.Errorf("%s does not say %q:\n%s", args, word, out)
		}
	}
	if exitCode(err) != code {
		h.Fatalf("%s: %v\n%s", args, err, out)
	}
	return string(out)
}

// onTerminal runs a command that succeeds, and answers each prompt by its first
// word. It returns the screen, and the first letters of the prompts.
func (h *hosted) onTerminal(args string, answers map[string]string) (screen, prompts string) {
	h.Helper()
	cmd := inHome(h.home, strings.Fields(args)...)
	terminal, err := pty.Start(cmd)
	h.ok(err)
	defer terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	for in, seen := bufio.NewReader(terminal), 0; ; {
		text, err := in.ReadString(' ')
		screen += text
		if err != nil {
			break
		}
		for word, answer := range answers {
			if strings.Contains(screen[seen:], word) && (strings.HasSuffix(screen, "': ") || strings.HasSuffix(screen, ")? ")) {
				time.Sleep(100 * time.Millisecond) // in which another prompt could cut in
				_, _ = terminal.WriteString(answer + "\n")
				seen, prompts = len(screen), prompts+word[:1]
			}
		}
	}
	if err := cmd.Wait(); err != nil {
		h.Fatalf("%s: %v\n%s", args, err, screen)
	}
	return screen, prompts
}

func TestPromptsTakeTurns(t *testing.T) {
	h := newHosted(t)
	signIn := func(args, want string) {
		t.Helper()
		screen, prompts := h.onTerminal(args, map[string]string{"Username": h.server.User, "Password": h.server.Password})
		if prompts != want || strings.Contains(screen, h.server.Password[:20]) {
			t.Errorf("%s has the prompts %q, not %q:\n%s", args, prompts, want, screen)
		}
	}
	signIn("sync -y", strings.Repeat("UP", 6)) // to list and to fetch
	signIn("update --all -y", strings.Repeat("UP", 3))
	h.ok(gittest.Configure(h.home, "credential", "helper", "store"))
	signIn("outdated", "UP")

	// The server answers nobody until all three are asking.
	for _, args := range []string{"outdated", "update --all -y"} {
		var asking atomic.Int32
		all := make(chan struct{})
		h.server.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if asking.Add(1) == 3 {
				close(all)
			}
			select {
			case <-all:
				next.ServeHTTP(w, r)
			case <-r.Context().Done():
			}
		})
		signIn(args+" --timeout 10", "")
	}
}

func TestQuestionOfSSHReachesTheTerminal(t *testing.T) {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("no ssh client")
	}
	h := newHosted(t)
	server, err := gittest.ServeSSH(h.root)
	h.ok(err)
	defer server.Close()
	h.ok(server.Login(h.home))
	h.ok(os.Remove(filepath.Join(h.home, gittest.SSHKnownHosts)))
	if screen, prompts := h.onTerminal("install -y "+server.URL+"/a", map[string]string{"Are you sure": "yes"}); prompts != "A" {
		t.Errorf("the prompts are %q:\n%s", prompts, screen)
	}
}

func TestSilentServerStopsNoOtherUpdate(t *testing.T) {
	h := newHosted(t)
	h.server.MakePublic()
	h.run(0, "sync -y")
	h.release("c", "1.1.0")
	h.server.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasPrefix(r.URL.Path, "/a/") {
			gittest.Delay(time.Hour)(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	h.run(1, "update --all -y --timeout 3", "sent nothing for 3 s", "1 updated, 1 up to date, 1 failed (a)")
	h.run(2, "update --all --timeout soon", "not a time")

	h.repos["a"].Git("remote", "add", "origin", h.server.URL+"/a")
	h.repos["a"].Commit(gittest.Files{"SOUL.md": "Later.\n"})
	publish := inHome(h.home, "publish", h.repos["a"].Dir, "--bump", "patch", "-y")
	publish.Env = append(publish.Env, "HERMES_DISTRO_TIMEOUT=1")
	if out, err := publish.CombinedOutput(); exitCode(err) != 1 || !strings.Contains(string(out), "sent nothing for 1 s") {
		t.Errorf("publish: %v\n%s", err, out)
	}
}

func TestDamagedStoreIsReportedAndHeals(t *testing.T) {
	h := newHosted(t)
	h.server.MakePublic()
	h.run(0, "install -y "+h.server.URL+"/a")
	h.release("a", "1.1.0")
	h.run(0, "outdated", "1.1.0")
	packs, _ := filepath.Glob(filepath.Join(h.home, "hermes-distro/store/*/objects/pack/*.pack"))
	for _, pack := range packs {
		data, err := os.ReadFile(pack)
		h.ok(err)
		data[len(data)-40] ^= 1
		h.ok(os.Remove(pack))
		h.ok(os.WriteFile(pack, data, 0o600))
	}
	h.run(0, "doctor", "store-damaged")
	h.run(0, "update a -y", "1.1.0")
	if out := h.run(0, "doctor"); strings.Contains(out, "store-damaged") {
		t.Error(out)
	}
}
