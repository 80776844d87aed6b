package share

import (
	"crypto/md5"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newProfile(t *testing.T) (hermes.Home, string) {
	home := must(hermes.FindHome(gittest.Environ(t.TempDir())))
	return home, home.ProfileDir("bot")
}

func TestSelectTakesOnlyTheAllowList(t *testing.T) {
	home, dir := newProfile(t)
	files := gittest.Files{"skills/stock/DESCRIPTION.md": "Stock skills."}
	want := []string{"SOUL.md", "docs/a.md", "scripts/run.sh", "skills/mine/SKILL.md", "skills/stock/s0/SKILL.md", "skills/stock/DESCRIPTION.md"}
	private := strings.Fields(`.env .env.bak mcp-tokens/a.json google_token.json pairing/a memories/MEMORY.md state.db new-in-hermes.json
		docs/b.md cron/output/a/1.md cron/.jobs.lock skills/.hub/lock.json skills/mine/.env skills/mine/run.log
		skills/mine/__pycache__/a.pyc skills/mine/.git/config skills/empty/DESCRIPTION.md local/hermes-distro/receipt.json`)
	for i := range 89 {
		files[fmt.Sprintf("skills/stock/s%d/SKILL.md", i)] = "Stock."
		files["skills/.bundled_manifest"] += fmt.Sprintf("s%d:%x\n", i, md5.Sum([]byte("SKILL.mdStock.")))
	}
	for _, name := range slices.Concat(want, private) {
		files[name] = "Mine."
	}
	files.Write(t, dir)
	slices.Sort(want)

	p := must(Select(t.Context(), home, dir, Options{Also: []string{"docs/a.md", ".env", "memories"}}))
	if got := p.Files.Paths(); !slices.Equal(got, want) {
		t.Errorf("took %v, want %v", got, want)
	}
	for _, o := range []problem.Omission{{Path: ".env", Reason: "credential"}, {Path: "skills/stock/s88", Reason: reasonBundled}, {Path: "new-in-hermes.json", Reason: reasonNotListed}, {Path: "memories", Reason: "user-owned"}} {
		if !slices.Contains(p.LeftOut, o) {
			t.Errorf("%v is not reported", o)
		}
	}
	if p := must(Select(t.Context(), home, dir, Options{Memories: true})); !p.Files["memories/MEMORY.md"].Exists() {
		t.Error("memories were asked for and not taken")
	}

	gittest.Files{"SOUL.md": "Other."}.Write(t, dir)
	if _, err := blob.Read(p, p.Files["SOUL.md"].ID); err != nil {
		t.Errorf("another file still has that content: %v", err)
	}
	p = must(Select(t.Context(), home, dir, Options{}))
	gittest.Files{"SOUL.md": "Later."}.Write(t, dir)
	if _, err := p.Read("SOUL.md"); err == nil {
		t.Error("read a file that changed after it was chosen")
	}
}

func TestSelectFollowsLinksToSkillsOnly(t *testing.T) {
	home, dir := newProfile(t)
	gittest.Files{"skills/mine/SKILL.md": "a", "memories/MEMORY.md": "b"}.Write(t, dir)
	gittest.Files{"store/one/SKILL.md": "c", "store/one/ref.md": "d", "store/taxes.txt": "e", "soul.md": "f", "papers/a": "g"}.Write(t, home.UserHome)
	for link, target := range map[string]string{
		"SOUL.md": "soul.md", "skills/single": "store/one", "skills/all": "store", "skills/papers": "papers",
		"skills/mine/taxes": "store/taxes.txt", "skills/gone": "nowhere",
		"skills/mine/notes": filepath.Join(dir, "memories"), "skills/mine/loop": filepath.Join(dir, "skills"),
	} {
		if !filepath.IsAbs(target) {
			target = filepath.Join(home.UserHome, target)
		}
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	got := must(Select(t.Context(), home, dir, Options{})).Files.Paths()
	want := strings.Fields("SOUL.md skills/all/one/SKILL.md skills/all/one/ref.md skills/mine/SKILL.md skills/single/SKILL.md skills/single/ref.md")
	if !slices.Equal(got, want) {
		t.Errorf("took %v, want %v", got, want)
	}
}

func TestClean(t *testing.T) {
	home, dir := newProfile(t)
	keys := secretstest.Shapeless(1)
	fill := strings.NewReplacer("KEY0", keys[0].Value, "KEY1", keys[1].Value, "PROFILE", filepath.ToSlash(dir), "USER", filepath.ToSlash(home.UserHome))
	gittest.Files{
		".env": secretstest.EnvFile(keys[:1]),
		"config.yaml": fill.Replace(`# Mine.
model:
  api_key: KEY0
terminal:
  backend: local
  cwd: USER/work
skills:
  external_dirs: [USER/a, shared, /srv/b]
telegram:
  allowed_chats: "-100123"
  channel_prompts: {}
  allow_from: ${FRIENDS}
TELEGRAM_HOME_CHANNEL: 424242
mcp_servers:
  notes:
    command: /usr/bin/python3
    args: ["PROFILE/scripts/notes.py", "--dir=/home/ann/notes"]
    env:
      NOTES_TOKEN: KEY1
`),
		"cron/jobs.json": fill.Replace(`{"jobs": [{"id": "a", "prompt": "Read USER/inbox.", "schedule": "every 2h", "enabled": true,
			"script": "PROFILE/scripts/a.sh", "deliver": "telegram:424242", "origin": {"chat_id": "424242"}, "last_run_at": "2026-01-01"}]}`),
	}.Write(t, dir)
	p := must(Select(t.Context(), home, dir, Options{}))
	if err := p.Clean(must(secrets.New(secrets.Options{Profiles: []string{dir}}))); err != nil {
		t.Fatal(err)
	}
	want := `# Mine.
model:
  api_key: ${INTRANET_TOKEN}
terminal:
  backend: local
skills:
  external_dirs: [shared]
telegram:
  channel_prompts: {}
  allow_from: ${FRIENDS}
mcp_servers:
  notes:
    command: /usr/bin/python3
    args: ["${HERMES_HOME}/scripts/notes.py", "--dir=${HOME}/notes"]
    env:
      NOTES_TOKEN: ${NOTES_TOKEN}
`
	if got := string(must(p.Read("config.yaml"))); got != want {
		t.Errorf("config.yaml:\n%s", got)
	}
	if len(p.Variables) != 2 {
		t.Errorf("variables: %v", p.Variables)
	}
	data := must(p.Read("cron/jobs.json"))
	job := must(cron.Parse(data))[0]
	if job.Enabled() || job.Prompt() != "Read ~/inbox." || job.Script() != "a.sh" {
		t.Errorf("jobs.json:\n%s", data)
	}
	for _, private := range []string{"424242", "last_run_at", home.UserHome} {
		if strings.Contains(fmt.Sprint(string(data), p.Changes), private) {
			t.Errorf("%s is still there", private)
		}
	}
}

func TestCleanMCPFile(t *testing.T) {
	for _, c := range []struct {
		text    string
		changes []problem.Omission
	}{
		{"", nil},
		{"\ufeff\r\n", nil},
		{`{"mcpServers": {"a": {"command": "/home/ann/a"}}}`, []problem.Omission{{Path: "mcp.json", Reason: "mcpServers.a.command: replaced the path of your home or profile"}}},
	} {
		home, dir := newProfile(t)
		gittest.Files{"mcp.json": c.text}.Write(t, dir)
		p := must(Select(t.Context(), home, dir, Options{}))
		if err := p.Clean(must(secrets.New(secrets.Options{}))); err != nil || !slices.Equal(p.Changes, c.changes) {
			t.Errorf("%q: changes %v, error %v", c.text, p.Changes, err)
		}
		if data := must(p.Read("mcp.json")); strings.Contains(string(data), "/home/ann") {
			t.Errorf("the home is still there: %s", data)
		}
	}
}
