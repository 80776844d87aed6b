package publish_test

import (
	"crypto/md5"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

// install gives the profile the files that a release installs.
func (a *author) install() publish.CaptureOptions {
	release := must(a.home.Resolve(a.t.Context(), distro.Source{Location: a.URL()}, distro.ResolveOptions{}))
	p := must(release.Render(a.t.Context(), payload.Options{}))
	installed := files{"distribution.yaml": "name: bot\nversion: 1.0.0\ninstalled_at: '2026-01-02T03:04:05+00:00'\n"}
	for name, f := range p.Files {
		installed[name] = string(must(blob.Read(p, f.ID)))
	}
	installed.Write(a.t, a.profile())
	return publish.CaptureOptions{Installed: &release.Origin}
}

func (a *author) capture(opts publish.CaptureOptions) *publish.Result {
	return must(publish.Capture(a.t.Context(), a.home, "bot", a.Dir, opts))
}

func (a *author) editProfile(name string, pairs ...string) {
	text := readFile(a.profile(), name)
	for i := 0; i < len(pairs); i += 2 {
		wantAll(a.t, text, pairs[i])
	}
	files{name: strings.NewReplacer(pairs...).Replace(text)}.Write(a.t, a.profile())
}

func (a *author) removeFromProfile(name string) {
	if err := os.RemoveAll(filepath.Join(a.profile(), name)); err != nil {
		a.t.Fatal(err)
	}
}

// wantDiff compares the lines that differ from HEAD, under the names of their files.
func (a *author) wantDiff(want string) {
	a.t.Helper()
	a.Git("add", "-A")
	var got strings.Builder
	for line := range strings.Lines(a.Git("diff", "--cached", "-U0", "--no-renames", "-D") + "\n") {
		if name, ok := strings.CutPrefix(line, "diff --git a/"); ok {
			got.WriteString(strings.Fields(name)[0] + "\n")
		} else if strings.ContainsAny(line[:1], "+-") && !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "deleted") {
			got.WriteString(line)
		}
	}
	a.Git("reset", "-q")
	if strings.TrimSpace(got.String()) != strings.TrimSpace(want) {
		a.t.Errorf("the diff is\n%s\nwant\n%s", &got, want)
	}
}

var shipped = files{
	"distribution.yaml": manifestText + "env_requires:\n  # Needed.\n  - name: NOTES_TOKEN\n",
	".env.example":      "NOTES_TOKEN=\n",
	"SOUL.md":           "One.\r\n\r\nTwo.\r\n\r\nThree.\r\n",
	"config.yaml":       "# Why.\nagent:\n  max_turns: 60 # enough\nterminal:\n  cwd: .\ntoolsets: [web, file]\n",
	"mcp.json": `{"mcpServers": {
	"notes": {"type": "stdio", "command": "npx", "args": ["-y", "notes"], "env": {"NOTES_TOKEN": "${NOTES_TOKEN}"}},
	"old": {"url": "https://example.com/mcp"},
	"off": {"url": "https://example.com/off", "disabled": true}
}}
`,
	"cron/digest.yaml":  "# Mornings.\nprompt: Digest.\nschedule: 0 9 * * *\ndeliver: origin\n",
	"cron/pair.json":    "[\n  {\"name\": \"One\", \"prompt\": \"1\", \"schedule\": \"every 2h\"},\n  {\"name\": \"Two\", \"prompt\": \"2\", \"schedule\": \"every 3h\"}\n]\n",
	"skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("b"), "skills/b/ref.md": "x", "docs/guide.md": "Guide.\n",
}

