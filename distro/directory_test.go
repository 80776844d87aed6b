package distro

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func (u *user) neverStored(o Origin, contents ...string) {
	u.Helper()
	for _, content := range contents {
		if _, err := blob.Read(u.open().Blobs(u.Context(), o, false), blob.Sum([]byte(content))); !errors.Is(err, fs.ErrNotExist) {
			u.Errorf("%q is in the store (%v)", content, err)
		}
	}
}

func TestDirectory(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t), t.TempDir()
	_, err := u.resolve(dir)
	u.fails(err, "has no distribution.yaml", "--path")
	u.hasNoStore()

	bot("1.0.0").Write(t, dir)
	gittest.Files{".env": "key", "Memories/a.md": "memory", "skills/a/.env": "nested", ".gitignore": "*.tmp", "a.tmp": "scratch"}.Write(t, dir)
	first := u.install(dir)
	u.is(first, "directory 1.0.0")
	u.neverStored(first.Origin, "key", "memory", "nested", "scratch")
	p := u.render(first)
	u.equal(p.Files.Paths(), []string{"SOUL.md"})
	u.equal(p.LeftOut, []problem.Omission{
		{Path: ".env", Reason: "credential"}, {Path: ".gitignore", Reason: payload.GitFile},
		{Path: "Memories", Reason: "user-owned"}, {Path: "skills/a/.env", Reason: "credential"},
	})
	u.equal(u.gitRan(), []string(nil))

	gittest.Files{".env": "another key"}.Write(t, dir)
	u.equal(u.must(u.update(first.Origin, "")).Origin, first.Origin)
	_, err = u.update(first.Origin, "v1.0.0")
	u.fails(err, "not a git repository")

	bot("0.9.0").Write(t, dir)
	_, err = u.update(first.Origin, "")
	u.refused(err, "--ref latest")
	u.is(u.must(u.update(first.Origin, "latest")), "directory 0.9.0")

	u.ok(os.RemoveAll(dir))
	_, err = u.update(first.Origin, "")
	u.fails(err, "not a directory")
}

func TestRolledBackDirectoryStays(t *testing.T) {
	u, work := start(t)
	work.Release("v0.1.0", bot("0.1.0"))
	bot("1.0.0").Write(t, work.Dir)
	o := u.install(work.Dir).Origin
	o.Follows, o.Ref = FollowsPinned, o.Commit
	bot("1.1.0").Write(t, work.Dir)

	r := u.must(u.update(o, ""))
	u.is(r, "pinned 1.0.0 newer 1.1.0")
	u.equal(u.render(r).Manifest.Version, "1.0.0")
	u.is(u.must(u.update(o, "latest")), "directory 1.1.0")

	other := newUser(t)
	_, err := other.must(other.update(o, "")).Render(t.Context(), payload.Options{})
	u.fails(err, "has changed since version 1.0.0", "--ref latest")
}

func TestPathsThatGoThroughGit(t *testing.T) {
	u, work := start(t)
	work.Release("v1.0.0", bot("1.0.0"))
	bot("1.0.1").Write(t, work.Dir)
	bare := filepath.Join(t.TempDir(), "bot.git")
	work.Git("clone", "-q", "--bare", ".", bare)

	u.is(u.install(work.Dir), "directory 1.0.1")
	u.is(u.install(bare), "tags 1.0.0 v1.0.0")
	r := u.install(work.Dir + "#latest")
	u.is(r, "tags 1.0.0 v1.0.0")
	u.equal(u.must(u.update(r.Origin, "")).Origin, r.Origin)

	revisions, err := u.open().Revisions(t.Context(), u.source(work.Dir))
	u.ok(err)
	u.equal(len(revisions), 2)
	u.is(revisions[0], "directory 1.0.1")
}

func TestDirectoryWithSubFolders(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t), t.TempDir()
	botIn("profiles/a/", "alpha", "1.0.0").Write(t, dir)
	u.is(u.install(dir), "directory 1.0.0 in profiles/a")

	botIn("profiles/b/", "beta", "2.0.0").Write(t, dir)
	_, err := u.resolve(dir)
	u.fails(err, "profiles/a\nprofiles/b", "--path")

	gittest.Files{"profiles/common/NOTES.md": "shared", "profiles/b/memories/m.md": "memory"}.Write(t, dir)
	if err := os.Symlink("../common/NOTES.md", filepath.Join(dir, "profiles/a/NOTES.md")); err != nil {
		t.Skip("cannot make links:", err)
	}
	u.equal(u.render(u.install(dir + "//profiles/a")).Files["NOTES.md"].ID, blob.Sum([]byte("shared")))

	u.ok(os.Symlink("../b/memories/m.md", filepath.Join(dir, "profiles/a/m.md")))
	r := u.install(dir + "//profiles/a")
	u.neverStored(r.Origin, "memory")
	_, err = r.Render(t.Context(), payload.Options{})
	u.fails(err, "m.md")
}

func TestHomeInsideTheDirectoryIsNotStored(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	bot("1.0.0").Write(t, u.dir)
	u.equal(u.install(".").Commit, u.install(".").Commit)
}

func TestCheckoutGivesTheFilesThatGitWouldCommit(t *testing.T) {
	u, work := start(t)
	files := botIn("bot/", "bot", "1.0.0")
	files["bot/skills/a/kept.log"] = "tracked"
	files.Write(t, work.Dir)
	work.Git("add", "--all")
	work.Release("v1.0.0", gittest.Files{".gitignore": "*.log\n"})
	gittest.Files{
		".git/info/exclude": "notes.md\ndrafts/\n",
		"bot/notes.md":      "excluded", "bot/skills/drafts/SKILL.md": "draft", "bot/skills/a/run.log": "ignored",
	}.Write(t, work.Dir)
	work.Git("config", "core.fsmonitor", "touch monitor-ran")

	tagged := u.render(u.install(work.Dir + "#v1.0.0")).Files
	u.equal(tagged.Paths(), []string{"SOUL.md", "skills/a/kept.log"})
	for _, source := range []string{work.Dir, filepath.Join(work.Dir, "bot")} {
		r := u.install(source)
		u.equal(u.render(r).Files, tagged)
		u.neverStored(r.Origin, "excluded", "draft", "ignored")
	}
	if _, err := os.Stat(filepath.Join(work.Dir, "monitor-ran")); err == nil {
		t.Error("a program in the checkout's settings was run")
	}

	gittest.Files{"bot/new.md": "not yet added"}.Write(t, work.Dir)
	u.equal(u.render(u.install(work.Dir)).Files.Paths(), []string{"SOUL.md", "new.md", "skills/a/kept.log"})

	gittest.Files{".git/index": "damaged"}.Write(t, work.Dir)
	u.equal(len(u.install(work.Dir).Warnings), 1)
}
