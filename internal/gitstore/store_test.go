package gitstore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// user is someone with a home, in which the store is.
type user struct {
	testing.TB
	home string
	git  Git
}

func newUser(t testing.TB, env ...string) *user {
	home := t.TempDir()
	return &user{t, home, Git{Dir: home, Environ: append(gittest.Environ(home), env...)}}
}

// store opens the store as a new process would.
func (u *user) store() *Store {
	s := New(filepath.Join(u.home, "root", "store"), u.git)
	u.Cleanup(func() { s.Close() })
	return s
}

func (u *user) repo(location string) *Repo { return u.store().Repo(location, nil) }

func (u *user) ok(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// fetchDefault returns the files of the default branch.
func (u *user) fetchDefault(r *Repo) map[string]string {
	u.Helper()
	refs, err := r.Refs(u.Context())
	u.ok(err)
	u.ok(r.Fetch(u.Context(), refs.Default))
	return u.files(r, refs.Default.Commit)
}

func (u *user) files(r *Repo, id blob.ID) map[string]string {
	u.Helper()
	commit, err := r.Commit(id)
	u.ok(err)
	files := map[string]string{}
	var walk func(tree blob.ID, dir string)
	walk = func(tree blob.ID, dir string) {
		entries, err := r.List(tree)
		u.ok(err)
		for _, e := range entries {
			if e.Kind == blob.Folder {
				walk(e.ID, path.Join(dir, e.Name))
				continue
			}
			data, err := blob.Read(r, e.ID)
			u.ok(err)
			files[path.Join(dir, e.Name)] = string(data)
		}
	}
	walk(commit.Tree, "")
	return files
}

func (u *user) equal(got, want any) {
	u.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		u.Errorf("(-want +got)\n%s", diff)
	}
}

func (u *user) hasNoStore() {
	u.Helper()
	if exists(filepath.Join(u.home, "root")) {
		u.Error("the store's folder was left behind")
	}
}

func (u *user) fsck(r *Repo) {
	u.Helper()
	_, err := u.git.Run(u.Context(), nil, "--git-dir="+r.dir, "fsck", "--strict")
	u.ok(err)
}

func (u *user) packSize(r *Repo) (total int64) {
	packs, _ := filepath.Glob(r.path(packDir + "/*.pack"))
	for _, pack := range packs {
		info, err := os.Stat(pack)
		u.ok(err)
		total += info.Size()
	}
	return total
}

func id(hex string) blob.ID {
	parsed, _ := blob.ParseID(hex)
	return parsed
}

