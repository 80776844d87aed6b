// Package gittest makes real git repositories for tests, untouched by the git
// configuration of whoever runs them.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Environ returns an environment with home as the user's home, a git identity
// and nothing else of this machine's but what programs need to start.
func Environ(home string) []string {
	env := []string{
		"HOME=" + home, "USERPROFILE=" + home, "LOCALAPPDATA=" + home,
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Author", "GIT_AUTHOR_EMAIL=author@example.com",
		"GIT_COMMITTER_NAME=Author", "GIT_COMMITTER_EMAIL=author@example.com",
	}
	for _, name := range []string{"PATH", "PATHEXT", "SYSTEMROOT", "TMPDIR", "TEMP"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Files maps slash-separated paths to contents. A content that starts with
// "#!" is made executable.
type Files map[string]string

// Write creates the files under dir.
func (files Files) Write(t testing.TB, dir string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		perm := os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			perm = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), perm); err != nil {
			t.Fatal(err)
		}
	}
}

// Repo is a repository with a work tree, on branch main.
type Repo struct {
	Dir string
	t   testing.TB
	env []string
}

// New makes an empty repository that is removed with the test.
func New(t testing.TB) *Repo {
	t.Helper()
	r := &Repo{Dir: t.TempDir(), t: t, env: Environ(t.TempDir())}
	r.Git("init", "-q", "--template=", "-b", "main")
	return r
}

// URL returns the repository's file:// address.
func (r *Repo) URL() string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(r.Dir), "/")
}

// Git runs git in the repository and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = r.Dir, r.env
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Commit removes the given paths, writes files, commits the whole work tree
// and returns the commit's id.
func (r *Repo) Commit(files Files, remove ...string) string {
	r.t.Helper()
	for _, name := range remove {
		if err := os.RemoveAll(filepath.Join(r.Dir, filepath.FromSlash(name))); err != nil {
			r.t.Fatal(err)
		}
	}
	files.Write(r.t, r.Dir)
	r.Git("add", "-A", "-f")
	r.Git("commit", "-q", "--allow-empty", "-m", "Change")
	return r.Git("rev-parse", "HEAD")
}

// Release is Commit followed by an annotated tag.
func (r *Repo) Release(tag string, files Files, remove ...string) string {
	r.t.Helper()
	commit := r.Commit(files, remove...)
	r.Git("tag", "-a", "-m", "Release "+tag, tag)
	return commit
}
