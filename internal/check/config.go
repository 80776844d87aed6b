package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// givenVariables are set by the system or by Hermes, and need no declaring.
var givenVariables = strings.Fields("HOME USER PATH PWD TMPDIR TEMP SHELL LANG USERPROFILE APPDATA LOCALAPPDATA HERMES_HOME")

// Undeclared returns the variables that v uses and nobody is asked to set.
func Undeclared(m *manifest.Manifest, v any) []string {
	return slices.DeleteFunc(hermes.References(v), func(name string) bool {
		return slices.Contains(givenVariables, name) || hermes.IsServerVariable(name) ||
			slices.ContainsFunc(m.EnvRequires, func(v manifest.Variable) bool { return v.Name == name })
	})
}

var shellDefault = lazy.Regexp(`\$\{(\w+):?[-=?]`)

func (c *checker) checkConfig() {
	var config *keyed.Map
	data := c.text(c.Written, hermes.ConfigFile)
	if doc, err := yamldoc.Parse(data); err == nil {
		config = doc.Root()
		c.checkVariables(hermes.ConfigFile, data, config)
		for _, f := range hermes.ConfigFaults(config) {
			if f.Rule != hermes.PluginsFault { // the payload has reported that
				c.add(f.Rule, hermes.ConfigFile, doc.Line(f.Key...), f.Message, f.Hint)
			}
		}
		if _, ok := config.Get("mcpServers"); ok {
			c.add("mcp-server", hermes.ConfigFile, doc.Line("mcpServers"), "Hermes ignores mcpServers", "rename it to "+hermes.ServersKey)
		}
		servers := config.At(hermes.ServersKey)
		if byName, ok := servers.(*keyed.Map); ok {
			c.checkServers(hermes.ConfigFile, byName, func(name string) int { return doc.Line(hermes.ServersKey, name) })
		} else if servers != nil && !keyed.Equal(servers, []any{}) {
			c.add("mcp-server", hermes.ConfigFile, doc.Line(hermes.ServersKey), "mcp_servers is not a mapping, so Hermes starts no server", "put each server under its name")
		}
	}

	data = c.text(c.Written, hermes.MCPFile)
	servers, _ := hermes.ParseMCP(data) // the payload has reported a fault
	c.checkVariables(hermes.MCPFile, data, servers)
	line := func(name string) int { return lineOf(data, `"`+name+`"`) }
	c.checkServers(hermes.MCPFile, servers, line)
	for _, f := range hermes.ConfigFaults(keyed.Of(hermes.ServersKey, servers)) {
		c.add(f.Rule, hermes.MCPFile, line(f.Key[1]), f.Message, f.Hint)
	}
	for name, server := range servers.All() {
		if own, ok := config.Get(hermes.ServersKey, name); !ok {
			c.add("hermes-mcp-file", hermes.MCPFile, line(name), fmt.Sprintf("Hermes does not read mcp.json, so its own installer loses server %q", name),
				"move the server under mcp_servers in config.yaml")
		} else if !keyed.Equal(own, server) {
			c.add("mcp-shadowed", hermes.MCPFile, line(name), fmt.Sprintf("server %q is not used, because config.yaml has another of that name", name), "keep one of them")
		}
	}
}

func (c *checker) checkServers(file string, servers *keyed.Map, line func(name string) int) {
	for name, v := range servers.All() {
		entry, _ := v.(*keyed.Map)
		_, argsAsText := entry.At("args").(string)
		switch {
		case entry.At("enabled") == false:
		case keyed.As[string](entry, "command") == "" && keyed.As[string](entry, "url") == "":
			c.add("mcp-server", file, line(name), fmt.Sprintf("server %q has neither a command nor a url", name), "give it one, or remove it")
		case argsAsText:
			c.add("mcp-server", file, line(name), fmt.Sprintf("the args of server %q are not a list", name), `write them as ["-y", "NAME"]`)
		}
	}
}

func (c *checker) checkVariables(file string, data []byte, values *keyed.Map) {
	for _, name := range Undeclared(c.Manifest, values) {
		c.add("env-undeclared", file, lineOf(data, name+"}"), fmt.Sprintf("${%s} is not declared, so recipients are not asked for it", name),
			"add it to env_requires in "+hermes.ManifestFile)
	}
	for _, m := range shellDefault().FindAllSubmatch(keyed.JSON(values), -1) {
		c.add("env-default", file, lineOf(data, string(m[0])), fmt.Sprintf("Hermes does not expand %s, as it knows no ${NAME:-default}", m[1]),
			fmt.Sprintf("write ${%s}, and give the default in env_requires", m[1]))
	}
}
