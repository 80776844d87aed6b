package review

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/target"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

// judged returns "LEVEL RULE DETAILS" for each capability of a change to one file.
// A text that starts with "x:" is that of an executable file, and "" is no file.
func judged(t *testing.T, in target.Kind, config, name, before, after string) string {
	t.Helper()
	contents := blob.Memory{}
	file := func(content string) (f blob.File) {
		if rest, exec := strings.CutPrefix(content, "x:"); content != "" {
			f = contents.Add([]byte(rest))
			f.Exec = exec
		}
		return f
	}
	files := []File{{Path: name, Old: file(before), New: file(after)}, {Path: "config.yaml", Old: file(config), New: file(config)}}
	found, err := Changes(files, contents, in)
	expect.NoError(t, err)
	var lines []string
	for _, c := range found {
		lines = append(lines, strings.Join(append([]string{c.Level, c.Rule}, c.Details()...), " "))
	}
	return strings.Join(lines, "; ")
}

func TestFilesByName(t *testing.T) {
	removed := map[string]string{"hooks/x/HOOK.yaml": "review hook", ".no-bundled-skills": "review file"}
	for want, names := range map[string]string{
		"": `.no-bundled-skills README.md LICENSE LICENSE-MIT docs/a.rst assets/logo.PNG .env.EXAMPLE config.yaml.example config.yaml.invalid
			contacts.csv data/facts.json skins/dark.yaml skills/a/data.json skills/a/templates/a.html plugins/a/README.md
			plugins/a/icon.png hooks/a/NOTES.txt scripts/README.md skills/a/scripts/README.md memories/a.bin`,
		"high plugin": "Plugins/model-providers/x/__init__.py plugins/a/plugin.yaml plugins/a/data tui-widgets/a.mjs desktop-plugins/a/plugin.js",
		"high hook":   "hooks/x/HOOK.yaml",
		"high script": `setup.sh docs/build.PY mcp/server.js scripts/run skills/a/scripts/run skills/a/helper.py package.json Makefile
			skills/a/requirements-dev.txt requirements/base.txt skills/a/uv.lock lib/x.so a.pth run.sh.template`,
		"high file":   "channel_aliases.json hindsight/other.json",
		"review file": "future.json desktop.json a.toml dashboard-themes/a.yaml skills/a/tool.nim skills/a/run .future-switch plugins",
	} {
		for name := range strings.FieldsSeq(names) {
			expect.Equal(t, name, judged(t, target.Profile, "", name, "one", "two"), want)
			expect.Equal(t, name+" removed", judged(t, target.Profile, "", name, "one", ""), removed[name])
		}
	}
	expect.Equal(t, "in a library", judged(t, target.Library, "", "future.json", "", "{}"), "")
}

func TestFilesByContent(t *testing.T) {
	for _, c := range [][4]string{
		{"notes.txt", "", "#!/bin/sh", "high script"},
		{"skills/a/data.json", "", "\x7fELF", "high script"},
		{"skills/a/data.json", "", "x:{}", "high script"},
		{"README.md", "x:one", "x:#!/bin/sh", "high script"},
		{"README.md", "one", "x:one", "high script"},
		{"README.md", "x:one", "x:two", ""},
		{"skills/a/SKILL.md", "", "x:Hello.", ""},
	} {
		expect.Equal(t, c[0]+" "+c[2], judged(t, target.Profile, "", c[0], c[1], c[2]), c[3])
	}
}

