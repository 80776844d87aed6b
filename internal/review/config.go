package review

import (
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/setting"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// inConfig judges a change to config.yaml.
func (s *fileSet) inConfig(before, after *keyed.Map) (found []Capability) {
	j := judge{setting.Config(), before, after, s.first}
	oldServers, newServers := keyed.As[*keyed.Map](before, hermes.ServersKey), keyed.As[*keyed.Map](after, hermes.ServersKey)
	for _, name := range keysOf(newServers, oldServers) {
		if c := s.ofServer(j, name); c.Level != "" {
			found = append(found, c)
		}
	}
	for _, e := range j.edits(nil, value{before, true}, value{after, true}) {
		if len(e.path) > 1 && e.path[0] == hermes.ServersKey {
			continue
		}
		if v := j.ofSetting(e); v.level != "" {
			found = append(found, e.capability(v))
		}
	}
	return found
}

// inProfile judges a change to profile.yaml.
func (s *fileSet) inProfile(before, after *keyed.Map) (found []Capability) {
	j := judge{table: setting.Profile()}
	for _, e := range j.edits(nil, value{before, true}, value{after, true}) {
		if v := j.verdict(e); v.level != "" {
			found = append(found, e.capability(v))
		}
	}
	return found
}

func (e edit) capability(v verdict) Capability {
	f := e.field(0)
	return Capability{Kind: Config, Name: f.Name, Change: f.Change, Rule: v.rule, Level: v.level, Effect: v.effect, Fields: []Field{f}}
}

// field describes an edit, less the first keys of its path.
func (e edit) field(skip int) Field {
	f := Field{Change: newOrChanged(e.old.set), Old: secrets.Mask(e.path, e.old.v), New: secrets.MaskChanged(e.path, e.old.v, e.new.v)}
	f.Name = keyed.Text(secrets.Mask(nil, e.path[skip:].String()))
	if !e.new.set {
		f.Change = Removed
	}
	return f
}

var speechProvider = keyed.Glob("tts.provider stt.provider")

// ofSetting is verdict, with the cases of config.yaml that a table cannot express.
func (j judge) ofSetting(e edit) verdict {
	v, key := j.verdict(e), e.path[0]
	switch {
	case v.level == "":
	case e.path.String() == versionKey && len(e.path) == 1 && isStamp(e.new.v):
		return j.ofVersion(e)
	case len(e.path) == 1 && v.rule == notReviewed && (keyed.Text(e.new.v) != "" || e.new.v == ""):
		if hermes.IsControlVariable(key) {
			return verdict{High, ControlsHermes, "sets a variable that controls Hermes"}
		}
		return verdict{High, setsVariable, "becomes an environment variable of the gateway"}
	case speechProvider.Match(e.path): // choosing a provider is what makes it run
		name := keyed.Text(e.new.v)
		if j.after.Text(key, "providers", name, "command")+j.after.Text(key, name, "command") != "" {
			return verdict{High, runsCommands, "runs a command for speech"}
		}
	}
	return v
}

const versionKey = "_config_version"

func isStamp(v any) bool {
	_, isNumber := v.(int64)
	return isNumber || v == nil
}

// ofVersion judges the stamp by which Hermes chooses migrations. Only one of them
// widens: step 21 enables every plugin present, unless the config lists some.
func (j judge) ofVersion(e edit) verdict {
	was, _ := e.old.v.(int64)
	now, _ := e.new.v.(int64)
	if _, listed := j.after.Get("plugins", "enabled"); !listed && was >= 21 && now < 21 {
		return verdict{High, runsCommands, "lets a migration enable every plugin"}
	}
	return verdict{}
}

// ofServer judges an MCP server as a whole. The result has no Level if the change is harmless.
func (s *fileSet) ofServer(j judge, name string) Capability {
	at := keyed.Path{hermes.ServersKey, name}
	old, now := valueAt(j.before, at...), valueAt(j.after, at...)
	c := Capability{Kind: MCPServer, Name: name, Change: newOrChanged(old.set), Rule: MCPServer}
	wasOn, isOn := old.set && old.mapping().At("enabled") != false, now.set && now.mapping().At("enabled") != false
	if !now.set {
		c.Change = Removed
		c.raise(verdict{level: Narrows, effect: "only restricts"})
	} else {
		j.first = false // no server is a default
		for _, e := range j.edits(at, old, now) {
			c.note(e.field(len(at)), j.ofServerField(e))
		}
	}
	switch {
	case !old.set:
		c.raise(verdict{level: High, effect: "adds a tool server"})
	case !wasOn && isOn: // show what starts, though it was there before
		c.Fields = nil
		for _, e := range j.edits(at, value{}, now) {
			c.Fields = append(c.Fields, e.field(len(at)))
		}
	case wasOn && !isOn && s.limitsTools(name):
		c.raise(verdict{level: High, effect: "leaves a list of tools without its server, which can admit all others"})
	}
	return c
}

func (j judge) ofServerField(e edit) verdict {
	v := j.verdict(e)
	// With no tools.include a server offers all that tools.exclude leaves; with one, that is ignored.
	names, isList := e.new.v.([]any)
	if e.path[2:].String() == "tools.include" && !e.old.set && isList && len(names) > 0 && !setting.Expands(names) &&
		keyed.IsBlank(j.before.At(e.path[0], e.path[1], "tools", "exclude")) {
		return verdict{level: Narrows, effect: "only restricts"}
	}
	return v
}

// limitsTools reports whether a platform's or a job's toolsets name a server, while
// the config has others.
func (s *fileSet) limitsTools(server string) bool {
	var names []any
	for _, list := range keyed.As[*keyed.Map](s.config, "platform_toolsets").All() {
		names = append(names, keyed.Names(list)...)
	}
	for _, job := range s.jobs {
		names = append(names, keyed.Names(job.At("enabled_toolsets"))...)
	}
	return slices.Contains(names, any(server)) && slices.ContainsFunc(hermes.Servers(s.config), func(other hermes.Server) bool { return other.Enabled })
}

// note adds a field that differs to a server or a job.
func (c *Capability) note(f Field, v verdict) {
	c.Fields = append(c.Fields, f)
	c.raise(v)
}

// raise gives the capability the verdict's level and effect, if that is higher.
func (c *Capability) raise(v verdict) {
	if v.level != "" && (c.Level == "" || slices.Index(levelOrder, v.level) < slices.Index(levelOrder, c.Level)) {
		c.Level, c.Effect = v.level, v.effect
	}
}
