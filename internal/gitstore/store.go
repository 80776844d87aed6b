// Package gitstore is the cache of fetched repositories.
//
// The system git does all network work, so the user's own authentication,
// URL rewriting and ssh set-up apply. What it fetches lands in one shallow,
// bare repository per remote, which is read without a checkout: a file's bytes
// are its blob's bytes, whatever the user's git settings.
package gitstore

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/wait"
)

// Store is a folder of repositories, one for each source. It is safe for
// concurrent use, also by several processes.
type Store struct {
	dir string
	git Git

	mu    sync.Mutex
	repos map[string]*Repo
}

// New returns the store in dir, which is made when something is first stored.
func New(dir string, git Git) *Store {
	return &Store{dir: dir, git: git, repos: map[string]*Repo{}}
}

// Git runs the system git.
type Git gitcmd.Runner

// Git returns the git that the store runs.
func (s *Store) Git() Git { return s.git }

// Waiting returns a context in which wait.Until keeps to the user's limit.
func (s *Store) Waiting(ctx context.Context) context.Context { return wait.With(ctx, s.git.Limit) }

// Run runs git with the given input and returns its output. The error is a
// *gitcmd.Failure if git failed.
func (g Git) Run(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	cmd, err := gitcmd.Runner(g).Command(ctx, args...)
	if err != nil {
		return nil, err
	}
	return gitcmd.Output(ctx, cmd, stdin)
}

// Repo is the store's copy of one remote repository or plain directory. It
// implements blob.Objects.
//
// Each object that arrived complete has a ref named by its id. That marks it as
// present, and tells the server what the next fetch need not send.
type Repo struct {
	location string
	dir      string
	git      Git
	login    atomic.Pointer[url.Userinfo]
	catFile  *gitcmd.CatFile
	complete sync.Map // the ids in use: true where all that their trees hold is readable

	opening sync.Mutex
	opened  []pack
	damage  error    // why opened is empty, if it should not be
	sound   sync.Map // paths of the packs that this process has checked or written

	changing chan struct{} // the lock among goroutines, which needs no limit

	listing sync.Mutex
	refs    *Refs
}

var unsafeInName = lazy.Regexp(`[^a-z0-9_-]+`)

// Repo returns the repository for a URL or an absolute path, which must hold no
// password. A login that is not nil serves this Store's later requests to an
// HTTP location, and is never written down.
func (s *Store) Repo(location string, login *url.Userinfo) *Repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.repos[location]
	if r == nil {
		base := strings.TrimSuffix(location[strings.LastIndexAny(location, `/\:`)+1:], ".git")
		sum := sha256.Sum256([]byte(location))
		name := fmt.Sprintf("%.32s-%x", unsafeInName().ReplaceAllString(strings.ToLower(base), "-"), sum[:10])
		r = s.newRepo(location, filepath.Join(s.dir, name))
		s.repos[location] = r
	}
	if login != nil {
		r.login.Store(login)
	}
	return r
}

// Close releases open files.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.repos {
		r.refresh(true)
	}
	return nil
}

// IsRepository reports whether dir is a bare repository or the top of a work
// tree.
func IsRepository(dir string) bool { return exists(filepath.Join(dir, ".git")) || IsBare(dir) }