func TestSkillPowers(t *testing.T) {
	head := func(lines string) string { return "---\nname: a\n" + lines + "\n---\nBody.\n" }
	const asks, errorCodes = "required_environment_variables: [A]", "Fix `#REF!` and `#N/A`."
	for _, c := range [][4]string{
		{"", "", "Today is !`date`.", "high inline-shell date"},
		{"", "!`date`", "Reworded. !`date`", ""},
		{"", "!`date`", "!`date` !`id`", "high inline-shell id"},
		{"", "", errorCodes, ""},
		{"skills: {inline_shell: true}", "", errorCodes, "high inline-shell and"},
		{"", "", head("required_credential_files: [.env, {path: b}]"), "high skill-credentials .env b"},
		{"", head(asks), head("required_environment_variables: [A, {name: B}, {env_var: C}]"), "high skill-variables B C"},
		{"", "", head("required_environment_variables: {name: A}"), "high skill-variables A"},
		{"", "", head("setup: {collect_secrets: [{env_var: A}]}"), "high skill-variables A"},
		{"", "", head("prerequisites: {env_vars: A}"), "high skill-variables A"},
		{"", "", head(`"required_\x65nvironment_variables": [A]`), "high skill-variables A"},
		{"", "", "\ufeff" + strings.ReplaceAll(head(asks), "\n", "\r\n"), "high skill-variables A"},
		{"", "", strings.ReplaceAll(head(asks), "\n", "\r"), "high skill-variables A"},
		{"", "", head("description: a: b\n" + asks), "high skill-credentials"},
		{"", head("description: a: b\n" + asks), head("description: a: c\n" + asks), ""},
		{"", head(asks), head(asks + "\ndescription: New."), ""},
		{"", "", "Set " + asks + " in the frontmatter.", ""},
	} {
		expect.Equal(t, c[2], judged(t, target.Profile, c[0], "skills/a/SKILL.md", c[1], c[2]), c[3])
	}
	expect.Equal(t, "in a library", judged(t, target.Library, "", "a/SKILL.md", "", errorCodes), "high inline-shell and")
}

func TestDocumentThatAJobRuns(t *testing.T) {
	contents := blob.Memory{}
	jobs := contents.Add([]byte(`[{"id": "j", "monitor_script": "notes.md"}]`))
	found, err := Changes([]File{
		{Path: "cron/jobs.json", Old: jobs, New: jobs},
		{Path: "scripts/notes.md", Old: contents.Add([]byte("1")), New: contents.Add([]byte("2"))},
	}, contents, target.Profile)
	expect.NoError(t, err)
	expect.Equal(t, "announced", len(found) == 1 && found[0].Level == High, true)
}

func TestFileThatGainsARole(t *testing.T) {
	contents := blob.Memory{}
	file := func(content string) blob.File { return contents.Add([]byte(content)) }
	stays := func(name string, f blob.File) File { return File{Path: name, Old: f, New: f} }
	plain, shell, code := file("Hello."), file("Today is !`date`."), file("pass")
	skill := stays("skills/a/SKILL.md", plain)
	server := stays("config.yaml", file("mcp_servers: {s: {command: python, args: [skills/b/run.py]}}"))
	enabled := stays("config.yaml", file("plugins: {enabled: [guard]}"))
	moved := File{Path: "skills/b/run.py", From: "skills/a/run.py", Old: code, New: code}
	for name, c := range map[string]struct {
		files []File
		want  string
	}{
		"a flat skill":          {[]File{{Path: "skills/flat.md", New: shell}}, "inline-shell"},
		"in lower case":         {[]File{{Path: "skills/b/skill.md", New: shell}}, "inline-shell"},
		"beside a skill":        {[]File{skill, {Path: "skills/a/more.md", New: shell}}, "inline-shell"},
		"a supporting document": {[]File{skill, {Path: "skills/a/references/r.md", New: shell}}, ""},
		"outside the skills":    {[]File{{Path: "docs/r.md", New: shell}}, ""},
		"its skill is removed":  {[]File{{Path: skill.Path, Old: plain}, stays("skills/a/references/r.md", shell)}, "inline-shell"},
		"a move":                {[]File{moved}, ""},
		"a move to a server":    {[]File{server, moved}, "script"},
		"a plugin is removed":   {[]File{enabled, {Path: "plugins/g/__init__.py", Old: code}}, "plugin"},
	} {
		found, err := Changes(c.files, contents, target.Profile)
		expect.NoError(t, err)
		var rules []string
		for _, capability := range found {
			rules = append(rules, capability.Rule)
		}
		expect.Equal(t, name, strings.Join(rules, " "), c.want)
	}
	expect.Equal(t, "in a library", judged(t, target.Library, "", "flat.md", "", "!`date`"), "high inline-shell date")
}
