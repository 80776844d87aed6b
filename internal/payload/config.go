package payload

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

const setAside = "is set aside as " + hermes.SetAsideConfig + ", and none of its settings apply, because "

// UnsafeConfig reports whether config.yaml has a fault that could break other
// profiles. Files has it all the same; an install sets it aside.
func (p *Payload) UnsafeConfig() bool {
	return p.BadConfig || slices.ContainsFunc(p.Findings, func(f problem.Finding) bool { return f.Rule == hermes.PluginsFault })
}

// convertConfig folds mcp.json and then the overrides into config.yaml.
func (p *Payload) convertConfig(overrides Overrides) error {
	servers, err := p.takeServers()
	if err != nil {
		return err
	}
	if !p.Files[hermes.ConfigFile].Exists() && servers.Len() == 0 && !overrides.hasSettings() {
		return nil
	}
	data, err := p.load(hermes.ConfigFile)
	if err != nil {
		return err
	}
	doc, err := p.parseYAML(hermes.ConfigFile, data)
	if err != nil {
		return p.shipBadConfig(data, err, servers, overrides)
	}

	after := overrides.Over(p.withServers(doc.Root(), servers))
	for _, f := range hermes.ConfigFaults(after) {
		if f.Rule != hermes.PluginsFault {
			continue
		}
		if overrides.hasSettings() { // they would be set aside with the file
			return problem.At(hermes.ConfigFile, doc.Line(f.Key...), "%s", f.Message).Hint("%s in the team's settings", f.Hint)
		}
		p.warn(f.Rule, hermes.ConfigFile, doc.Line(f.Key...), setAside+f.Message, f.Hint)
	}
	return p.renderEdited(hermes.ConfigFile, doc, changes(nil, doc.Root(), after)...)
}

func (p *Payload) renderEdited(path string, doc *yamldoc.Doc, edits ...keyed.Edit) error {
	data, err := doc.Edit(nil, edits...)
	if err != nil {
		return problem.At(path, 0, "cannot be edited: %w", err)
	}
	return p.render(path, data)
}

func (p *Payload) shipBadConfig(data []byte, cause error, servers *keyed.Map, overrides Overrides) error {
	line, message := explain(cause)
	if syntax, ok := errors.AsType[*keyed.SyntaxError](cause); ok && syntax.OverLimit { // Hermes would try to load it
		return problem.At(hermes.ConfigFile, line, "%s", message).AuthorMust("make the file smaller")
	}
	if overrides.hasSettings() {
		return problem.At(hermes.ConfigFile, line, "does not parse, so settings cannot be laid over it: %s", message).
			Hint("use a release in which the file is valid YAML")
	}
	p.BadConfig = true
	p.warn("config-syntax", hermes.ConfigFile, line, setAside+"it does not parse: "+message, "make it valid YAML")
	p.dropServers(servers, "config.yaml does not parse")
	return p.render(hermes.ConfigFile, data)
}

// takeServers removes mcp.json from the payload and returns its servers.
func (p *Payload) takeServers() (*keyed.Map, error) {
	data, err := p.load(hermes.MCPFile)
	delete(p.Files, hermes.MCPFile)
	if err != nil {
		return nil, err
	}
	servers, err := hermes.ParseMCP(data)
	if err != nil {
		line, message := explain(err)
		p.omit(hermes.MCPFile, Unreadable)
		p.warn("mcp-syntax", hermes.MCPFile, line, "cannot be read, so its servers are not installed: "+message,
			`write it as {"mcpServers": {"NAME": {"command": "..."}}}`)
		return nil, nil
	}
	return servers, nil
}

func (p *Payload) dropServers(servers *keyed.Map, cause string) {
	if servers.Len() > 0 {
		p.warn("mcp-not-merged", hermes.MCPFile, 0, "its servers are not installed, because "+cause, "mend config.yaml")
	}
}

// withServers adds to config the servers that it lacks, and returns it.
func (p *Payload) withServers(config, servers *keyed.Map) *keyed.Map {
	own := config.At(hermes.ServersKey)
	if _, isMap := own.(*keyed.Map); !isMap && own != nil && !keyed.Equal(own, []any{}) {
		p.dropServers(servers, "mcp_servers in config.yaml is not a mapping")
		return config
	}
	for name, server := range servers.All() {
		if _, ok := config.Get(hermes.ServersKey, name); !ok {
			if keyed.As[*keyed.Map](config, hermes.ServersKey) == nil { // a name such as "0" must not index a list
				config.Set(hermes.ServersKey, &keyed.Map{})
			}
			config.Apply(keyed.Edit{Path: keyed.Path{hermes.ServersKey, name}, Value: server})
		}
	}
	return config
}

// changes returns the smallest edits that give before the values of after,
// which has every key that before has.
func changes(path keyed.Path, before, after *keyed.Map) []keyed.Edit {
	var edits []keyed.Edit
	for key, v := range after.All() {
		old, had := before.Get(key)
		oldMap, wasMap := old.(*keyed.Map)
		if newMap, isMap := v.(*keyed.Map); wasMap && isMap && oldMap.Len() > 0 {
			edits = append(edits, changes(path.Child(key), oldMap, newMap)...)
		} else if !had || !keyed.Equal(old, v) {
			edits = append(edits, keyed.Edit{Path: path.Child(key), Value: v})
		}
	}
	return edits
}

// convertProfile takes the role out of profile.yaml, as it unlocks tools that
// only Hermes's own set-up should have.
func (p *Payload) convertProfile() error {
	if !p.Files[hermes.ProfileFile].Exists() {
		return nil
	}
	data, err := p.load(hermes.ProfileFile)
	if err != nil {
		return err
	}
	doc, err := p.parseYAML(hermes.ProfileFile, data)
	if err != nil {
		line, message := explain(err)
		delete(p.Files, hermes.ProfileFile)
		p.omit(hermes.ProfileFile, Unreadable)
		p.warn("profile-syntax", hermes.ProfileFile, line, "does not parse, and is not installed: "+message, "make it valid YAML")
		return nil
	}
	if _, ok := doc.Root().Get(hermes.RoleKey); ok {
		p.warn("profile-role", hermes.ProfileFile, doc.Line(hermes.RoleKey), "a distribution cannot set a role, so it is removed", "remove the key")
	}
	return p.renderEdited(hermes.ProfileFile, doc, keyed.Edit{Path: keyed.Path{hermes.RoleKey}, Delete: true})
}

// parseYAML returns a file as every Hermes can read it: in UTF-8 and without
// duplicate keys. One that is so already keeps its bytes.
func (p *Payload) parseYAML(path string, data []byte) (*yamldoc.Doc, error) {
	if !utf8.Valid(data) {
		data = text.Decode(data)
	}
	doc, err := yamldoc.Parse(data)
	if err != nil {
		return nil, err
	}
	if line := doc.StraySpace(); line > 0 {
		p.warn("no-break-space", path, line, yamldoc.NoBreakSpace, "type the space again")
	}
	duplicates := doc.Duplicates()
	if len(duplicates) == 0 {
		return doc, nil
	}
	for _, d := range duplicates {
		p.warn("duplicate-key", path, d.Line, fmt.Sprintf("key %q appears again; the last counts", d.Path), "keep one of them")
	}
	if data, err = doc.WithoutDuplicates(); err != nil {
		return nil, err
	}
	return yamldoc.Parse(data)
}
