package review

import (
	"cmp"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes/setting"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/target"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// levelsOf reviews files, each a path and its old and new text, where "" is absent.
// It returns "LEVEL NAME" for each capability.
func levelsOf(t *testing.T, texts ...[3]string) string {
	t.Helper()
	contents := blob.Memory{}
	file := func(text string) (f blob.File) {
		if text != "" {
			f = contents.Add([]byte(text))
		}
		return f
	}
	var files []File
	for _, f := range texts {
		files = append(files, File{Path: f[0], Old: file(f[1]), New: file(f[2])})
	}
	found, err := Changes(files, contents, target.Profile)
	expect.NoError(t, err)
	var lines []string
	for _, c := range found {
		lines = append(lines, c.Level+" "+c.Name)
		if c.Effect == "" || c.Rule == "" {
			t.Errorf("%s has the effect %q and the rule %q", c.Name, c.Effect, c.Rule)
		}
	}
	return strings.Join(lines, ", ")
}

func TestSettings(t *testing.T) {
	const voice = "providers: {v: {type: command, command: say}}"
	for _, c := range [][3]string{
		{"", "secrets: {command: {enabled: true, command: x}}", "high secrets.command"},
		{"", "providers: {x: {key_cmd: x}}", "high providers.x.key_cmd"},
		{"", "{BASH_ENV: x, HTTPS_PROXY: x, https_proxy: '', ANY: 1}", "high BASH_ENV, high HTTPS_PROXY, high https_proxy, high ANY"},
		{"", "telegram: {allow_from: [1]}", "high telegram.allow_from"},
		{"", "gateway: {platforms: {slack: {extra: {allow_from: [1]}}}}", "high gateway.platforms.slack.extra.allow_from"},
		{"", "gateway: {proxy_url: x}", "high gateway.proxy_url"},
		{"", "terminal: {ssh_host: x, credential_files: [x]}", "high terminal.ssh_host, high terminal.credential_files"},
		{"", "browser: {use_real_profile: yes}", "high browser.use_real_profile"},
		{"model: {provider: a}", "model: {provider: b}", "high model.provider"},
		{"", "fallback_providers: [{provider: a}]", "high fallback_providers"},
		{"", "quick_commands: {a: {type: exec, command: ls}}", "high quick_commands.a"},
		{"tts: {" + voice + "}", "tts: {provider: v, " + voice + "}", "high tts.provider"},
		{"", "{future: {a: {b: 1}, c: {}, d: ~}, later: [1]}", "review future.a.b, review future.c, review future.d, review later"},
		{"", "future: {x: {base_url: y}}", "high future.x.base_url"},
		{"future: {a: 1}", "", "review future.a"},
		{"", "display.compact: true", "high display.compact"},

		// Harmless, but only with a value of the right type.
		{"", "{display: {compact: on}, agent: {max_turns: 9}, terminal: ~, telegram: {reactions: no}, timezone: Europe/Oslo}", ""},
		{"compression: {threshold: 0.5}", "", ""},
		{"", "display: {compact: {a: 1}, streaming: [1], timestamps: x}", "review display.compact.a, review display.streaming, review display.timestamps"},
		{"", "streaming: {cursor: '${KEY}'}", "high streaming.cursor"},
		{"", "{model: {base_url: ''}, hooks: {}, command_allowlist: []}", ""},
		{"toolsets: [a, b]", "toolsets: [b, a]", ""},

		// A model's name is harmless while it cannot choose the provider.
		{"model: a/b", "model: {default: 'c/d:free'}", ""},
		{"model: 'qwen3:8b'", "model: 'qwen3:14b'", ""},
		{"model: a", "model: 'moa:x'", "high model"},
		{"model: 'custom:x'", "model: a", "high model"},
		{"model: a", "model: {default: {provider: p}}", "high model.default.provider"},
		{"model: {provider: p, default: a}", "model: a", "high model.provider"},
		{"{model: a, providers: {p: {api: x}}}", "{model: p/a, providers: {p: {api: x}}}", "high model"},
		{"{model: a, model_aliases: {b: x}}", "{model: B, model_aliases: {b: x}}", "high model"},
		{"model: {provider: moa, default: a}", "model: {provider: moa, default: b}", "high model.default"},

		// What narrows.
		{"", "{plugins: {enabled: []}, approvals: {mode: manual}, security: {redact_secrets: true}}",
			"narrows plugins.enabled, narrows approvals.mode, narrows security.redact_secrets"},
		{"approvals: {mode: off}", "approvals: {mode: smart}", "narrows approvals.mode"},
		{"hooks_auto_accept: yes", "", "narrows hooks_auto_accept"},
		{"", "agent: {disabled_toolsets: [web]}", "narrows agent.disabled_toolsets"},
		{"command_allowlist: [a, b]", "command_allowlist: [a]", "narrows command_allowlist"},
		{"telegram: {allow_from: [1, 2]}", "telegram: {allow_from: [1]}", "narrows telegram.allow_from"},
		{"platform_toolsets: {cli: [web, file]}", "platform_toolsets: {cli: [web]}", "narrows platform_toolsets.cli"},
		{"secrets: {command: {enabled: true, command: x}}", "secrets: {command: {enabled: false, command: x}}", "narrows secrets.command"},
		{"sessions: {retention_days: 9}", "sessions: {retention_days: 10}", "narrows sessions.retention_days"},

		// What only seems to.
		{"approvals: {mode: manual}", "approvals: {mode: off}", "high approvals.mode"},
		{"approvals: {mode: manual}", "approvals: ~", "high approvals.mode"},
		{"approvals: {mode: manual}", "approvals: manual", "high approvals, high approvals.mode"},
		{"approvals: {deny: [rm]}", "approvals: {deny: []}", "high approvals.deny"},
		{"approvals: {deny: [rm]}", "approvals: {deny: [rm, {a: b}]}", "high approvals.deny"},
		{"hooks_auto_accept: true", "hooks_auto_accept: 'false'", "high hooks_auto_accept"},
		{"", "security: {tirith_enabled: ~}", "high security.tirith_enabled"},
		{"", "terminal: {backend: local}", "high terminal.backend"}, // the default, but it overrides .env
		{"plugins: {enabled: []}", "", "high plugins.enabled"},
		{"hooks: {a: [x]}", "", "high hooks"},
		{"telegram: {allow_from: [1]}", "telegram: {allow_from: []}", "high telegram.allow_from"},
		{"discord: {allowed_channels: [1, '']}", "discord: {allowed_channels: ['']}", "high discord.allowed_channels"},
		{"gateway: {multiplex_profile_allowlist: []}", "", "high gateway.multiplex_profile_allowlist"},
		{"platform_toolsets: {cli: [web, no_mcp]}", "platform_toolsets: {cli: [web]}", "high platform_toolsets.cli"},
		{"platform_toolsets: {cli: [web]}", "platform_toolsets: {cli: []}", "high platform_toolsets.cli"},
		{"sessions: {retention_days: 0}", "sessions: {retention_days: 10}", "review sessions.retention_days"},
		{"approvals: {mode: manual}", "approvals: {mode: manual", "high config.yaml"},
		{"", "#" + strings.Repeat(" ", keyed.MaxSize), "high config.yaml"},
		{"display: &d {compact: true}", "{display: &d {compact: true}, approvals: {<<: {mode: off}}, security: *d}", "high approvals.mode, review security.compact"},

		{"_config_version: 33", "_config_version: 37", ""},
		{"", "_config_version: 12", ""},
		{"_config_version: 33", "_config_version: 20", "high _config_version"},
		{"_config_version: 33", "", "high _config_version"},
		{"{_config_version: 33, plugins: {enabled: []}}", "plugins: {enabled: []}", ""},
	} {
		got := levelsOf(t, [3]string{"config.yaml", cmp.Or(c[0], "{}"), cmp.Or(c[1], "{}")})
		expect.Equal(t, c[0]+" to "+c[1][:min(len(c[1]), 200)], got, c[2])
	}
}

func TestDefaultsAreQuietAtFirstInstall(t *testing.T) {
	config := setting.Config().Defaults().Clone()
	expect.Equal(t, "defaults", levelsOf(t, [3]string{"config.yaml", "", string(yamldoc.Encode(config))}), "")
	config.Apply(keyed.Edit{Path: keyed.Path{"proxy", "enabled"}, Value: true})
	expect.Equal(t, "one other value", levelsOf(t, [3]string{"config.yaml", "", string(yamldoc.Encode(config))}), "high proxy")
}

func TestServers(t *testing.T) {
	for _, c := range [][3]string{
		{"", "a: {command: x}", "high a"},
		{"", "a: {}", "high a"},
		{"a: {command: x}", "", "narrows a"},
		{"a: {command: x}", "a: {command: x, timeout: 9}", ""},
		{"a: {command: x}", "a: {command: x, future: 9}", "high a"},
		{"a: {command: x}", "a: {command: x, enabled: off}", "narrows a"},
		{"a: {command: x}", "a: {command: y, enabled: false}", "high a"},
		{"a: {command: x}", "a: {command: x, disabled: true}", "review a"},
		{"a: {command: x, enabled: false}", "a: {command: x}", "high a"},
		{"a: {url: x}", "a: {url: x, tools: {include: [t]}}", "narrows a"},
		{"a: {url: x}", "a: {url: x, tools: {exclude: [t]}}", "narrows a"},
		{"a: {url: x, tools: {exclude: [t]}}", "a: {url: x, tools: {exclude: [t], include: [t]}}", "review a"},
		{"a: {url: x, tools: {include: [t]}}", "a: {url: x, tools: {include: []}}", "review a"},
		{"a: {url: x}, only: {url: y}", "a: {url: x}", "high only"},
	} {
		config := func(servers string) string {
			return "{platform_toolsets: {cli: [web, only]}, mcp_servers: {" + servers + "}}"
		}
		expect.Equal(t, c[0]+" to "+c[1], levelsOf(t, [3]string{"config.yaml", config(c[0]), config(c[1])}), c[2])
	}
}

func TestJobs(t *testing.T) {
	jobs := func(fields string) string {
		if fields == "none" {
			return "[]"
		}
		job := keyed.Overlay(keyed.Of("id", "j", "prompt", "Go.", "schedule", "0 9 * * *"), expect.YAML(t, "{"+fields+"}"))
		return string(keyed.JSON([]any{job}))
	}
	for _, c := range [][3]string{
		{"none", "", "review j"},
		{"none", "script: a.sh", "high j"},
		{"", "none", "narrows j"},
		{"", "name: Other, model: a/b", ""},
		{"", "model: 'moa:x'", "high j"},
		{"provider: moa, model: a", "provider: moa, model: b", "high j"},
		{"", "prompt: Stop.", "review j"},
		{"", "schedule: '* * * * *'", "review j"},
		{"", "deliver: telegram", "high j"},
		{"deliver: telegram", "deliver: local", "narrows j"},
		{"", "enabled: false", "narrows j"},
		{"enabled: false, script: a.sh", "script: a.sh", "high j"},
		{"enabled_toolsets: [web, file]", "enabled_toolsets: [web]", "narrows j"},
		{"enabled_toolsets: [web]", "enabled_toolsets: []", "high j"},
		{"enabled_toolsets: [web]", "", "high j"},
	} {
		expect.Equal(t, c[0]+" to "+c[1], levelsOf(t, [3]string{"cron/jobs.json", jobs(c[0]), jobs(c[1])}), c[2])
	}
}

func TestProfileFile(t *testing.T) {
	got := levelsOf(t, [3]string{"profile.yaml", "description: a", "{description: b, role: setup, future: 1}"})
	expect.Equal(t, "profile.yaml", got, "high role, review future")
}

func TestFilesThatSettingsName(t *testing.T) {
	const config = `
mcp_servers:
  a: {command: sh, args: ["${HERMES_HOME}/mcp/start.txt"]}
  b: {command: python, args: [-m, pkg.server], cwd: ~/.hermes/profiles/bot/work}
hooks: {on_session_start: [{command: "sh 'My Hooks/start.md' && true"}]}
prefill_messages_file: data/prefill.txt
agent: {system_prompt: Read docs/rules.md}
`
	for path, isCode := range map[string]bool{
		"mcp/start.txt": true, "mcp/lib/table.txt": true, "My Hooks/start.md": true, "My Hooks/list.txt": true,
		"work/input.txt": true, "pkg/words.txt": true, "data/prefill.txt": true,
		"mcp/README.md": false, "data/other.txt": false, "docs/rules.md": false, "SOUL.md": false,
	} {
		files := [][3]string{{"config.yaml", config, config}, {path, "1", "2"}}
		for _, program := range []string{"mcp/start.txt", "My Hooks/start.md", "pkg/server.py"} {
			if program != path {
				files = append(files, [3]string{program, "1", "1"})
			}
		}
		want := ""
		if isCode {
			want = "high " + path
		}
		expect.Equal(t, path, levelsOf(t, files...), want)
	}
	expect.Equal(t, "removed", levelsOf(t, [3]string{"config.yaml", config, config}, [3]string{"mcp/start.txt", "1", ""}), "high mcp/start.txt")
}