func TestCaptureIntoAClone(t *testing.T) {
	a := newAuthor(t)
	a.Release("v1.0.0", shipped)
	opts := a.install()
	// The author has moved on, and Hermes has rewritten the config.
	a.Commit(files{"skills/new/SKILL.md": skill("new"), "skills/a/SKILL.md": strings.Replace(skill("a"), "One.", "First.", 1)})
	a.editProfile("config.yaml", "# Why.\n", "_config_version: 33\ndisplay:\n  tool_progress: all\n", " # enough", "", " [web, file]", "\n- web\n- file",
		"cwd: .", "cwd: /home/ann/work")
	a.editProfile("cron/jobs.json", `"deliver": "origin"`, `"deliver": "telegram:4242", "last_status": "ok"`)
	a.editProfile("SOUL.md", "\r\n", "\n")
	if result := a.capture(opts); len(result.Files)+len(result.Warnings) > 0 {
		t.Errorf("nothing was changed, yet: %+v", result)
	}

	a.editProfile("SOUL.md", "Two.", "Deux.")
	a.editProfile("skills/a/SKILL.md", "Three.", "Third.")
	a.removeFromProfile("skills/b")
	files{"config.yaml": `agent: {max_turns: 90}
terminal: {cwd: .}
toolsets: [web, file]
model: {api_key: ` + secretstest.Shapeless(5)[0].Value + `}
mcp_servers:
  notes: {command: npx, args: [-y, notes, --all], env: {NOTES_TOKEN: "${NOTES_TOKEN}"}}
  "off": {url: "https://example.com/off", enabled: true}
`, "cron/jobs.json": `{"jobs": [
		{"id": "digest", "name": "digest", "prompt": "Digest.", "schedule": {"kind": "cron", "expr": "0 7 * * *"}, "deliver": "origin"},
		{"id": "pair-two", "name": "Two", "prompt": "2", "schedule": {"kind": "interval", "minutes": 180}}]}`}.Write(t, a.profile())
	a.capture(opts)
	a.wantDiff("SOUL.md\n-Two.\r\n+Deux.\r" + `
config.yaml
-  max_turns: 60 # enough
+  max_turns: 90 # enough
+model: {api_key: "${MODEL_API_KEY}"}
cron/digest.yaml
-schedule: 0 9 * * *
+schedule: 0 7 * * *
cron/pair.json
-  {"name": "One", "prompt": "1", "schedule": "every 2h"},
-  {"name": "Two", "prompt": "2", "schedule": "every 3h"}
+  {"name": "Two", "prompt": "2", "schedule": "every 3h", "id": "pair-two"}
distribution.yaml
+  - name: MODEL_API_KEY
+    description: The key for model.api_key
+    required: true
mcp.json
-	"notes": {"type": "stdio", "command": "npx", "args": ["-y", "notes"], "env": {"NOTES_TOKEN": "${NOTES_TOKEN}"}},
-	"old": {"url": "https://example.com/mcp"},
-	"off": {"url": "https://example.com/off", "disabled": true}
+	"notes": {"type": "stdio", "command": "npx", "args": ["-y", "notes", "--all"], "env": {"NOTES_TOKEN": "${NOTES_TOKEN}"}},
+	"off": {"url": "https://example.com/off", "enabled": true}
skills/a/SKILL.md
-Three.
+Third.
skills/b/SKILL.md
deleted file mode 100644
skills/b/ref.md
deleted file mode 100644`)
	if again := a.capture(opts); len(again.Files) > 0 {
		t.Errorf("a repeat changed %v", again.Files)
	}
}

func TestCaptureOfAProfileThatHermesInstalled(t *testing.T) {
	a := newAuthor(t)
	a.Release("v1.0.0", shipped)
	shipped.Write(t, a.profile())
	a.editProfile("distribution.yaml", "# Our bot.", "installed_at: '2026-01-02T03:04:05+00:00'")
	a.Commit(files{"docs/guide.md": "Newer.\n"})
	a.capture(publish.CaptureOptions{})
	a.wantDiff("")
}

