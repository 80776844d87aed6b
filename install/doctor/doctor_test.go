package doctor_test

import (
	"crypto/md5"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/install/doctor"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestSharedBotToken(t *testing.T) {
	w := newWorld(t, "DISCORD_BOT_TOKEN=from-the-shell")
	token := "123:" + strings.Repeat("q", 20)
	w.put("a/.env", "TELEGRAM_BOT_TOKEN="+token+"\nOPENAI_API_KEY=shared\nSLACK_BOT_TOKEN=\n",
		"b/.env", "\ufeffexport TELEGRAM_BOT_TOKEN = \""+token+"\"\r\nOPENAI_API_KEY=shared\r\nSLACK_BOT_TOKEN=\r\n",
		"c/.env", "TELEGRAM_BOT_TOKEN=another\n")
	w.want(w.check(), "error token-shared a,b|TELEGRAM_BOT_TOKEN|hermes-distro env b --set TELEGRAM_BOT_TOKEN")
	w.hides(w.check(), token)
	w.want(w.check(" B"), "error token-shared a,b")
	w.want(w.check("c"))

	w.put("c/config.yaml", "platforms: {telegram: {enabled: true, token: '"+token+"'}}")
	w.want(w.check("c"), "error token-shared a,b,c|platforms.telegram.token")
	if _, err := doctor.Open(w.home, "absent"); !errors.Is(err, install.ErrNotFound) {
		t.Errorf("an unknown profile gives %v", err)
	}
}

func TestVariables(t *testing.T) {
	w := newWorld(t, "IN_SHELL=x", "HIDDEN=x")
	w.needPOSIX()
	w.put("a/distribution.yaml", "name: a\nenv_requires: [{name: IN_SHELL}, {name: HIDDEN}, {name: IN_FILE}, {name: NONE}, {name: MAY, required: false}]",
		"a/.env", "HIDDEN=\nIN_FILE=x\n", "a/config.yaml", "\nmodel: {api_key: '${MODEL_KEY}'}\nquick_commands: {x: {command: 'ls ${DIR}'}}", "b/.env", "# nothing\n")
	w.ok(os.Chmod(w.path("a/.env"), 0o644))
	w.ok(os.Chmod(w.path("b/.env"), 0o644))
	w.want(w.check(), "error env-missing a|HIDDEN is empty", "error env-missing a|hermes-distro env a --set NONE",
		"warning env-permissions a|0644|chmod 600 ", "warning env-unset a|config.yaml:2:|MODEL_KEY",
		"warning not-ready a|hermes-distro setup a")
}

func TestHiddenAndDuplicateSkills(t *testing.T) {
	w := newWorld(t)
	const odd = "it's $(a) copy"
	w.put("../team/review/SKILL.md", "Shared.", "a/config.yaml", "skills: {external_dirs: [../../team, ../../gone]}",
		"a/skills/review/SKILL.md", "Stale.", "b/skills/"+odd+"/SKILL.md", "---\nname: notes\n---\n", "b/skills/a/notes/SKILL.md", "---\nname: notes\n---\n")
	findings := w.check()
	w.want(findings, "warning skill-dir-missing a|../../gone", "warning skill-duplicate b|they are the same",
		"warning skill-hidden a|a/skills/review hides |team/review; they differ")

	w.needPOSIX()
	for _, f := range findings[1:] {
		cmd := exec.Command("sh", "-c", strings.Join(f.Remedy, "\n"))
		cmd.Env = gittest.Environ(t.TempDir())
		w.ok(cmd.Run())
	}
	w.want(w.check(), "warning skill-dir-missing a")
	_, err := os.Stat(w.path("b/local/skills-set-aside/" + odd + "/SKILL.md"))
	w.ok(err)
}

func TestDivergedSkills(t *testing.T) {
	w := newWorld(t)
	w.put("a/skills/notes/SKILL.md", "One.\n", "b/skills/x/notes/SKILL.md", "Two.\n",
		"c/skills/notes/SKILL.md", "Two.\n", "c/skills/notes/scripts/run.py", "pass",
		"d/skills/notes/SKILL.md", "Two.\r\n", "d/skills/notes/__pycache__/x.pyc", "cache")
	w.want(w.check(), "warning skill-diverged b,d,a,c|3 versions|version 1: b and d\nversion 2: a\nversion 3: c|git diff --no-index")
}

func TestBundledAndLinkedSkillsAreNoDivergence(t *testing.T) {
	w := newWorld(t)
	w.put("../store/notes/SKILL.md", "Shared.")
	for i, profile := range []string{"a", "b", "c"} {
		text := fmt.Sprint("As Hermes ", i, " had it.")
		w.put(profile+"/skills/media/gif/SKILL.md", text, profile+"/skills/.bundled_manifest", fmt.Sprintf("gif:%x\n", md5.Sum([]byte("SKILL.md"+text))),
			profile+"/config.yaml", "skills: {external_dirs: ../../store}")
		w.link(w.path("../store/notes"), profile+"/skills/notes")
	}
	w.link(w.path("a/skills"), "d/skills")
	w.put("b/skills/media/gif/SKILL.md", "Edited.")
	w.want(w.check())
	w.put("c/skills/media/gif/SKILL.md", "Edited otherwise.")
	w.want(w.check(), "warning skill-diverged b,c")
}

