package doctor_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/hermesdistro/hermes-distro/install/doctor"
)

// TestMain lets the test program stand in for a stdio server.
func TestMain(m *testing.M) {
	switch role := os.Getenv("ROLE"); role {
	case "":
		os.Exit(m.Run())
	case "ignores", "quits", "late":
		serveOneAge(role)
	case "crash":
		fmt.Fprintln(os.Stderr, strings.Repeat(os.Getenv("TOKEN"), 3000))
		fmt.Fprintln(os.Stderr, "refused:", os.Getenv("TOKEN"), os.Args[1:])
		os.Exit(3)
	case "child": // lives until it is killed, or the test hangs up
		if conn, err := net.Dial("tcp", os.Getenv("WATCH")); err == nil {
			fmt.Println()
			_, _ = io.Copy(io.Discard, conn)
		}
	default:
		child := exec.Command(os.Args[0])
		child.Env, child.Stderr = append(os.Environ(), "ROLE=child"), os.Stderr
		if ready, err := child.StdoutPipe(); err != nil || child.Start() != nil {
			os.Exit(1)
		} else if _, err := ready.Read(make([]byte, 1)); err != nil {
			os.Exit(1)
		}
		if role == "hang" {
			_ = child.Wait()
			return
		}
		fmt.Println("[notes] ready\n{\"level\": \"info\"}")
		_ = newServer(os.Getenv("GREETING")+os.Getenv("PRIVATE")).Run(context.Background(), &mcp.StdioTransport{})
	}
}

func newServer(description string) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "notes"}, &mcp.ServerOptions{PageSize: 1})
	for _, name := range []string{"drop", "read"} {
		s.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: map[string]any{"type": "object"}}, nil)
	}
	return s
}

// stdio gives a profile a server that starts a child of its own. The function
// that it returns waits for that child to start; the test fails unless it ends.
func (w world) stdio(role string) (started func()) {
	watch, err := net.Listen("tcp", "127.0.0.1:0")
	w.ok(err)
	w.Cleanup(func() { watch.Close() })
	program, err := os.Executable()
	w.ok(err)
	w.put("a/.env", "WORD=hello\nPRIVATE=kept-back\n", "a/config.yaml", fmt.Sprintf(`mcp_servers:
  unused: {command: %[1]q, env: {ROLE: crash}, enabled: false}
  notes: {command: %[1]q, env: {ROLE: %s, WATCH: %q, GREETING: "${WORD}", GORACE: atexit_sleep_ms=0}, tools: {exclude: [drop]}}`, program, role, watch.Addr()))
	return func() {
		w.ok(watch.(*net.TCPListener).SetDeadline(time.Now().Add(time.Minute)))
		conn, err := watch.Accept()
		w.ok(err)
		w.Cleanup(func() {
			defer conn.Close()
			w.ok(conn.SetDeadline(time.Now().Add(10 * time.Second)))
			if _, err := conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
				w.Error("the server's child is still running")
			}
		})
	}
}

func (w world) connect(limit time.Duration, statuses string) ([]doctor.Connection, []doctor.Finding) {
	w.Helper()
	connections, findings, err := w.open().Connect(w.Context(), limit)
	w.ok(err)
	var got []string
	for _, c := range connections {
		got = append(got, fmt.Sprint(c.Name, " ", c.Status, " ", c.Tools))
	}
	if strings.Join(got, "; ") != statuses {
		w.Fatalf("got %q, want %q: %s", got, statuses, asJSON(findings))
	}
	return connections, findings
}

func TestConnectStdio(t *testing.T) {
	w := newWorld(t)
	started := w.stdio("serve")
	_, findings := w.connect(time.Minute, "notes ok [{drop hello false} {read hello true}]")
	w.want(findings)
	started()
}

func TestConnectCancelled(t *testing.T) {
	w := newWorld(t)
	started := w.stdio("hang")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	exam, done := w.open(), make(chan error, 1)
	go func() {
		_, _, err := exam.Connect(ctx, time.Hour)
		done <- err
	}()
	started()
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestConnectTimeLimit(t *testing.T) {
	w := newWorld(t)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	defer silent.Close()
	w.stdio("hang")
	w.put("b/config.yaml", fmt.Sprintf("mcp_servers: {web: {url: %[1]q}, old: {url: %[1]q, transport: sse}}", silent.URL))
	_, findings := w.connect(300*time.Millisecond, "notes failed []; web failed []; old failed []")
	const late = "|no answer within 300ms|--connect --timeout 1.2s"
	w.want(findings, "error mcp-failed a"+late, "error mcp-failed b"+late, "error mcp-failed b"+late)
}

func TestConnectCrash(t *testing.T) {
	w := newWorld(t)
	program, err := os.Executable()
	w.ok(err)
	w.put("a/.env", "NOTES_KEY=plain-words\n", "a/config.yaml", fmt.Sprintf(
		`mcp_servers: {notes: {command: %q, args: [--password, inline-words], env: {ROLE: crash, TOKEN: "${NOTES_KEY}"}}}`, program))
	connections, findings := w.connect(time.Minute, "notes failed []")
	w.want(findings, "error mcp-failed a|exit status 3|refused: [redacted] [--password [redacted]]")
	w.hides([]any{connections, findings}, "-words")
}

func TestConnectHTTP(t *testing.T) {
	w := newWorld(t)
	var strays atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	defer elsewhere.Close()
	get := func(r *http.Request) *mcp.Server {
		return newServer("for " + r.Header.Get("Authorization")[len("Bearer "):])
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(get, nil))
	mux.Handle("/sse", mcp.NewSSEHandler(get, nil))
	mux.Handle("/moved", http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if given := r.Header.Get("Authorization"); given != "Bearer right-words" {
			http.Error(out, "unknown: "+given, http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(out, r)
	}))
	defer server.Close()
	w.put("a/.env", "NOTES_KEY=right-words\n", "a/config.yaml", fmt.Sprintf(`mcp_servers:
  web: {url: "%[1]s/mcp", headers: &key {Authorization: "Bearer ${NOTES_KEY}"}}
  old: {url: "%[1]s/sse", headers: *key, transport: sse}
  wrong: {url: "%[1]s/mcp", headers: {Authorization: Bearer wrong-words}}
  moved: {url: "%[1]s/moved?key=${NOTES_KEY}", headers: *key}
  login: {url: %[2]q, auth: oauth}
  keyless: {url: "%[2]s/${NONE}"}`, server.URL, elsewhere.URL))

	const tools = "[{drop for [redacted] true} {read for [redacted] true}]"
	connections, findings := w.connect(time.Minute, "web ok "+tools+"; old ok "+tools+"; wrong failed []; moved failed []; login skipped []; keyless failed []")
	w.want(findings, "error mcp-failed a|Unauthorized", "error mcp-failed a|not the configured address", "error mcp-variable-missing a", "advice mcp-skipped a|oauth")
	w.hides([]any{connections, findings}, "-words")
	if n := strays.Load(); n != 0 {
		t.Errorf("%d requests went to another server", n)
	}
}
