package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// Each parser and walk has tests of its own limits. This one shows that the
// commands reach them.
func TestBombsAreRefusedByName(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const manifest, expands = "name: bot\nversion: 1.0.0\n", "aliases expand to too much data"
	lines := []byte("a0: &a0 x\n")
	for i := range 12 {
		lines = fmt.Appendf(lines, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	aliases, dense := string(lines), "["+strings.Repeat("1,", 100_000)+"1]"
	home := t.TempDir()
	says := func(code int, want string, args ...string) {
		t.Helper()
		out, err := inHome(home, args...).CombinedOutput()
		if exitCode(err) != code || !strings.Contains(string(out), want) {
			t.Errorf("%q: %v, want exit code %d and %q in:\n%s", args, err, code, want, out)
		}
	}
	for _, c := range [][3]string{
		{"distribution.yaml", manifest + aliases, expands},
		{"config.yaml", aliases, expands},
		{"config.yaml", "a: " + dense, "config.yaml: too many values"},
		{"cron/jobs.json", dense, "cron/jobs.json: too many values"},
	} {
		dir := t.TempDir()
		gittest.Files{"distribution.yaml": manifest}.Write(t, dir)
		gittest.Files{c[0]: c[1]}.Write(t, dir)
		says(1, c[2], "install", dir, "-y")
	}
	gittest.Files{"hermes-team.yaml": aliases}.Write(t, home)
	says(1, expands, "sync", "-y")

	registry := gittest.New(t)
	registry.Commit(gittest.Files{"registry.yaml": "format: 1\nname: r\n", "profiles/bot.yaml": aliases})
	says(0, "", "registry", "add", "r", registry.URL())
	says(0, expands, "search")

	// Three small trees make a billion paths, beside the manifest and in place
	// of a registry's entries.
	source := gittest.New(t)
	source.Commit(gittest.Files{"distribution.yaml": manifest, "registry.yaml": "format: 1\nname: big\n"})
	tree := func(entries string) string {
		cmd := command(home, "git", "-C", source.Dir, "mktree")
		cmd.Stdin = strings.NewReader(entries)
		id, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(id))
	}
	entry := "100644 blob " + source.Git("rev-parse", "HEAD:registry.yaml")
	for range 3 {
		var entries strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&entries, "%s\tn%d\n", entry, i)
		}
		entry = "040000 tree " + tree(entries.String())
	}
	top := tree(source.Git("ls-tree", "HEAD") + "\n" + entry + "\tskills\n" + entry + "\tprofiles\n")
	source.Git("update-ref", "refs/heads/main", source.Git("commit-tree", "-m", "Expand", top))

	const tooMany = "more than 500,000 files and folders"
	says(1, tooMany, "install", source.URL(), "-y")
	says(0, "1.0.0", "versions", source.URL())
	says(0, "0 profiles", "registry", "add", "big", source.URL())
	if _, err := os.Stat(filepath.Join(home, "profiles")); err == nil {
		t.Error("a profile was made")
	}
	gittest.Files{"profiles/bot/distribution.yaml": fmt.Sprintf("%ssource: %q\n", manifest, source.URL())}.Write(t, home)
	says(1, tooMany, "update", "bot", "-y")
}