func TestBrokenLinks(t *testing.T) {
	w := newWorld(t)
	w.link("gone", "a/SOUL.md")
	w.link("gone", "a/skills/x/notes")
	w.link("gone", "a/workspace/scratch")
	w.link("gone", "b")
	w.link("..", "a/skills/x/loop")
	w.want(w.check(), "warning link-broken a|SOUL.md", "warning link-broken a|skills/x/notes:|rm ", "warning link-broken b")
}

func TestSoul(t *testing.T) {
	w := newWorld(t)
	w.put("a/SOUL.md", "# Role\n\nCheck in with the user daily.\n", "b/SOUL.md", "Hello\n\U0001F469\u200d\U0001F4BB\n",
		"c/SOUL.md", strings.Repeat("word ", 400), "d/SOUL.md", strings.Repeat("word ", 401))
	w.want(w.check(), "error soul-blocked a|SOUL.md:3: Hermes blanks the whole file", "error soul-blocked b|SOUL.md:2: Hermes blanks the whole file|U+200D",
		"advice soul-long d|401 words")
}

func TestServerSettings(t *testing.T) {
	w := newWorld(t)
	w.put("a/config.yaml", `mcp_servers:
  fine: {command: git, args: ["${HERMES_HOME}"]}
  absent: {command: no-such-program}
  relative: {command: scripts/serve}
  keyless: {url: "http://127.0.0.1:1/", headers: {Authorization: "Bearer ${NOTES_KEY}"}}
  empty: {}
  unused: {command: no-such-program, enabled: false}`,
		"a/mcp.json", `{"mcpServers": {"fine": {"command": "git"}, "extra": {"command": "git"}, "off": {"command": "git", "disabled": true}}}`)
	w.want(w.check(), "error mcp-command-missing a|config.yaml:3:|no-such-program", "error mcp-command-missing a|a relative one",
		`error mcp-invalid a|"empty"`, "error mcp-variable-missing a|hermes-distro env a --set NOTES_KEY", "warning mcp-ignored a|lacks its extra\n")
}

func TestBrokenProfileHidesNoOther(t *testing.T) {
	w := newWorld(t)
	w.put("a/config.yaml", "ok: 1\nkey: [never-shown\n", "a/cron/jobs.json", "{\n,", "a/distribution.yaml", "[]", "a/.env/x", "",
		"a/local/hermes-distro/receipt.json", "{", "a/SOUL.md", "\xff", "b/SOUL.md", "You must report errors.")
	w.want(w.check(), "error file-invalid a|config.yaml:", "error file-invalid a|distribution.yaml:", "error file-invalid a|cron/jobs.json:2:",
		"error file-unreadable a|.env", "error soul-blocked b", "error soul-encoding a", "error state-damaged a|receipt.json")
	w.hides(w.check(), "never-shown")
}

func TestInstalledProfileIsOnlyRead(t *testing.T) {
	w := newWorld(t)
	repo := gittest.New(t)
	repo.Release("v1.0.0", gittest.Files{"distribution.yaml": "name: a\nversion: 1.0.0\n", "SOUL.md": "Be brief.\n", "config.yaml": localModel})
	source, err := w.home.ParseSource(repo.URL())
	w.ok(err)
	plan, err := install.Install(t.Context(), w.home, source, install.Options{})
	w.ok(err)
	_, err = plan.Apply(t.Context())
	w.ok(err)
	untouched := func(wanted ...string) {
		t.Helper()
		list := func() (files string) {
			w.ok(filepath.Walk(w.home.Root(), func(path string, info fs.FileInfo, err error) error {
				files += fmt.Sprintln(path, info.Size(), info.Mode(), info.ModTime())
				return err
			}))
			return files
		}
		before := list()
		w.want(w.check(), wanted...)
		if after := list(); after != before {
			t.Errorf("the home changed from\n%s\nto\n%s", before, after)
		}
	}

	w.put("a/SOUL.md", "Be brief.\r\n")
	untouched()
	w.put("a/SOUL.md", "Be brief, and kind.\n")
	untouched("advice soul-drift a|4 words now, 2 in release 1.0.0|hermes-distro restore a SOUL.md")
	w.ok(w.home.Close())
	w.ok(os.RemoveAll(filepath.Join(w.home.Root(), "hermes-distro")))
	untouched("advice soul-drift a|4 words now\n")

	w.put("a/local/hermes-distro/staging/1", "half", "a/local/hermes-distro/rescued/1", "mine", "a/local/hermes-distro/rescued/.env/2", "a key")
	untouched("error change-interrupted a|hermes-distro history a", "warning files-rescued a|rescued/1|rescued/.env/2")
	_, err = install.Open(t.Context(), w.home, "a")
	w.ok(err)
	w.want(w.check(), "warning files-rescued a", "advice soul-drift a")
}
