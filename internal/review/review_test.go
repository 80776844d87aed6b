package review

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/target"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestChanges(t *testing.T) {
	contents := blob.Memory{}
	file := func(text string) blob.File { return contents.Add([]byte(text)) }
	files := []File{
		{
			Path: "config.yaml", Old: file("{mcp_servers: {a: {command: x, timeout: 1, env: {TOKEN: one}}}, approvals: {mode: manual}}"),
			New: file("{mcp_servers: {a: {command: x, env: {TOKEN: two}}}, base_url: 'https://me:pw@example.com'}"),
		},
		{Path: "cron/jobs.json", New: file(`[{"id": "j", "prompt": "Go.", "schedule": "0 9 * * *", "enabled": false}]`)},
		{Path: "distribution.yaml", New: file("{name: bot, env_requires: [{name: KEY, required: true}]}")},
		{Path: "hooks/a.py", From: "skills/a/a.py", Old: file("a"), New: file("a")},
		{Path: "skills/b/b.py", From: "skills/a/b.py", Old: file("b"), New: file("b")},
		{Path: "tools/run.sh", Old: file("1"), New: file("2")},
	}
	summary := func(in target.Kind) (lines []string) {
		found, err := Changes(files, contents, in)
		expect.NoError(t, err)
		for _, c := range found {
			lines = append(lines, strings.Join(append([]string{c.Rule, c.Path, c.Name, c.Change}, c.Details()...), "|"))
		}
		return lines
	}
	expect.Equal(t, "profile", summary(target.Profile), []string{
		`mcp-server|config.yaml|a|changed|env: {"TOKEN":"***"}|timeout is removed`,
		"cron-job|cron/jobs.json|j|new|paused, 0 9 * * *|prompt: Go.",
		"sends-elsewhere|config.yaml|base_url|new|sends keys or prompts elsewhere|now: https://***@example.com",
		"controls-approval|config.yaml|approvals.mode|removed|controls approval|was: manual",
		"hook|hooks/a.py|hooks/a.py|new",
		"variable|distribution.yaml|KEY|new",
	})
	expect.Equal(t, "library", summary(target.Library), []string{"script|tools/run.sh|tools/run.sh|changed"})

	files = []File{{Path: "config.yaml", New: file("a: [")}}
	expect.Equal(t, "unparsed", summary(target.Profile), []string{"unparsed|config.yaml|config.yaml|new|contents not reviewed: it does not parse"})
}

func TestEveryRiskyKey(t *testing.T) {
	for key := range strings.FieldsSeq(`hooks hooks_auto_accept plugins.enabled memory.provider context.engine
		skills.inline_shell terminal.shell_init_files lsp.servers security.tirith_path secrets.onepassword.binary_path
		approvals.mode approvals.cron_mode approvals.deny command_allowlist delegation.subagent_auto_approve
		security.redact_secrets security.tirith_enabled security.tirith_fail_open security.allow_private_urls
		security.website_blocklist security.allow_lazy_installs browser.allow_private_urls browser.allow_unsafe_evaluate
		browser.cdp_url gateway.media_delivery_allow_dirs toolsets platform_toolsets agent.disabled_toolsets
		terminal.backend terminal.cwd terminal.env_passthrough terminal.docker_image terminal.docker_volumes
		terminal.docker_extra_args terminal.docker_forward_env terminal.docker_mount_cwd_to_workspace
		base_url model.base_url a.b.c.d.base_url compression.summary_base_url providers.x.api providers.x.baseUrl
		providers.x.key_env secrets.bitwarden.server_url agent.system_prompt personalities agent.personalities
		prefill_messages_file skills.external_dirs HERMES_YOLO_MODE`) {
		with := func(v any) *keyed.Map {
			m := &keyed.Map{}
			m.Apply(keyed.Edit{Path: strings.Split(key, "."), Value: v})
			return m
		}
		for _, c := range []struct {
			before, after *keyed.Map
			want          risk
		}{
			{nil, with(false), risk{New: false}},
			{with("a"), with("b"), risk{Old: "a", New: "b"}},
			{with("a"), nil, risk{Old: "a", Removed: true}},
		} {
			risks := riskyChanges(c.before, c.after)
			if len(risks) != 1 || effects[risks[0].Rule] == "" {
				t.Fatalf("%s: risks = %v", key, risks)
			}
			c.want.Path, c.want.Rule = strings.Split(key, "."), risks[0].Rule
			expect.Equal(t, key, risks[0], c.want)
		}
		expect.Equal(t, key+" unchanged", riskyChanges(with("a"), with("a")), nil)
	}
}

func TestRiskyChanges(t *testing.T) {
	const voice = "providers: {v: {type: command, command: say}}"
	for _, c := range [][3]string{
		{"", "fallback_providers: [{model: a}, {x: [{base_url: b}]}]", "fallback_providers.1.x.0.base_url"},
		{"", "quick_commands: {a: {type: exec, command: ls}, b: {type: alias}}", "quick_commands.a"},
		{"", "stt: {" + voice + "}", "stt.providers.v"},
		{"tts: {" + voice + "}", "tts: {provider: v, " + voice + "}", "tts.provider"},
		{"approvals: {deny: [rm]}", "approvals: ~", "approvals.deny"},
		{"approvals: {deny: [rm]}", "approvals: {deny: []}", "approvals.deny"},
		{"plugins: {enabled: []}", "", "plugins.enabled"},
		{"", "security: {tirith_enabled: ~}", "security.tirith_enabled"},
		{"a.b: {base_url: x}", "{a.b: {base_url: x}, a: {b: {base_url: x}}}", "a.b.base_url"},
		{"", "{model: {base_url: ''}, hooks: {}, command_allowlist: [], browser: {timeout: 3}, tts: {provider: edge}}", ""},
		{"", "mcp_servers: {a: {command: x, env: {base_url: b}}}", ""},
	} {
		var paths []string
		for _, risk := range riskyChanges(expect.YAML(t, c[0]), expect.YAML(t, c[1])) {
			paths = append(paths, risk.Path.String())
		}
		expect.Equal(t, c[1], strings.Join(paths, " "), c[2])
	}
}
