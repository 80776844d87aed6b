package capture

import (
	"maps"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// readConfig parses the config.yaml of a profile or a release.
func readConfig(read func(path string) ([]byte, error)) (*yamldoc.Doc, error) {
	data, err := read(hermes.ConfigFile)
	if err != nil {
		return nil, err
	}
	return yamldoc.Parse(data)
}

// changes returns the edits that turn before into after. A list is one value.
func changes(at keyed.Path, before, after *keyed.Map) (edits []keyed.Edit) {
	for key, value := range after.All() {
		old, had := before.Get(key)
		oldMap, wasMap := old.(*keyed.Map)
		if newMap, isMap := value.(*keyed.Map); isMap && (wasMap || !had && newMap.Len() > 0) {
			edits = append(edits, changes(at.Child(key), oldMap, newMap)...)
		} else if !had || !keyed.Equal(old, value) {
			edits = append(edits, keyed.Edit{Path: at.Child(key), Value: value})
		}
	}
	for key := range before.All() {
		if _, has := after.Get(key); !has {
			edits = append(edits, keyed.Edit{Path: at.Child(key), Delete: true})
		}
	}
	return edits
}

// takeConfig makes the profile's changes of value in the author's own text: in
// config.yaml, or in mcp.json for a server that came from there.
func (c *capturer) takeConfig() error {
	if !c.profile.Files[hermes.ConfigFile].Exists() {
		return nil
	}
	liveDoc, err := readConfig(c.profile.Read)
	if err != nil {
		return err
	}
	live := liveDoc.Root()
	for _, server := range hermes.Servers(live) {
		c.has = append(c.has, serverPrefix+server.Name)
	}
	if !c.now.Files[hermes.ConfigFile].Exists() && !c.base.Files[hermes.ConfigFile].Exists() && !c.hasBase {
		c.files[hermes.ConfigFile], c.uses = c.profile.Files[hermes.ConfigFile], append(c.uses, live)
		return nil
	}
	if c.now.BadConfig {
		return problem.At(c.OnDisk(hermes.ConfigFile), 0, "does not parse, so the profile's changes cannot be made in it").Hint("correct it, or remove it")
	}
	doc, err := readConfig(c.now.Written.Read)
	if err != nil {
		return err
	}
	serverText, err := c.now.Written.Read(hermes.MCPFile)
	if err != nil {
		return err
	}
	mcpServers, _ := hermes.ParseMCP(serverText) // a file that cannot be read installs no server
	for name := range keyed.As[*keyed.Map](doc.Root(), hermes.ServersKey).All() {
		mcpServers.Delete(name)
	}

	var inConfig, inServers []keyed.Edit
	for _, edit := range c.configEdits(live, mcpServers) {
		c.uses = append(c.uses, edit.Value)
		if name, ok := serverOf(edit); ok && slices.Contains(mcpServers.Keys(), name) {
			inServers = append(inServers, keyed.Edit{Path: edit.Path[1:], Value: edit.Value, Delete: edit.Delete})
		} else {
			inConfig = append(inConfig, edit)
		}
	}
	if len(inServers) > 0 {
		if serverText, err = editServers(serverText, mcpServers, inServers); err != nil {
			return err
		}
		c.put(c.spelling(hermes.MCPFile), serverText)
	}
	if len(inConfig) == 0 {
		return nil
	}
	text, err := doc.Edit(liveDoc, inConfig...)
	c.put(c.spelling(hermes.ConfigFile), text)
	return err
}

// serverOf names the MCP server that an edit is in.
func serverOf(edit keyed.Edit) (string, bool) {
	if len(edit.Path) < 2 || edit.Path[0] != hermes.ServersKey {
		return "", false
	}
	return edit.Path[1], true
}

// configEdits returns the changes that somebody made in the profile, and that
// the source lacks. mcpServers holds the servers that the source has in mcp.json.
func (c *capturer) configEdits(live, mcpServers *keyed.Map) (edits []keyed.Edit) {
	base, now := c.profile.Portable(c.base.Config()), c.profile.Portable(c.now.Config())
	base = c.overrides.Over(base)
	base.Apply(c.answered.Settings...)
	base = c.profile.Portable(base)
	base, now = hermes.Migrate(base, live, now)
	if _, has := live.Get(hermes.ServersKey); !has && keyed.As[*keyed.Map](base, hermes.ServersKey) != nil {
		live.Set(hermes.ServersKey, &keyed.Map{}) // so that each server is judged by itself
	}
	for _, edit := range changes(nil, base, live) {
		was, inBase := base.Get(edit.Path...)
		is, inSource := now.Get(edit.Path...)
		_, cleanedAway := c.rawConfig.Get(edit.Path...)
		name, _ := serverOf(edit)
		// Hermes's own installer leaves the servers of mcp.json in that file.
		neverThere := len(edit.Path) == 2 && slices.Contains(mcpServers.Keys(), name) && (c.inProfile(hermes.MCPFile) || !c.wasRemoved(serverPrefix+name, true))
		switch {
		case hermes.ConfigRules{}.Local(edit.Path), !inBase && hermes.IsMigrated(edit.Path, edit.Value):
		case edit.Delete && (!inSource || cleanedAway || neverThere):
		case !edit.Delete && inSource && keyed.Equal(is, edit.Value):
		default:
			if inBase != inSource || !keyed.Equal(was, is) {
				c.warnBothChanged("setting " + edit.Path.String())
			}
			edits = append(edits, edit)
		}
	}
	return edits
}

// editServers makes edits, whose paths start with a server's name, in an mcp.json
// of any shape. servers holds them as Hermes would see them.
func editServers(text []byte, servers *keyed.Map, edits []keyed.Edit) ([]byte, error) {
	root, err := keyed.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	file, want := keyed.Of("", root), servers.Clone()
	want.Apply(edits...)
	edited := map[string]bool{}
	for _, edit := range edits {
		file.Apply(keyed.Edit{Path: slices.Concat(serverPath(file, edit.Path[0]), edit.Path[1:]), Value: edit.Value, Delete: edit.Delete})
		edited[edit.Path[0]] = true
	}
	got, err := hermes.ParseMCP(keyed.JSON(file.At("")))
	if err != nil {
		return nil, err
	}
	// Another client's spelling, such as "disabled", may override an edit.
	for _, name := range slices.Sorted(maps.Keys(edited)) {
		if server := keyed.As[*keyed.Map](want, name); server != nil && !keyed.Equal(server, keyed.As[*keyed.Map](got, name)) {
			at := serverPath(file, name)
			if _, inList := keyed.Index(at[len(at)-1]); inList {
				server = keyed.Overlay(keyed.Of("name", name), server)
			}
			file.Apply(keyed.Edit{Path: at, Value: server})
		}
	}
	return restyle(text, file.At("")), nil
}

// serverPath finds a server in an mcp.json that is wrapped under the key "".
func serverPath(file *keyed.Map, name string) keyed.Path {
	groups := []keyed.Path{{""}}
	for _, key := range hermes.ServerGroupKeys() {
		groups = append(groups, keyed.Path{"", key})
	}
	for _, group := range slices.Backward(groups) {
		_, inList := file.At(group...).([]any)
		for key, value := range children(file.At(group...)) {
			server, _ := value.(*keyed.Map)
			if inList && keyed.As[string](server, "name") == name || !inList && key == name {
				return group.Child(key)
			}
		}
	}
	return keyed.Path{"", name}
}
