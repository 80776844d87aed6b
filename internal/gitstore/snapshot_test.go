package gitstore

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func selectAll(folder string) Selection {
	return Selection{
		Folder: folder, Keep: func(string) bool { return true },
		MaxFiles: 1e6, MaxDepth: 64, MaxFileSize: 1 << 30, MaxTotalSize: 1 << 30,
	}
}

func (u *user) link(dir, name, target string) {
	if err := os.Symlink(filepath.FromSlash(target), filepath.Join(dir, name)); err != nil {
		u.Skip("cannot make links:", err)
	}
}

func TestSnapshotHasTheTreeThatGitWouldCommit(t *testing.T) {
	t.Parallel()
	u, work := newUser(t), gittest.New(t)
	gittest.Files{
		".gitignore": "\ufeff# note\r\n*.log\r\n!keep.log\r\n\r\n/top\nbuild/\ndocs/**/draft.md\nout/*\n!out/kept\n\\#odd\nall/**\n!all/but\nx/**/y/z\n[!a-c].tmp\n",
		"a.log":      "", "keep.log": "", "top": "", "sub/top": "", "build/x": "", "sub/build": "", "#odd": "",
		"docs/draft.md": "", "docs/a/b/draft.md": "", "docs/a/final.md": "", "out/x": "", "out/kept": "",
		"all/but": "", "all/other": "", "x/y/a/y/z": "", "a.tmp": "", "d.tmp": "",
		"sub/.gitignore": "local\n!b.log\n", "sub/local": "", "sub/b.log": "", "local": "", "ignored-only/a.log": "",
		"again/.gitignore": "*\n!*/\n!*.md\n", "again/deep/a.md": "", "again/deep/a.txt": "",
		"a/x": "same", "a.b": "same", "a-b": "", "a0": "", "run.sh": "#!/bin/sh\n", "имя 名.md": noise(1, 70<<10),
	}.Write(t, work.Dir)
	u.ok(os.Mkdir(filepath.Join(work.Dir, "empty"), 0o755))
	u.link(work.Dir, "link", "a/x")
	u.link(work.Dir, "folder-link", "a")
	u.link(work.Dir, "outside", "../elsewhere")

	r := u.repo(work.Dir)
	snapshot, err := r.Snapshot(t.Context(), selectAll(""))
	u.ok(err)
	work.Git("add", "-A")
	u.equal(slices.Sorted(maps.Keys(u.files(r, snapshot))), strings.Split(strings.Trim(work.Git("ls-files", "-z"), "\x00"), "\x00"))
	commit, err := r.Commit(snapshot)
	u.ok(err)
	u.equal(commit.Tree.String(), work.Git("write-tree"))
	u.fsck(r)
}

func TestSnapshotDependsOnContentAlone(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t), t.TempDir()
	gittest.Files{"big": noise(1, 100<<10), "note": "one"}.Write(t, dir)
	r := u.repo(dir)
	first, err := r.Snapshot(t.Context(), selectAll(""))
	u.ok(err)
	size := u.packSize(r)

	u.ok(os.Chtimes(filepath.Join(dir, "note"), time.Time{}, time.Unix(1e9, 0)))
	for _, r := range []*Repo{u.repo(dir), newUser(t).repo(dir)} {
		again, err := r.Snapshot(t.Context(), selectAll(""))
		u.ok(err)
		u.equal(again, first)
		u.equal(u.packSize(r), size)
	}

	gittest.Files{"note": "two"}.Write(t, dir)
	second, err := r.Snapshot(t.Context(), selectAll(""))
	u.ok(err)
	u.equal([]string{u.files(r, first)["note"], u.files(r, second)["note"]}, []string{"one", "two"})
	if grown := u.packSize(r) - size; grown > 1000 {
		t.Errorf("one small change stored %d bytes", grown)
	}
}

func TestSnapshotOfAFolderTakesWhatItsLinksNeed(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t), t.TempDir()
	gittest.Files{
		".gitignore": "*.log\n", "bot/a": "a", "bot/a.log": "", "unrelated": "",
		"common/skill/s": "s", "common/skill/private": "", "common/other": "", "common/far": "far", "private": "",
	}.Write(t, dir)
	u.link(dir, "bot/skill", "../common/skill")
	u.link(dir, "bot/key", "../private")
	u.link(dir, "common/skill/next", "../far")
	u.link(dir, "common/skill/back", "../../bot")

	sel := selectAll("bot")
	sel.Keep = func(name string) bool { return !strings.HasSuffix(name, "private") }
	r := u.repo(dir)
	snapshot, err := r.Snapshot(t.Context(), sel)
	u.ok(err)
	u.equal(u.files(r, snapshot), map[string]string{
		"bot/a": "a", "bot/skill": "../common/skill", "bot/key": "../private",
		"common/skill/s": "s", "common/skill/next": "../far", "common/skill/back": "../../bot", "common/far": "far",
	})
}

func TestSnapshotLimits(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t), t.TempDir()
	gittest.Files{"a/b/c": "", "large": noise(1, 1<<20+1), "d": "d"}.Write(t, dir)
	exact := selectAll("")
	exact.MaxFiles, exact.MaxDepth, exact.MaxFileSize, exact.MaxTotalSize = 3, 3, 1<<20+1, 1<<20+2
	for want, lower := range map[string]func(*Selection){
		"more than 2 files":           func(s *Selection) { s.MaxFiles-- },
		"a/b/c is more than 2 levels": func(s *Selection) { s.MaxDepth-- },
		"large is larger than 1 MiB":  func(s *Selection) { s.MaxFileSize-- },
		"holds more than 1 MiB":       func(s *Selection) { s.MaxTotalSize-- },
	} {
		sel := exact
		lower(&sel)
		_, err := u.repo(dir).Snapshot(t.Context(), sel)
		u.fails(err, want, ".gitignore")
		u.hasNoStore()
	}
	_, err := u.repo(dir).Snapshot(t.Context(), exact)
	u.ok(err)
}

func BenchmarkSnapshot30000(b *testing.B) {
	dir, files := b.TempDir(), gittest.Files{".gitignore": "*.log\nbuild/\n"}
	for i := range 30_000 {
		files[fmt.Sprintf("skills/s%d/f%d.md", i/10, i)] = strings.Repeat(fmt.Sprintln("line of file", i), 100)
	}
	files.Write(b, dir)
	snapshot := func(u *user) {
		_, err := u.repo(dir).Snapshot(b.Context(), selectAll(""))
		u.ok(err)
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			snapshot(newUser(b))
		}
	})
	b.Run("unchanged", func(b *testing.B) {
		u := newUser(b)
		snapshot(u)
		for b.Loop() {
			snapshot(u)
		}
	})
}
