package gittest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Gitea is a real Gitea on loopback, with one user. It creates a private
// repository on a first push, serves Git LFS, and contacts nothing.
type Gitea struct {
	URL            string
	User, Password string
}

const giteaSettings = `WORK_PATH = %[1]s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
PASSWORD_HASH_ALGO = pbkdf2$1$32
[repository]
ENABLE_PUSH_CREATE_USER = true
DEFAULT_PUSH_CREATE_PRIVATE = true
DISABLE_MIGRATIONS = true
[service]
DISABLE_REGISTRATION = true
[openid]
ENABLE_OPENID_SIGNIN = false
ENABLE_OPENID_SIGNUP = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
`

// giteaOff lists the sections of the settings that are turned off.
var giteaOff = []string{"cron", "cron.update_checker", "mailer", "mirror", "federation", "actions", "packages", "oauth2"}

// ServeGitea starts the gitea on PATH for the length of a test. It skips the test
// if there is none, or under -short.
func ServeGitea(t *testing.T) *Gitea {
	t.Helper()
	program, err := exec.LookPath("gitea")
	if err != nil || testing.Short() {
		t.Skip("needs gitea on PATH, and takes some seconds")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := free.Addr().(*net.TCPAddr).Port
	free.Close()

	dir := t.TempDir()
	settings := fmt.Appendf(nil, giteaSettings, filepath.ToSlash(dir), port)
	for _, section := range giteaOff {
		settings = fmt.Appendf(settings, "[%s]\nENABLED = false\n", section)
	}
	Files{"app.ini": string(settings)}.Write(t, dir)
	gitea := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, append([]string{"--config", filepath.Join(dir, "app.ini")}, args...)...)
		cmd.Dir, cmd.Env, cmd.WaitDelay = dir, Environ(dir), time.Second
		return cmd
	}
	log, err := os.Create(filepath.Join(dir, "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server := gitea("web")
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	running, ended := context.WithTimeout(context.Background(), 2*time.Minute)
	gone := make(chan struct{})
	go func() {
		_ = server.Wait() // the end of the test kills it
		ended()
		close(gone)
	}()
	t.Cleanup(func() { <-gone })

	g := &Gitea{URL: fmt.Sprintf("http://127.0.0.1:%d", port), User: "author", Password: rand.Text()}
	for g.Request(running, "GET", "/api/healthz", "") != nil {
		if running.Err() != nil {
			output, err := os.ReadFile(log.Name())
			t.Fatalf("gitea did not start: %v\n%s", errors.Join(running.Err(), err), output)
		}
		time.Sleep(50 * time.Millisecond)
	}
	create := gitea("admin", "user", "create", "--username", g.User, "--password", g.Password, "--email", "author@example.com", "--must-change-password=false")
	if output, err := create.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return g
}

// Request sends JSON to a path as the user. An error status is an error.
func (g *Gitea) Request(ctx context.Context, method, path, body string) error {
	req, err := http.NewRequestWithContext(ctx, method, g.URL+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	req.SetBasicAuth(g.User, g.Password)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	if err == nil && res.StatusCode >= 300 {
		return fmt.Errorf("%s %s: %s: %.300s", method, path, res.Status, answer)
	}
	return err
}

// Login is HTTPServer.Login for Gitea's user.
func (g *Gitea) Login(home string) error {
	return storeLogin(home, strings.Replace(g.URL, "://", "://"+url.UserPassword(g.User, g.Password).String()+"@", 1))
}
