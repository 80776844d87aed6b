package gittest

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

// HTTPServer is git's own http-backend on loopback, behind basic
// authentication. It accepts pushes. Like SSHServer it needs no testing.TB, so
// that a testscript set-up can start one.
type HTTPServer struct {
	URL            string // a repository's address is this, a slash and its path under the root
	User, Password string
	Token          string // is accepted as the user name, with any password

	server         *httptest.Server
	fault          atomic.Pointer[Fault]
	public         atomic.Bool
	requests, sent atomic.Int64
}

// Fault stands between the client and the server proper, which is next.
type Fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// ServeHTTP serves the repositories under root until Close.
func ServeHTTP(root string) (*HTTPServer, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	s := &HTTPServer{User: "reader", Password: rand.Text() + "/#:@ %", Token: rand.Text()}
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Dir: root, Stderr: io.Discard,
		Env: append(Environ(root), "GIT_PROJECT_ROOT="+root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+s.User),
	}
	guarded := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); !s.public.Load() && user != s.Token && (user != s.User || password != s.Password) {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			http.Error(w, "log in first", http.StatusUnauthorized)
			return
		}
		// Package cgi refuses a chunked body, which git sends for a large push.
		// The backend reads one without a length to its end.
		r.TransferEncoding = nil
		backend.ServeHTTP(counting{w, &s.sent}, r)
	})
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if fault := s.fault.Load(); fault != nil && *fault != nil {
			(*fault)(w, r, guarded)
		} else {
			guarded(w, r)
		}
	}))
	s.URL = s.server.URL
	return s, nil
}

// MakePublic lets anyone in from now on.
func (s *HTTPServer) MakePublic() { s.public.Store(true) }

// SetFault applies f, or nothing for nil, to every later request.
func (s *HTTPServer) SetFault(f Fault) { s.fault.Store(&f) }

// Traffic returns the requests and the bytes of git's answers since the last call.
func (s *HTTPServer) Traffic() (requests, sent int64) { return s.requests.Swap(0), s.sent.Swap(0) }

// Delay holds each request back, or until its client has gone.
func Delay(d time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body) // only then does the server notice a client's going
		r.Body = io.NopCloser(bytes.NewReader(body))
		select {
		case <-time.After(d):
			next.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

// Fail answers the next n requests with a status.
func Fail(status, n int) Fault {
	var seen atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if seen.Add(1) <= int64(n) {
			w.WriteHeader(status)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

type counting struct {
	http.ResponseWriter
	sent *atomic.Int64
}

func (c counting) Write(p []byte) (int, error) {
	c.sent.Add(int64(len(p)))
	return c.ResponseWriter.Write(p)
}

// Close stops the server.
func (s *HTTPServer) Close() { s.server.Close() }

// URLWith returns URL with a login in it.
func (s *HTTPServer) URLWith(login *url.Userinfo) string {
	return strings.Replace(s.URL, "://", "://"+login.String()+"@", 1)
}

// Login sets up git's "store" credential helper, with the server's password,
// for the user whose home is given.
func (s *HTTPServer) Login(home string) error {
	return storeLogin(home, s.URLWith(url.UserPassword(s.User, s.Password)))
}

func storeLogin(home, address string) error {
	if err := appendTo(filepath.Join(home, ".git-credentials"), address+"\n"); err != nil {
		return err
	}
	return Configure(home, "credential", "helper", "store")
}

// Configure adds a setting to the git configuration of the user whose home is
// given. The section may have a sub-section: `url "file:///srv/"`.
func Configure(home, section, key, value string) error {
	return appendTo(filepath.Join(home, ".gitconfig"), fmt.Sprintf("[%s]\n\t%s = %q\n", section, key, value))
}

func appendTo(file, text string) error {
	old, _ := os.ReadFile(file) // there may be none yet
	return os.WriteFile(file, append(old, text...), 0o600)
}