func noise(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

func TestRefsAndTags(t *testing.T) {
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	first := remote.Release("v1.0.0", gittest.Files{"a": "1"})
	second := remote.Commit(gittest.Files{"a": "2"})
	remote.Git("tag", "light")
	remote.Git("branch", "feature/x", first)
	remote.Git("tag", "other-name", "v1.0.0")

	r := u.repo(remote.URL())
	refs, err := r.Refs(t.Context())
	u.ok(err)
	u.hasNoStore()
	object := id(remote.Git("rev-parse", "v1.0.0"))
	u.equal(refs, &Refs{
		Default:  Ref{"main", id(second), id(second)},
		Branches: []Ref{{"feature/x", id(first), id(first)}, {"main", id(second), id(second)}},
		Tags:     []Ref{{"light", id(second), id(second)}, {"other-name", object, id(first)}, {"v1.0.0", object, id(first)}},
	})

	u.ok(r.Fetch(t.Context(), refs.Tag("other-name")))
	tag, err := r.Tag(object)
	u.ok(err)
	u.equal(tag, Tag{
		Name: "v1.0.0", Target: id(first), Tagger: Person{"Author", "author@example.com"}, Time: tag.Time,
		Notes: "Release v1.0.0", Payload: []byte(remote.Git("cat-file", "tag", "v1.0.0") + "\n"),
	})
	u.fsck(r)
}

func TestSignedTag(t *testing.T) {
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	commit := remote.Commit(gittest.Files{"a": "1"})
	const signature = "-----BEGIN SSH SIGNATURE-----\nAAAA\n-----END SSH SIGNATURE-----\n"
	payload := "object " + commit + "\ntype commit\ntag v1\ntagger A <a@example.com> 1 +0530\n\nNotes\n\nMore\n"
	author := Git{Dir: remote.Dir, Environ: u.git.Environ}
	out, err := author.Run(t.Context(), []byte(payload+signature), "mktag")
	u.ok(err)
	object := strings.TrimSpace(string(out))
	remote.Git("update-ref", "refs/tags/v1", object)

	r := u.repo(remote.URL())
	u.ok(r.Fetch(t.Context(), Ref{"v1", id(object), id(commit)}))
	tag, err := r.Tag(id(object))
	u.ok(err)
	u.equal(tag, Tag{
		Name: "v1", Target: id(commit), Tagger: Person{"A", "a@example.com"}, Time: time.Unix(1, 0),
		Notes: "Notes\n\nMore", Payload: []byte(payload), Signature: signature,
	})
}

func TestDefaultBranchOfAnUnbornHead(t *testing.T) {
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	remote.Commit(gittest.Files{"a": "1"})
	remote.Git("branch", "dev")
	remote.Git("symbolic-ref", "HEAD", "refs/heads/master")
	refs, err := u.repo(remote.URL()).Refs(t.Context())
	u.ok(err)
	u.equal(refs.Default.Name, "main")
}

func TestSHA256RemoteIsRefused(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, args := range [][]string{{"init", "--object-format=sha256"}, {"commit", "--allow-empty", "-m", "x"}} {
		_, err := u.git.Run(t.Context(), nil, args...)
		u.ok(err)
	}
	_, err := u.repo(u.home).Refs(t.Context())
	u.fails(err, "SHA-1")
}

func TestFetchIsShallowAndTheNextIsSmall(t *testing.T) {
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	old := remote.Commit(gittest.Files{"gone": noise(1, 300<<10)})
	remote.Commit(gittest.Files{"big": noise(2, 200<<10)}, "gone")
	r := u.repo(remote.URL())
	u.fetchDefault(r)
	if _, err := r.Commit(id(old)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading the parent: %v", err)
	}
	before := u.packSize(r)

	remote.Commit(gittest.Files{"note": "one"})
	remote.Commit(gittest.Files{"note": "two"})
	r = u.repo(remote.URL())
	u.equal(u.fetchDefault(r), map[string]string{"big": noise(2, 200<<10), "note": "two"})
	if grown := u.packSize(r) - before; grown > 2000 {
		t.Errorf("the second fetch stored %d bytes", grown)
	}
	u.fsck(r)
}

func TestUserSettingsDoNotMatter(t *testing.T) {
	t.Parallel()
	remote, other := gittest.New(t), gittest.New(t)
	want := map[string]string{"unix": "a\nb\n", "dos": "a\r\nb\r\n", "id": "$Id$", ".gitattributes": "id ident export-ignore\n"}
	remote.Commit(want)
	foreign := filepath.Join(other.Dir, ".git")
	u := newUser(t, "GIT_DIR="+foreign, "GIT_INDEX_FILE="+foreign+"/x", "GIT_OBJECT_DIRECTORY="+foreign+"/objects",
		"GIT_WORK_TREE="+other.Dir, "GIT_NAMESPACE=n", "GIT_DEFAULT_HASH=sha256")
	// The working directory is a repository that rewrites the address.
	other.Git("config", "url.file:///nowhere/.insteadOf", "https://github.com/")
	u.git.Dir = other.Dir
	gittest.Files{"hooks/reference-transaction": "#!/bin/sh\nexit 1\n"}.Write(t, u.home)
	for _, setting := range [][3]string{
		{"core", "autocrlf", "true"}, {"core", "hooksPath", filepath.Join(u.home, "hooks")},
		{"gc", "auto", "1"}, {"gc", "autoPackLimit", "1"}, {"fetch", "prune", "true"}, {"fetch", "pruneTags", "true"},
		{"transfer", "unpackLimit", "1000"}, {"pack", "indexVersion", "1"}, {"safe", "bareRepository", "explicit"},
		{"submodule", "recurse", "true"}, {fmt.Sprintf("url %q", remote.URL()), "insteadOf", "https://github.com/you/bot"},
		{"protocol", "allow", "never"}, {`protocol "file"`, "allow", "always"},
	} {
		u.ok(gittest.Configure(u.home, setting[0], setting[1], setting[2]))
	}
	u.equal(u.fetchDefault(u.repo("https://github.com/you/bot")), want)
	u.equal(other.Git("count-objects", "-v"), gittest.New(t).Git("count-objects", "-v"))
}

func TestConcurrentReadersAndLargeBlobs(t *testing.T) {
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	large := noise(0, streamAbove+1000)
	files := gittest.Files{"large": large, "delta-of-large": large + "more"}
	for i := range 120 {
		files[fmt.Sprint("f", i)] = strings.Repeat("a line that deltas share\n", i*10) + fmt.Sprint(i)
	}
	remote.Commit(files)
	r := u.repo(remote.URL())
	u.fetchDefault(r)

	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			for name, content := range files {
				want := blob.FileOf([]byte(content))
				data, readErr := blob.Read(r, want.ID)
				size, sizeErr := r.Size(want.ID)
				if err := errors.Join(readErr, sizeErr); err != nil || size != want.Size || string(data) != content {
					t.Errorf("%s: size %d, %d bytes read, %v", name, size, len(data), err)
				}
			}
		})
	}
	readers.Wait()
	if _, err := r.Open(blob.Sum([]byte("absent"))); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing blob gives %v", err)
	}
}

// Not parallel: it counts the whole program's allocations.
func TestLargeFilesStream(t *testing.T) {
	const size = 32 << 20
	u, dir := newUser(t), t.TempDir()
	u.ok(os.WriteFile(filepath.Join(dir, "large"), nil, 0o644))
	u.ok(os.Truncate(filepath.Join(dir, "large"), size))
	want := blob.Sum(bytes.Repeat([]byte{0}, size))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r := u.repo(dir)
	_, err := r.Snapshot(t.Context(), selectAll(""))
	u.ok(err)
	content, err := r.Open(want)
	u.ok(err)
	defer content.Close()
	sum := blob.NewHash(size)
	_, err = blob.Copy(sum, content)
	u.ok(err)
	runtime.ReadMemStats(&after)

	u.equal(blob.ID(sum.Sum(nil)), want)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/4 {
		t.Errorf("allocated %d bytes", allocated)
	}
}