// IsBare reports whether dir is a repository without a work tree, as a git bundle is too.
func IsBare(dir string) bool {
	return IsGitBundle(dir) || exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects")) && exists(filepath.Join(dir, "refs"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

const (
	lockFile = "lock"
	keptRefs = "refs/kept"
	packDir  = "objects/pack"
)

func (r *Repo) path(name string) string { return filepath.Join(r.dir, filepath.FromSlash(name)) }

// Has reports whether a commit or tag is here with all its files.
func (r *Repo) Has(id blob.ID) bool {
	if whole, _ := r.complete.Load(id); whole == true && r.contains(id) { // another process may have pruned it
		return true
	}
	if !r.isKept(id.String()) {
		return false
	}
	if !r.contains(id) {
		r.refresh(false) // another process may have added a pack
		if !r.contains(id) {
			return false
		}
	}
	r.complete.Store(id, true)
	return true
}

func (r *Repo) isKept(id string) bool {
	data, err := os.ReadFile(r.path(keptRefs + "/" + id))
	return err == nil && string(data) == id+"\n"
}

// listed returns the ids that name files in keptRefs or partMarks.
func (r *Repo) listed(dirs ...string) (ids []blob.ID) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(r.path(dir)) // there may be none
		for _, entry := range entries {
			if id, err := blob.ParseID(entry.Name()); err == nil {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func (r *Repo) isEmpty() bool { return len(r.listed(keptRefs, partMarks)) == 0 }

// keep records ids as complete. A ref need not be durable: tidy drops one that
// a crash cut short, and its object is fetched again.
func (r *Repo) keep(ids ...blob.ID) error {
	r.refresh(false)
	for _, id := range ids {
		if r.isKept(id.String()) {
			continue
		}
		if err := os.WriteFile(r.path(keptRefs+"/"+id.String()), []byte(id.String()+"\n"), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// change runs add with the repository locked and fit for git. If the
// repository still holds nothing afterwards, no trace of it stays.
func (r *Repo) change(ctx context.Context, add func() error) error {
	select {
	case r.changing <- struct{}{}:
		defer func() { <-r.changing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	existing := filepath.Dir(r.dir)
	for !exists(existing) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return err
	}
	err = r.tidy()
	if err == nil {
		err = add()
	}
	if err != nil {
		_ = r.tidy() // git leaves the part of a pack that it has received
	}
	if !r.isEmpty() {
		unlock()
		return err
	}
	_ = r.empty()                  // err is what matters, and the next change tidies up
	if runtime.GOOS == "windows" { // which removes no open file
		unlock()
	} else {
		defer unlock()
	}
	for path := r.path(lockFile); path != existing && os.Remove(path) == nil; {
		path = filepath.Dir(path)
	}
	return err
}

// lock tries again if the last holder removed the folder while we waited, or is
// still receiving a pack.
func (r *Repo) lock(ctx context.Context) (unlock func(), err error) {
	ctx = wait.With(ctx, r.git.Limit)
	for removals := 0; removals < 100; {
		before := r.received()
		err = os.MkdirAll(r.dir, 0o700)
		if err == nil {
			unlock, err = txn.Lock(ctx, r.path(lockFile))
		}
		if errors.Is(err, fs.ErrNotExist) {
			removals++
		} else if !errors.Is(err, wait.ErrTimeout) || r.received() == before {
			break
		}
	}
	return unlock, err
}

// received returns the size of the packs, finished or not.
func (r *Repo) received() (size int64) {
	entries, _ := os.ReadDir(r.path(packDir)) // a new store has none
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}

// tidy removes what a killed process left, starts afresh if there is damage,
// and writes the little that git needs to see a repository. It runs under the
// lock, so no git of ours is at work.
func (r *Repo) tidy() error {
	r.refresh(false)
	var stale []string
	for _, pattern := range []string{"*.lock", "shallow_*", packDir + "/tmp_*", packDir + "/*.keep", packDir + "/*.promisor", packDir + "/.*"} {
		names, _ := fs.Glob(os.DirFS(r.dir), pattern)
		stale = append(stale, names...)
	}
	for _, pack := range r.packs() {
		if !exists(r.path(strings.TrimSuffix(pack, ".pack") + ".idx")) {
			stale = append(stale, pack)
		}
	}
	for _, name := range stale {
		if err := os.Remove(r.path(name)); err != nil {
			return err
		}
	}
	if err := r.heal(); err != nil {
		return err
	}
	for _, dir := range []string{keptRefs, packDir} {
		if err := os.MkdirAll(r.path(dir), 0o700); err != nil {
			return err
		}
	}
	for name, content := range map[string]string{
		"HEAD":   "ref: refs/heads/none\n",
		"config": "[core]\n\trepositoryformatversion = 0\n\tbare = true\n",
	} {
		if data, _ := os.ReadFile(r.path(name)); string(data) != content {
			if err := os.WriteFile(r.path(name), []byte(content), 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

// empty removes everything but the lock.
func (r *Repo) empty() error {
	r.refresh(true)
	r.complete.Clear()
	r.sound.Clear()
	entries, err := os.ReadDir(r.dir)
	for _, entry := range entries {
		if entry.Name() != lockFile {
			err = errors.Join(err, os.RemoveAll(r.path(entry.Name())))
		}
	}
	return err
}
