package payload

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

const notes = `{"mcpServers": {"notes": {"command": "npx"}}}`

func sameYAML(t *testing.T, got, want string) {
	t.Helper()
	a, errA := yamldoc.ParseValue([]byte(got))
	b, errB := yamldoc.ParseValue([]byte(want))
	if errA != nil || errB != nil || !keyed.Equal(a, b) {
		t.Errorf("got\n%s\nwant the values of\n%s\n%v %v", got, want, errA, errB)
	}
}

func TestOnlyServerIsInMCPFile(t *testing.T) {
	const config = "# Chosen with care.\nmodel:   big  # for now\n"
	p := renderGit(t, files{"distribution.yaml": named, "config.yaml": config, "mcp.json": notes})
	equal(t, p.Files.Paths(), []string{"config.yaml"})
	got := contents(t, p)["config.yaml"]
	sameYAML(t, got, config+"mcp_servers: {notes: {command: npx}}")
	equal(t, strings.HasPrefix(got, config), true)
}

func TestFoldingServers(t *testing.T) {
	const folded = "mcp_servers: {notes: {command: npx}}"
	for _, c := range []struct{ config, mcp, want, findings string }{
		{"", notes, folded, ""},
		{"", utf16(notes), folded, ""},
		{"mcp_servers:\n", notes, folded, ""},
		{"mcp_servers: {}\n", notes, folded, ""},
		{"mcp_servers: []\n", notes, folded, ""},
		{"mcp_servers:\n  web: {url: u}\n", notes, "mcp_servers: {web: {url: u}, notes: {command: npx}}", ""},
		{"mcp_servers:\n  notes: {url: u}\n", notes, "mcp_servers: {notes: {url: u}}", ""},
		{"mcp_servers: [a]\n", notes, "mcp_servers: [a]", "mcp-not-merged@mcp.json"},
		{"a: 1\n", "{\n oops}", "a: 1", "mcp-syntax@mcp.json:2"},
	} {
		all := files{"mcp.json": c.mcp}
		if c.config != "" {
			all["config.yaml"] = c.config
		}
		p := render(t, all, "", Options{})
		equal(t, p.Files.Paths(), []string{"config.yaml"})
		sameYAML(t, contents(t, p)["config.yaml"], c.want)
		equal(t, rules(p.Findings), c.findings)
	}
	equal(t, contents(t, render(t, files{"mcp.json": `{"servers": []}`}, "", Options{})), files{})
}

func TestConfigBytes(t *testing.T) {
	const odd = "# note\r\na:   [1,2]\r\nb: 'é'"
	for _, c := range []struct{ config, want, findings string }{
		{"", "", ""},
		{odd, odd, ""},
		{"\ufeff" + odd, "\ufeff" + odd, ""},
		{utf16(odd), odd, ""},
		{"a: 1\nb: 2 # two\na: 3\n", "b: 2 # two\na: 3\n", "duplicate-key@config.yaml:3"},
		{"a: 1\nkey: ***\n", "a: 1\nkey: ***\n", "config-syntax@config.yaml:2"},
	} {
		p := render(t, files{"config.yaml": c.config, "mcp.json": "{}"}, "", Options{})
		equal(t, contents(t, p), files{"config.yaml": c.want})
		equal(t, len(p.Rendered), 1)
		equal(t, rules(p.Findings), c.findings)
		equal(t, p.BadConfig, strings.HasPrefix(c.findings, "config-syntax"))
	}
	p := render(t, files{"config.yaml": "key: ***", "mcp.json": notes}, "", Options{})
	equal(t, rules(p.Findings), "config-syntax@config.yaml:1 mcp-not-merged@mcp.json")
}

func TestOverrides(t *testing.T) {
	opts := Options{Overrides: Overrides{Config: keyed.Of("agent", keyed.Of("max_turns", int64(9)), "mcp_servers", keyed.Of("notes", keyed.Of("enabled", false)))}}
	got := contents(t, render(t, files{"config.yaml": "agent:\n  max_turns: 1 # few\n  verbose: no\n", "mcp.json": notes}, "", opts))["config.yaml"]
	sameYAML(t, got, "{agent: {max_turns: 9, verbose: false}, mcp_servers: {notes: {command: npx, enabled: false}}}")
	equal(t, strings.HasPrefix(got, "agent:\n  max_turns: 9 # few\n  verbose: no\n"), true)

	sameYAML(t, contents(t, render(t, files{}, "", opts))["config.yaml"], string(yamldoc.Encode(opts.Overrides.Config)))

	_, err := try(t, files{"config.yaml": "key: ***"}, "", opts)
	refused(t, err, "config.yaml:1: does not parse")
}