func TestCaptureRepeatsAndKeepsWork(t *testing.T) {
	a := newAuthor(t)
	none := publish.CaptureOptions{}
	must(publish.Init(t.Context(), a.home, a.Dir, "bot"))
	files{"SOUL.md": "First.", "skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("b"), "skills/private/SKILL.md": skill("private")}.Write(t, a.profile())
	files{".git/info/exclude": "skills/private/\n"}.Write(t, a.Dir)
	a.capture(none)
	a.editProfile("SOUL.md", "First.", "Second.")
	a.capture(none)
	if got := strings.Fields(a.Git("ls-files", "-o")); fmt.Sprint(got) != "[.gitignore README.md SOUL.md distribution.yaml skills/a/SKILL.md skills/b/SKILL.md]" {
		t.Errorf("got %v", got)
	}

	a.Commit(files{"skills/handmade/SKILL.md": skill("handmade")})
	a.removeFromProfile("skills/b")
	wantAll(t, fmt.Sprint(a.capture(none).Warnings), "skills/handmade is not in the profile")
	a.wantDiff("skills/b/SKILL.md\ndeleted file mode 100644")
	files{"skills/b/SKILL.md": skill("b")}.Write(t, a.profile())
	a.capture(none)
	a.wantDiff("")

	files{"SOUL.md": "Third.", "skills/c/SKILL.md": skill("c"), "scripts/x/y": "y"}.Write(t, a.profile())
	files{"SOUL.md": "By hand.", "scripts/x": "By hand."}.Write(t, a.Dir)
	before := listing(a.Dir, "")
	_, err := publish.Capture(t.Context(), a.home, "bot", a.Dir, none)
	if wantAll(t, said(err), "SOUL.md", "scripts/x/y"); !errors.Is(err, problem.ErrConflict) || listing(a.Dir, "") != before {
		t.Errorf("work was not protected: %v", err)
	}
}

func TestCaptureLeaksNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("runs git many times")
	}
	a := newAuthor(t)
	all := secretstest.All(6)
	root := a.home.Root()
	used := files{
		".env": secretstest.EnvFile(all), "SOUL.md": "Hi.", "skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("b"),
		"config.yaml":    "terminal:\n  cwd: " + a.home.Hermes().UserHome + "\nTELEGRAM_HOME_CHANNEL: 424242\nmcp_servers:\n  s:\n    command: x\n    env:\n",
		"cron/jobs.json": `{"jobs": [{"id": "j", "prompt": "Go.", "schedule": "every 2h", "origin": {"chat_id": "424242"}}]}`,
	}
	for name := range strings.FieldsSeq(".env.bak mcp-tokens/a.json google_token.json pairing/a memories/MEMORY.md cron/output/j/1.md cron/.jobs.lock") {
		used[name] = secretstest.EnvFile(all)
	}
	for _, s := range all {
		used["config.yaml"] += fmt.Sprintf("      %s: %q\n", s.Env, s.Value)
	}
	for i := range 88 {
		used[fmt.Sprintf("skills/stock/s%d/SKILL.md", i)] = "Stock."
		used["skills/.bundled_manifest"] += fmt.Sprintf("s%d:%x\n", i, md5.Sum([]byte("SKILL.mdStock.")))
	}
	used.Write(t, root)

	// In a skill, a script or a prompt, no reference can stand in for a key.
	planted, jobs := files{}, []map[string]string{}
	for _, s := range all {
		planted["skills/a/"+s.Kind+".md"], planted["scripts/"+s.Kind+".sh"] = s.Text, s.Text
		jobs = append(jobs, map[string]string{"id": s.Kind, "prompt": s.Text, "schedule": "every 2h"})
	}
	planted["cron/jobs.json"] = string(must(json.Marshal(jobs)))
	planted.Write(t, a.profile())
	dir := filepath.Join(t.TempDir(), "my-agent")
	_, refusal := publish.Capture(t.Context(), a.home, "bot", dir, publish.CaptureOptions{})
	if _, err := os.Stat(dir); !errors.Is(refusal, distro.ErrRefused) || err == nil {
		t.Fatalf("not refused before anything was written: %v", refusal)
	}
	planted["distribution.yaml"] = manifestText
	a.Commit(planted)
	told, _ := a.refused("", publish.Options{}, "secret scan")
	output := said(refusal) + told + string(a.check(a.Dir).SARIF())
	for name := range planted {
		if name != "distribution.yaml" {
			wantAll(t, said(refusal), name)
		}
	}

	result := must(publish.Capture(t.Context(), a.home, "default", dir, publish.CaptureOptions{}))
	if report := a.check(dir); len(report.Findings) > 0 || len(result.Variables) != len(all) || result.Name != "my-agent" {
		t.Errorf("%s has %d variables, and: %s", result.Name, len(result.Variables), summary(report))
	}
	wantAll(t, fmt.Sprint(result.Cleaned), "terminal.cwd", "TELEGRAM_HOME_CHANNEL", "dropped origin")
	a.Dir = dir
	a.Git("remote", "add", "origin", a.remote)
	plan, _ := a.mustPublish("", publish.Options{All: true})
	want := "[.gitignore README.md SOUL.md config.yaml cron/jobs.json distribution.yaml skills/a/SKILL.md skills/b/SKILL.md]"
	if got := strings.Fields(a.onRemote("ls-tree", "-r", "--name-only", "main")); fmt.Sprint(got) != want {
		t.Errorf("published %v", got)
	}
	pushed := a.onRemote("cat-file", "--batch-all-objects", "--batch")
	if strings.Contains(pushed, "424242") || strings.Contains(pushed, a.home.Hermes().UserHome) {
		t.Error("a chat or a home was published")
	}
	if kinds := secretstest.Leaked(output+pushed+string(must(json.Marshal([]any{result, plan}))), all); kinds != nil || len(all) < 30 {
		t.Errorf("of %d kinds, leaked %v", len(all), kinds)
	}
}

func TestCaptureAddsAJobBesideTheAuthors(t *testing.T) {
	a := newAuthor(t)
	a.Release("v1.0.0", files{"distribution.yaml": manifestText, "cron/jobs.json": `{
  "jobs": [
    {
      "id": "a",
      "prompt": "A.",
      "skills": ["x"],
      "schedule": {"kind": "interval", "minutes": 5}
    }
  ]
}
`})
	opts := a.install()
	files{"cron/jobs.json": `[{"id": "a", "name": "a", "prompt": "A.", "skills": ["x", "y"], "model": "m", "schedule": "every 5m"},
		{"id": "b", "name": "b", "prompt": "B.", "schedule": "every 5m", "enabled": true}]`}.Write(t, a.profile())
	a.capture(opts)
	text := readFile(a.Dir, "cron/jobs.json")
	wantAll(t, text, `      "skills": ["x", "y"],
      "schedule": {"kind": "interval", "minutes": 5},
      "model": "m"
    },
    {
      "id": "b",
`, `      "enabled": false,`)
}

func TestFirstCaptureLeavesASkillsVariablesBehind(t *testing.T) {
	a := newAuthor(t)
	files{"skills/a/SKILL.md": skill("a"), "skills/a/.env.local": "A=1\n", "skills/a/.env.example": "A=\n"}.Write(t, a.profile())
	result := must(publish.Capture(t.Context(), a.home, "bot", filepath.Join(t.TempDir(), "new"), publish.CaptureOptions{}))
	wantAll(t, fmt.Sprint(result.LeftOut), "{skills/a/.env.local credential}")
	wantAll(t, fmt.Sprint(result.Files), "{skills/a/.env.example added}")
}
