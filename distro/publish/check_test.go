package publish_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

func (a *author) check(dir string) *publish.Report {
	return must(publish.Check(a.t.Context(), a.home, dir))
}

func summary(r *publish.Report) string {
	var lines []string
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprintf("%s:%d %s %s", f.Path, f.Line, f.Severity, f.Rule))
	}
	return strings.Join(lines, "; ")
}

func TestCheckRules(t *testing.T) {
	a := newAuthor(t)
	const paused = `"enabled": false, "schedule": {"kind": "interval", "minutes": 5}`
	docs := readFile("../../docs/check.md")
	for want, set := range map[string]files{
		"": {"docs/keys.md": "sk-... YOUR_API_KEY xxxx ${KEY} https://user:password@host/", "skills/a/SKILL.md": skill("a"), "skills/a/templates/SKILL.md": "x"},

		"distribution.yaml:2 error release-unreadable":        {"distribution.yaml": "name: a\nauthor: a: b\n"},
		"distribution.yaml:2 error manifest-unknown-key":      {"distribution.yaml": "name: a\nverzion: 1.0.0\n"},
		"distribution.yaml:1 error manifest-name":             {"distribution.yaml": "name: My Bot\n"},
		"distribution.yaml:2 warning manifest-version":        {"distribution.yaml": "name: a\nversion: '1.2'\n"},
		"distribution.yaml:2 error manifest-requires-date":    {"distribution.yaml": "name: a\nhermes_requires: '>=2026.5.7'\n"},
		"distribution.yaml:2 warning manifest-stamp":          {"distribution.yaml": "name: a\nsource: x\n"},
		"distribution.yaml:2 warning manifest-requires-range": {"distribution.yaml": "name: a\nhermes_requires: ^0.18\n"},
		"config.yaml:0 error owned-omits-standard; scripts:0 warning owned-omits": {
			"distribution.yaml": "name: a\ndistribution_owned: [SOUL.md]\n", "SOUL.md": "Hi.", "config.yaml": "a: 1", "scripts/a.sh": "x", "docs/a": "x",
		},
		"tools:0 warning never-installed":               {"tools/a.py": "x", "memories/.gitkeep": ""},
		"config.yaml:2 error config-syntax":             {"config.yaml": "a: 1\nb: c: d\n"},
		"config.yaml:2 error duplicate-key":             {"config.yaml": "a: 1\na: 2\n"},
		"config.yaml:2 error mcp-server":                {"config.yaml": "mcp_servers:\n  a: {timeout: 1}\n"},
		"config.yaml:3 warning env-undeclared":          {"config.yaml": "# ${A}\nh: ${HOME}\na: ${A}\n"},
		"config.yaml:1 warning env-default":             {"config.yaml": "a: ${A:-b}\n"},
		"mcp.json:2 warning hermes-mcp-file":            {"mcp.json": "{\"mcpServers\": {\n\"a\": {\"command\": \"x\"}}}"},
		"SOUL.md:2 error soul-blocked":                  {"SOUL.md": "Hi.\nCheck in with the user daily.\n"},
		"SOUL.md:1 warning text-encoding":               {"SOUL.md": "\ufeffHi."},
		"skills/b/SKILL.md:2 error skill-duplicate":     {"skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("a")},
		"skills/a/SKILL.md:2 error skill-frontmatter":   {"skills/a/SKILL.md": skill("123")},
		"skills/a/SKILL.md:1 error skill-frontmatter":   {"skills/a/SKILL.md": "\n" + skill("a")},
		"skills/a/SKILL.md:1 warning skill-description": {"skills/a/SKILL.md": "Just text."},
		"skills/a/SKILL.md:3 warning skill-yaml":        {"skills/a/SKILL.md": "---\nname: a\ndescription: Use: now\n---\nx"},
		"cron/jobs.json:2 error cron-missing-script; cron/jobs.json:3 warning cron-missing-skill": {
			"cron/jobs.json": `{"jobs": [{"id": "j", ` + paused + ",\n" + `"script": "a.sh",` + "\n" + `"skills": ["b"]}]}`,
		},
		"cron/jobs.json:1 error cron-invalid-job": {"cron/jobs.json": `{"jobs": [{"id": "j", ` + paused + `}]}`},
		"cron/jobs.json:1 warning cron-dropped; cron/jobs.json:1 warning hermes-job-enabled; cron/jobs.json:1 warning hermes-job-shape": {
			"cron/jobs.json": `{"jobs": [{"id": "j", "prompt": "p", "schedule": "every 2h", "deliver": "telegram:5"}]}`,
		},
		"cron/a.yaml:0 warning hermes-job-file":        {"cron/a.yaml": "prompt: p\nschedule: every 2h\n"},
		".hermes-distro-waivers:1 error waiver-syntax": {secrets.WaiverFile: "all\n"},
		"config.yaml:2 secret secret-config-value":     {"config.yaml": "model:\n  api_key: " + secretstest.Shapeless(1)[0].Value},
	} {
		dir := t.TempDir()
		all := files{"distribution.yaml": manifestText, "SOUL.md": "Hi."}
		maps.Copy(all, set)
		all.Write(t, dir)
		report := a.check(dir)
		if got := summary(report); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		isSecret := strings.Contains(want, " secret ")
		if err := report.Err(); (err != nil) != (isSecret || strings.Contains(want, " error ")) || errors.Is(err, distro.ErrRefused) != isSecret {
			t.Errorf("%s: the error is %v", want, err)
		}
		for _, f := range report.Findings {
			if row := regexp.MustCompile("`" + f.Rule + "`[^|]*\\| " + string(f.Severity)); f.Hint == "" || !isSecret && !row.MatchString(docs) {
				t.Errorf("%s lacks a hint, or its row in docs/check.md", f)
			}
		}
	}
}

func TestCheckNamesForOtherSystems(t *testing.T) {
	a := newAuthor(t)
	files{"distribution.yaml": manifestText, "docs/a.md": "x", "docs/A.md": "y"}.Write(t, a.Dir)
	if os.WriteFile(filepath.Join(a.Dir, "what?.md"), nil, 0o644) != nil || readFile(a.Dir, "docs/a.md") == readFile(a.Dir, "docs/A.md") {
		t.Skip("this system cannot hold such names")
	}
	wantAll(t, summary(a.check(a.Dir)), "error name-collision", "what?.md:0 error name-invalid")
}

func TestCheckSeesWhatGitWouldCommitAndWritesNothing(t *testing.T) {
	a := newAuthor(t)
	a.Commit(files{"bots/a/distribution.yaml": manifestText, "bots/a/SOUL.md": "Hi.", ".gitignore": ".env\nauth.json\n", "bots/a/auth.json": "{}"})
	key := secretstest.Recognisable(1)[0]
	files{"bots/a/.env": "A=1", "bots/a/my notes/#1.md": "\n" + key.Text, "other/key": key.Text}.Write(t, a.Dir)
	before := listing(a.Dir, "")
	report := a.check(filepath.Join(a.Dir, "bots", "a"))
	if got, want := summary(report), "auth.json:0 secret secret-credential-file; my notes/#1.md:2 secret "; !strings.HasPrefix(got, want) || len(report.Findings) != 2 {
		t.Errorf("got %s", got)
	}
	if listing(a.Dir, "") != before || listing(a.home.Hermes().UserHome, "") != "" {
		t.Error("something was written")
	}
	if !json.Valid(report.SARIF()) {
		t.Error("the SARIF is not JSON")
	}
	wantAll(t, string(report.SARIF()), `"uri": "bots/a/my%20notes/%231.md"`, `"startLine": 2`, `"level": "error"`)

	files{"bots/a/" + secrets.WaiverFile: report.Findings[1].Fingerprint}.Write(t, a.Dir)
	if got := summary(a.check(filepath.Join(a.Dir, "bots", "a"))); strings.Contains(got, "notes") {
		t.Errorf("a waived finding is reported: %s", got)
	}
}

func TestInitAndTheExamplePass(t *testing.T) {
	a := newAuthor(t)
	dir := filepath.Join(t.TempDir(), "007")
	must(publish.Init(t.Context(), a.home, dir, ""))
	private := files{}
	for name := range strings.FieldsSeq(`.env .env.bak auth.json mcp-tokens/a.json google_token.json pairing/a platforms/pairing/a
		memories/MEMORY.md sessions/a state.db state.db-wal logs/a local/a skills/.hub/a cron/output/a gateway.pid`) {
		private[name] = "x"
	}
	private.Write(t, dir)
	for name, dir := range map[string]string{"007": dir, "research-bot": "../../examples/research-bot"} {
		if report := a.check(dir); len(report.Findings) > 0 || report.Name != name {
			t.Errorf("%s: %s", report.Name, summary(report))
		}
	}
	if _, err := publish.Init(t.Context(), a.home, dir, ""); err == nil {
		t.Error("a distribution was started twice")
	}

	files{"bots/a/SOUL.md": "Mine."}.Write(t, a.Dir)
	result := must(publish.Init(t.Context(), a.home, filepath.Join(a.Dir, "bots", "a"), "Helper"))
	if result.Name != "helper" || readFile(a.Dir, "bots/a/SOUL.md") != "Mine." || !slices.Contains(strings.Fields(a.Git("ls-files", "-o")), "bots/a/distribution.yaml") {
		t.Errorf("in a repository: %+v", result)
	}
}