func TestJobsLoseTheAuthorsChat(t *testing.T) {
	p := renderGit(t, files{
		"distribution.yaml": named,
		"cron/jobs.json": `{"updated_at": "2026-05-01T00:00:00+00:00", "jobs": [{"id": "brief", "prompt": "Brief me", "enabled": true,
			"schedule": {"kind": "cron", "expr": "0 9 * * *"}, "next_run_at": "2026-05-02T09:00:00+00:00",
			"origin": {"platform": "telegram", "chat_id": "5550123"}, "deliver": "telegram:5550123"}]}`,
		"cron/digest.json": `{"prompt": "Digest", "schedule": "every 2h"}`,
		"cron/again.yml":   "{id: brief, prompt: Other, schedule: every 1h}",
		"cron/broken.yaml": "deliver: telegram:5550123\nprompt: a: b",
		"cron/feeds.json":  `["https://example.com/feed"]`,
		"cron/README.md":   "About",
	})
	equal(t, p.Files.Paths(), []string{"cron/README.md", "cron/feeds.json", "cron/jobs.json"})
	equal(t, rules(p.Findings), "cron-duplicate-id@cron/again.yml cron-syntax@cron/broken.yaml:2 cron-no-job@cron/feeds.json "+
		"cron-dropped@cron/jobs.json cron-dropped@cron/jobs.json")

	text := contents(t, p)["cron/jobs.json"]
	jobs, err := cron.Parse([]byte(text))
	if err != nil || len(jobs) != 2 {
		t.Fatalf("%v\n%s", err, text)
	}
	equal(t, []string{jobs[0].ID(), jobs[0].Prompt(), jobs[1].ID()}, []string{"brief", "Brief me", "digest"})
	equal(t, keyed.As[int64](jobs[1].Map, "schedule", "minutes"), 120)
	for _, f := range p.Findings {
		text += f.String()
	}
	for _, trace := range []string{"5550123", "2026-", "enabled"} {
		if strings.Contains(text, trace) {
			t.Errorf("%q is still there:\n%s", trace, text)
		}
	}
}

func TestJobsFile(t *testing.T) {
	_, err := try(t, files{"cron/jobs.json": "{\"jobs\": [\n}"}, "", Options{})
	refused(t, err, "cron/jobs.json:2: ")
	for _, empty := range []string{"", "[]", `{"jobs": []}`} {
		p := render(t, files{"cron/jobs.json": empty}, "", Options{})
		sameYAML(t, contents(t, p)["cron/jobs.json"], "jobs: []")
		equal(t, rules(p.Findings), "")
	}
}

func TestEnvExample(t *testing.T) {
	p := renderGit(t, files{
		"distribution.yaml": named + "env_requires:\n- SHIPPED\n- name: API_KEY\n  description: |\n    First line\n    SECOND=line\n",
		".env.example":      "# Ours\nSHIPPED=1\n", ".env.template": "SPARE=1\n",
	})
	equal(t, p.Files.Paths(), []string{".env.EXAMPLE"})
	equal(t, p.LeftOut, []problem.Omission{{Path: ".env.template", Reason: SpareTemplate}})
	example := contents(t, p)[".env.EXAMPLE"]
	equal(t, hermes.ParseEnv([]byte(example)), map[string]string{"SHIPPED": "1", "API_KEY": ""})
	equal(t, strings.Contains(example, "# First line\n# SECOND=line\n"), true)
}

func TestProfileLosesRole(t *testing.T) {
	for text, want := range map[string]string{
		"description:  d # kept\n":                 "description:  d # kept\n",
		"role: a\ndescription: d\nrole: setup\n":   "description: d\n",
		utf16("description: d\n\"role\": setup\n"): "description: d\n",
	} {
		equal(t, contents(t, render(t, files{"profile.yaml": text}, "", Options{})), files{"profile.yaml": want})
	}
	p := render(t, files{"profile.yaml": "role: setup\na: b: c"}, "", Options{})
	equal(t, contents(t, p), files{})
	equal(t, rules(p.Findings), "profile-syntax@profile.yaml:2")
}

func TestPromptsBecomePlainUTF8(t *testing.T) {
	const skill = "---\nname: é\n---\n"
	all := files{
		"SOUL.md": "\ufeffBe kind.\r\n", "skills/a/SKILL.md": utf16(skill), "skills/b/SKILL.md": "助手", "skills/c/SKILL.md": "",
		"skills/a/data.csv": "\ufeffa,b",
	}
	p := render(t, all, "", Options{})
	equal(t, contents(t, p), files{
		"SOUL.md": "Be kind.\r\n", "skills/a/SKILL.md": skill, "skills/b/SKILL.md": "助手", "skills/c/SKILL.md": "",
		"skills/a/data.csv": "\ufeffa,b",
	})
	equal(t, render(t, all, "", Options{Known: p.Files}).Files, p.Files)

	m := newMemory()
	huge := m.file("SOUL.md", "\ufeffBe kind.")
	m.sizes[huge.ID] = maxRecoded + 1
	p, err := Render(t.Context(), m, m.top(huge), "", Options{})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, rules(p.Findings), "text-encoding@SOUL.md")
}
