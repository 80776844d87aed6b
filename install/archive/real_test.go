package archive

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// TestRealHermes runs when HERMES_BIN names a hermes command.
func TestRealHermes(t *testing.T) {
	bin := os.Getenv("HERMES_BIN")
	if bin == "" {
		t.Skip("HERMES_BIN is not set")
	}
	u := newUser(t)
	hermes := func(want string, args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), bin, args...)
		cmd.Env = append(gittest.Environ(u.dir), "COLUMNS=200")
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("hermes %v: %v, want %q in:\n%s", args, err, want, out)
		}
	}
	long := "scripts/" + strings.Repeat("größe/", 30) + "a.sh"
	for _, name := range []string{"default", "bot"} {
		u.has(name, gittest.Files{"SOUL.md": "Be brief.", long: "#!/bin/sh", "memories/MEMORY.md": "memory", "sessions/a.json": "{}", "pairing/a": "a"})
	}
	u.linkSkill("bot", "linked-skill")
	hermes("Created job", "-p", "bot", "cron", "create", "every 2h", "Say hello.")

	hermes("Imported", "profile", "import", u.exports("bot", ExportOptions{Memories: true}).File, "--name", "theirs")
	hermes("linked-skill", "-p", "theirs", "skills", "list")
	hermes("[paused]", "-p", "theirs", "cron", "list", "--all")
	if u.read("theirs", long) != "#!/bin/sh" || u.read("theirs", "memories/MEMORY.md") != "memory" {
		t.Error("Hermes unpacked other contents")
	}

	for _, name := range []string{"default", "bot"} {
		file, ours := filepath.Join(u.dir, name+".tar.gz"), "from-"+name
		hermes("Exported", "profile", "export", name, "-o", file)
		plan, err := u.imports(file, ours)
		check(t, err)
		for _, kept := range []string{long, "memories/MEMORY.md", "sessions/a.json"} {
			if u.read(ours, kept) != u.read(name, kept) {
				t.Errorf("%s of %s changed on the way", kept, name)
			}
		}
		u.lacks(ours, "pairing", "skills/linked-skill")
		if name == "bot" && !slices.Contains(plan.LeftOut, install.Omission{Path: "skills/linked-skill", Reason: reasonLink}) {
			t.Errorf("left out: %v", plan.LeftOut)
		}
	}
	hermes("[paused]", "-p", "from-bot", "cron", "list", "--all")
	hermes("from-default", "profile", "list")
}
