package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestCompletions(t *testing.T) {
	runScripts(t, "testdata/complete", map[string]scriptCommand{"offers": offers})
}

// offers CANDIDATES WORD... completes the last word. The candidates are
// separated by commas, and in order.
func offers(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) < 2, "offers CANDIDATES WORD...")
	ts.Check(ts.Exec("hermes-distro", append([]string{"__completeNoDesc"}, args[1:]...)...))
	lines := strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n")
	if got := strings.Join(lines[:len(lines)-1], ","); got != args[0] { // the last line is for the shell
		ts.Fatalf("offered %q, want %q", got, args[0])
	}
}

func TestCompletionNeitherPromptsNorHangs(t *testing.T) {
	skipIfShort(t)
	for name, respond := range map[string]http.HandlerFunc{
		"login": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
		},
		"silence": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var reached atomic.Bool
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				reached.Store(true)
				respond(w, r)
			}))
			defer server.Close()
			home := t.TempDir()
			gittest.Files{"askpass": "#!/bin/sh\necho > \"$HOME/asked\"\n"}.Write(t, home)

			cmd := exec.CommandContext(t.Context(), "hermes-distro", "__complete", "install", server.URL+"/bot.git#")
			cmd.Env = append(gittest.Environ(home), "GIT_ASKPASS="+filepath.Join(home, "askpass"))
			out, err := cmd.Output()
			if err != nil || !strings.HasPrefix(string(out), ":") || !reached.Load() {
				t.Errorf("output %q, error %v, server reached: %v; want the server asked and no candidate", out, err, reached.Load())
			}
			if _, err := os.Stat(filepath.Join(home, "asked")); err == nil {
				t.Error("git asked for a login")
			}
		})
	}
}
