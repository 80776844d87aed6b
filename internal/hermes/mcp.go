package hermes

import (
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// ServersKey is the key of config.yaml that holds MCP servers by name.
const ServersKey = "mcp_servers"

// Server is an MCP server as configured. Its values can hold secrets: see secrets.Mask.
type Server struct {
	Name, Command, URL string
	Args               []string
	Enabled            bool
	Raw                *keyed.Map // the whole entry, shared with the config
}

// Servers returns a config's MCP servers in the order of the file.
func Servers(config *keyed.Map) (servers []Server) {
	for name, v := range keyed.As[*keyed.Map](config, ServersKey).All() {
		if entry, ok := v.(*keyed.Map); ok {
			servers = append(servers, serverOf(name, entry))
		}
	}
	return servers
}

func serverOf(name string, entry *keyed.Map) Server {
	server := Server{
		Name: name, Command: entry.Text("command"), URL: entry.Text("url"),
		Enabled: entry.Switch("enabled", true), Raw: entry,
	}
	for _, arg := range keyed.List(entry.At("args")) {
		server.Args = append(server.Args, keyed.Text(arg))
	}
	return server
}

// ParseMCP reads an mcp.json written for any common MCP client and returns its
// servers by name, as they belong under ServersKey. Errors name the file.
func ParseMCP(data []byte) (*keyed.Map, error) {
	servers := &keyed.Map{}
	root, err := ParseJSON(MCPFile, data)
	if err != nil {
		return nil, err
	}
	for _, group := range serverGroups(root) {
		byName, err := namedServers(group)
		if err != nil {
			return nil, err
		}
		for name, v := range byName.All() {
			if entry, ok := v.(*keyed.Map); ok {
				servers.Set(name, hermesServer(entry))
			} else if !strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "//") { // comments, by custom
				return nil, problem.At(MCPFile, 0, "server %q is not an object", name)
			}
		}
	}
	return servers, nil
}

// ServerGroupKeys returns the keys under which authors list the servers of an
// mcp.json. Of two servers with one name, that under the later key counts.
func ServerGroupKeys() []string { return []string{"servers", "mcpServers", ServersKey} }

// serverGroups returns the values that hold servers: those of the usual keys,
// or else the top level, less whatever in it is not a server.
func serverGroups(root any) (groups []any) {
	top, ok := root.(*keyed.Map)
	if !ok {
		return []any{root}
	}
	for _, key := range ServerGroupKeys() {
		if group, ok := top.Get(key); ok {
			groups = append(groups, group)
		}
	}
	if groups != nil {
		return groups
	}
	bare := &keyed.Map{}
	for name, v := range top.All() {
		entry, _ := v.(*keyed.Map)
		if s := hermesServer(entry); s.Text("command") != "" || s.Text("url") != "" {
			bare.Set(name, entry)
		}
	}
	return []any{bare}
}

func namedServers(group any) (*keyed.Map, error) {
	switch group := group.(type) {
	case nil:
		return nil, nil
	case *keyed.Map:
		return group, nil
	case []any:
		byName := &keyed.Map{}
		for i, v := range group {
			entry, _ := v.(*keyed.Map)
			name := entry.Text("name")
			if name == "" {
				return nil, problem.At(MCPFile, 0, "server %d has no name", i+1).Hint(`give it a "name"`)
			}
			entry.Delete("name")
			byName.Set(name, entry)
		}
		return byName, nil
	}
	return nil, problem.At(MCPFile, 0, "the servers are neither an object nor a list")
}

// hermesServer translates the spellings of other clients.
func hermesServer(entry *keyed.Map) *keyed.Map {
	server := entry.Clone()
	if nested := keyed.As[*keyed.Map](server, "transport"); nested != nil {
		server.Delete("transport")
		for key, v := range nested.All() {
			server.Set(key, v)
		}
	}
	// Hermes tells the other transports from the presence of command or url.
	if strings.EqualFold(server.Text("type"), "sse") || strings.EqualFold(server.Text("transport"), "sse") {
		server.Set("transport", "sse")
	} else {
		server.Delete("transport")
	}
	server.Delete("type")
	if server.Switch("disabled", false) {
		server.Set("enabled", false)
	}
	server.Delete("disabled")
	return server
}

// HoldsPluginServers reports whether a profile's file is the mcp.json of a portable
// plugin, whose servers Hermes starts like those of config.yaml.
func HoldsPluginServers(path string) bool {
	names := FoldedNames(path)
	return (len(names) == 3 || len(names) == 4) && names[0] == "plugins" && names[len(names)-1] == MCPFile
}

// PluginServers returns such a file as the config.yaml that has the same servers.
func PluginServers(path string, data []byte) (*keyed.Map, error) {
	root, err := ParseJSON(path, data)
	object, _ := root.(*keyed.Map)
	return keyed.Of(ServersKey, keyed.As[*keyed.Map](object, "mcpServers").Clone()), err
}