func TestProcessesShareARepository(t *testing.T) {
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	var commits []blob.ID
	for i := range 3 {
		commits = append(commits, id(remote.Commit(gittest.Files{"n": fmt.Sprint(i)})))
	}
	early := u.repo(remote.URL())
	u.equal(early.contains(commits[0]), false)

	var fetches sync.WaitGroup
	for _, commit := range append([]blob.ID{{1}, {2}}, commits...) { // two fail, and clean up
		r := u.repo(remote.URL())
		fetches.Go(func() {
			if err := r.Fetch(t.Context(), At(commit)); (err == nil) == (commit == blob.ID{1} || commit == blob.ID{2}) {
				t.Errorf("fetching %s: %v", commit, err)
			}
		})
	}
	fetches.Wait()
	for i, commit := range commits {
		u.equal(early.Has(commit), true)
		u.equal(u.files(early, commit)["n"], fmt.Sprint(i))
	}
}

func TestFailedFirstFetchLeavesNothing(t *testing.T) {
	t.Parallel()
	u, remote := newUser(t), gittest.New(t)
	commit := remote.Commit(gittest.Files{"a": "1"})
	r := u.repo(remote.URL())
	u.fails(r.Fetch(t.Context(), At(blob.ID{1})), "not our ref")
	u.hasNoStore()

	u.fetchDefault(r)
	u.fails(r.Fetch(t.Context(), At(blob.ID{1})), "not our ref")
	u.equal(u.repo(remote.URL()).Has(id(commit)), true)
}

func TestDamageDoesNotBlockTheNextFetch(t *testing.T) {
	t.Parallel()
	leftovers := gittest.Files{
		"shallow.lock": "", "packed-refs.lock": "", "shallow_ab12": "", packDir + "/tmp_pack_x": "PA",
		packDir + "/pack-" + blob.ID{7}.String() + ".pack": "PACK", keptRefs + "/" + blob.ID{7}.String(): "",
	}
	eachPackFile := func(u *user, r *Repo, pattern string, damage func(string) error) {
		names, _ := filepath.Glob(r.path(packDir + "/" + pattern))
		for _, name := range names {
			u.ok(os.Chmod(name, 0o600))
			u.ok(damage(name))
		}
	}
	for name, damage := range map[string]func(*user, *Repo){
		"killed git":  func(u *user, r *Repo) { leftovers.Write(u, r.dir) },
		"lost packs":  func(u *user, r *Repo) { eachPackFile(u, r, "*", os.Remove) },
		"empty index": func(u *user, r *Repo) { eachPackFile(u, r, "*.idx", func(f string) error { return os.Truncate(f, 0) }) },
		"empty HEAD":  func(u *user, r *Repo) { u.ok(os.Truncate(r.path("HEAD"), 0)) },
	} {
		t.Run(name, func(t *testing.T) {
			u, remote := newUser(t), gittest.New(t)
			remote.Commit(gittest.Files{"a": "1"})
			r := u.repo(remote.URL())
			u.fetchDefault(r)
			r.refresh(true)
			damage(u, r)

			remote.Commit(gittest.Files{"b": "2"})
			u.equal(u.fetchDefault(u.repo(remote.URL())), map[string]string{"a": "1", "b": "2"})
			for leftover := range leftovers {
				if exists(r.path(leftover)) {
					t.Errorf("%s is still there", leftover)
				}
			}
		})
	}
}

func TestFetchCommitAndHistory(t *testing.T) {
	t.Parallel()
	remote := gittest.New(t)
	var commits []string
	for i := range 3 {
		commits = append(commits, remote.Commit(gittest.Files{"n": fmt.Sprint(i)}))
	}
	remote.Git("tag", "-a", "-m", "x", "old", commits[0])

	for _, protocol := range []string{"2", "0"} { // a version 0 server sends only what refs name
		u := newUser(t)
		u.ok(gittest.Configure(u.home, "protocol", "version", protocol))
		r := u.repo(remote.URL())
		u.fetchDefault(r)
		for _, c := range [][2]string{{commits[1], commits[1]}, {remote.Git("rev-parse", "old"), commits[0]}, {commits[0][:7], commits[0]}} {
			got, err := r.FetchCommit(t.Context(), c[0])
			u.ok(err)
			u.equal(got.String(), c[1])
		}
		if _, err := r.FetchCommit(t.Context(), blob.ID{1}.String()); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("an unknown commit gives %v", err)
		}
		history, err := r.History(t.Context(), At(id(commits[2])))
		u.ok(err)
		u.equal(len(history), len(commits))
		for i, commit := range history {
			u.equal(u.files(r, commit.ID)["n"], fmt.Sprint(2-i))
		}
		u.fsck(r)
	}
}
