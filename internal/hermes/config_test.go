package hermes

import (
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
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
		got := ConfigRules{}.Whole(dotted(c.path), expect.YAML(t, c.base), expect.YAML(t, c.mine), expect.YAML(t, c.theirs))
		expect.Equal(t, c.mine+" against "+c.theirs, got, c.want)
	}
}

func TestSetAndLocal(t *testing.T) {
	for path, want := range map[string]bool{
		"toolsets": true, "platform_toolsets.cli": true, "agent.disabled_toolsets": true, "plugins.enabled": true,
		"skills.external_dirs": true, "mcp_servers.x.args": false, "fallback_providers": false,
	} {
		expect.Equal(t, path, ConfigRules{}.Set(dotted(path)), want)
	}
	expect.Equal(t, "version", ConfigRules{}.Local(dotted("_config_version")), true)
	expect.Equal(t, "model", ConfigRules{}.Local(dotted("model")), false)
}

func TestReferences(t *testing.T) {
	config := expect.YAML(t, "{a: '${B} $C ${D:-x}', b: [{c: '${env:A}${B}'}]}")
	expect.Equal(t, "names", References(config), []string{"B", "A"})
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
		expect.NoError(t, err)
		expect.Data(t, source, servers, want)
	}
	for source, why := range map[string]string{
		"{\n\n,}": "mcp.json:3", `{"servers": [{}]}`: "server 1 has no name",
		`{"servers": {"a": 1}}`: `"a" is not an object`, "1": "neither",
	} {
		_, err := ParseMCP([]byte(source))
		expect.Error(t, source, err, why)
	}
}

func TestServers(t *testing.T) {
	servers := Servers(expect.YAML(t, "mcp_servers: {b: {command: x, args: [-p, 80]}, a: {url: u, enabled: 'false'}, c: ~}"))
	for i := range servers {
		servers[i].Raw = nil
	}
	expect.Equal(t, "servers", servers, []Server{{Name: "b", Command: "x", Args: []string{"-p", "80"}, Enabled: true}, {Name: "a", URL: "u"}})
}
