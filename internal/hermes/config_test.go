package hermes

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

func dotted(s string) keyed.Path { return strings.Split(s, ".") }

func TestWhole(t *testing.T) {
	for _, c := range []struct {
		path, base, mine, theirs string
		want                     bool
	}{
		{"model", "", "", "", true},
		{"delegation", "base_url: a", "{base_url: a, api_key: k}", "base_url: b", true},
		{"providers.x", "", "api: b", "key_env: K", true},
		{"auxiliary.vision", "provider: a", "{provider: a, api_key: k}", "provider: b", true},
		{"mcp_servers.x", "url: a", "{url: a, headers: {X-Id: k}}", "url: b", true},
		{"mcp_servers.x", "args: ['http://a']", "{args: ['http://a'], env: {TOKEN: k}}", "args: ['http://b']", true},
		{"platforms.x", "", "token: k", "extra: {homeserver: b}", true},
		{"mcp_servers.x", "args: [x@1]", "{args: [x@1], env: {TOKEN: k}}", "args: [x@2]", false},
		{"delegation", "base_url: a", "{base_url: b, api_key: k}", "base_url: b", false},
		{"delegation", "{base_url: a, api_key: k}", "{base_url: a, api_key: k, n: 2}", "{base_url: b, api_key: k}", false},
		{"auxiliary", "", "vision: {api_key: k}", "web: {base_url: b}", false},
	} {
		got := ConfigRules{}.Whole(dotted(c.path), yamlMap(t, c.base), yamlMap(t, c.mine), yamlMap(t, c.theirs))
		same(t, c.mine+" against "+c.theirs, got, c.want)
	}
}

func TestSetAndLocal(t *testing.T) {
	for path, want := range map[string]bool{
		"toolsets": true, "platform_toolsets.cli": true, "agent.disabled_toolsets": true, "plugins.enabled": true,
		"skills.external_dirs": true, "mcp_servers.x.args": false, "fallback_providers": false,
	} {
		same(t, path, ConfigRules{}.Set(dotted(path)), want)
	}
	same(t, "version", ConfigRules{}.Local(dotted("_config_version")), true)
	same(t, "model", ConfigRules{}.Local(dotted("model")), false)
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
			m.Apply(keyed.Edit{Path: dotted(key), Value: v})
			return m
		}
		for _, c := range []struct {
			before, after *keyed.Map
			want          Risk
		}{
			{nil, with(false), Risk{New: false}},
			{with("a"), with("b"), Risk{Old: "a", New: "b"}},
			{with("a"), nil, Risk{Old: "a", Removed: true}},
		} {
			risks := RiskyChanges(c.before, c.after)
			if len(risks) != 1 || risks[0].Effect == "" {
				t.Fatalf("%s: risks = %v", key, risks)
			}
			c.want.Path, c.want.Effect = dotted(key), risks[0].Effect
			same(t, key, risks[0], c.want)
		}
		same(t, key+" unchanged", RiskyChanges(with("a"), with("a")), nil)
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
		for _, risk := range RiskyChanges(yamlMap(t, c[0]), yamlMap(t, c[1])) {
			paths = append(paths, risk.Path.String())
		}
		same(t, c[1], strings.Join(paths, " "), c[2])
	}
}

func TestReferences(t *testing.T) {
	config := yamlMap(t, "{a: '${B} $C ${D:-x}', b: [{c: '${env:A}${B}'}]}")
	same(t, "names", References(config), []string{"B", "A"})
}

func TestParseMCP(t *testing.T) {
	const plain = "a: {command: x}"
	for source, want := range map[string]string{
		"": "", "{}": "", `{"$schema": "s", "servers": []}`: "",
		"\ufeff" + `{"mcpServers": {"_note": "hi", "a": {"command": "x", "type": "stdio"}}}`: plain,
		`{"mcp_servers": {"a": {"command": "x", "disabled": false}}}`:                        plain,
		`{"servers": [{"name": "a", "transport": {"type": "stdio", "command": "x"}}]}`:       plain,
		`[{"name": "a", "command": "x"}]`:                                                    plain,
		`{"a": {"command": "x"}, "version": 1, "meta": {}}`:                                  plain,
		`{"servers": {"a": {"type": "sse", "url": "u", "disabled": true, "timeout": 5}}}`:    "a: {url: u, transport: sse, enabled: false, timeout: 5}",
	} {
		servers, err := ParseMCP([]byte(source))
		check(t, err)
		sameData(t, source, servers, want)
	}
	for source, why := range map[string]string{
		"{\n\n,}": "mcp.json:3", `{"servers": [{}]}`: "server 1 has no name",
		`{"servers": {"a": 1}}`: `"a" is not an object`, "1": "neither",
	} {
		_, err := ParseMCP([]byte(source))
		wantError(t, source, err, why)
	}
}

func TestServers(t *testing.T) {
	servers := Servers(yamlMap(t, "mcp_servers: {b: {command: x, args: [-p, 80]}, a: {url: u, enabled: 'false'}, c: ~}"))
	for i := range servers {
		servers[i].Raw = nil
	}
	same(t, "servers", servers, []Server{{Name: "b", Command: "x", Args: []string{"-p", "80"}, Enabled: true}, {Name: "a", URL: "u"}})
}
