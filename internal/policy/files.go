package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// The key deny, and its words.
const (
	deny          = "deny"
	plugins       = "plugins"
	hooks         = "hooks"
	scripts       = "scripts"
	unreviewed    = "unreviewed"
	unshippedJobs = "unshipped-jobs"
)

var words = []string{plugins, hooks, scripts, unreviewed, unshippedJobs}

// Files judges what a change brings, from the arguments of review.Changes. If no
// file has an Old, that is all that is in force, Hermes's defaults included.
func (s Set) Files(files []review.File, contents blob.Source, in target.Kind) ([]Breach, error) {
	isNew := !slices.ContainsFunc(files, func(f review.File) bool { return f.Old.Exists() })
	return s.Change(files, contents, in, isNew)
}

// Change is Files for a caller that knows whether the profile is new, and may
// list only some of its files.
func (s Set) Change(files []review.File, contents blob.Source, in target.Kind, isNew bool) (found []Breach, err error) {
	if !slices.ContainsFunc(s, func(p *Policy) bool { return len(p.configRules())+len(p.deny) > 0 }) {
		return nil, nil
	}
	capabilities, err := review.Changes(files, contents, in)
	if err != nil {
		return nil, err
	}
	capabilities = slices.DeleteFunc(capabilities, func(c review.Capability) bool { return c.Level == review.Narrows || c.Change == review.Removed })
	var configs []config
	if in == target.Profile {
		if configs, err = readConfigs(files, contents); err != nil {
			return nil, err
		}
	}
	for _, p := range s {
		for _, c := range configs {
			found = append(found, p.inConfig(c, capabilities, isNew)...)
		}
		found = append(found, p.denied(capabilities, configs)...)
	}
	if in != target.Profile {
		return found, nil
	}
	inPlugins, err := s.pluginServers(files, contents)
	return append(found, inPlugins...), err
}

// config is config.yaml before and after a change, with its real values.
type config struct {
	path          string
	before, after *keyed.Map
}

// readConfigs returns config.yaml, even if there is none, and any file that a disk
// which ignores case would take for it.
func readConfigs(files []review.File, contents blob.Source) (configs []config, err error) {
	for _, f := range files {
		if !strings.EqualFold(f.Path, hermes.ConfigFile) {
			continue
		}
		c := config{path: f.Path}
		if c.before, c.after, err = review.Configs(f, contents); err != nil {
			return nil, err
		}
		configs = append(configs, c)
	}
	if !slices.ContainsFunc(configs, func(c config) bool { return c.path == hermes.ConfigFile }) {
		configs = append(configs, config{path: hermes.ConfigFile})
	}
	return configs, nil
}

// configRules returns those of the policy's rules that need config.yaml's values.
func (p *Policy) configRules() (rules []string) {
	if p.hosts != nil {
		rules = append(rules, Hosts)
	}
	if p.commands != nil {
		rules = append(rules, Commands)
	}
	if p.settings != nil {
		rules = append(rules, Settings)
	}
	for _, word := range p.deny {
		if word == plugins || word == hooks {
			rules = append(rules, deny+"."+word)
		}
	}
	return rules
}

// unparsed is the breach of a file whose values one of configRules needs.
func (p *Policy) unparsed(path string) Breach {
	return p.breach(p.configRules()[0], path, path, "%s does not parse, so it cannot be checked", path)
}

func (p *Policy) inConfig(config config, capabilities []review.Capability, isNew bool) (found []Breach) {
	servers := hermes.Servers(config.after)
	for _, c := range capabilities {
		i := slices.IndexFunc(servers, func(s hermes.Server) bool { return s.Name == c.Name })
		switch {
		case c.Path != config.path:
		case c.Rule == review.Unparsed && p.configRules() != nil:
			return []Breach{p.unparsed(c.Path)}
		case c.Rule == review.ControlsHermes && p.settings != nil:
			found = append(found, p.breach(Settings, c.Name, c.Path, "%s becomes a variable that controls Hermes, and can overrule a setting", c.Name))
		case c.Kind == review.MCPServer && i >= 0:
			found = append(found, p.server(servers[i], c.Path)...)
		}
	}
	return append(found, p.settingsIn(config, isNew)...)
}

// denied gives one breach for each plugin, hook, file, setting or job that deny covers.
func (p *Policy) denied(capabilities []review.Capability, configs []config) (found []Breach) {
	seen := map[[2]string]bool{}
	for _, c := range capabilities {
		word, item := wordFor(c), c.Name
		if word == plugins || word == hooks {
			item = cmp.Or(c.Within, item)
		}
		if !slices.Contains(p.deny, word) || seen[[2]string{word, item}] || onlyDropsHooks(c, configs) {
			continue
		}
		seen[[2]string{word, item}] = true
		noun := map[string]string{review.Config: "the setting ", review.CronJob: "the job "}[c.Kind]
		if c.Rule == review.Unparsed {
			noun = ""
		}
		found = append(found, p.denial(word, noun, item, c.Path, c.Effect))
	}
	return found
}

// UnshippedJob judges a job that is not known to be as a release shipped it. why says what is known.
func (s Set) UnshippedJob(id, why string) (found []Breach) {
	for _, p := range s {
		if slices.Contains(p.deny, unshippedJobs) {
			found = append(found, p.denial(unshippedJobs, "the job ", id, hermes.JobsFile, why))
		}
	}
	return found
}

// denial makes a breach at the line of one of deny's words.
func (p *Policy) denial(word, noun, item, path, why string) Breach {
	b := p.breach(deny+"."+word, item, path, "%s%s is denied (%s)", noun, item, why)
	b.Line = p.file.Line(keyed.Path{deny, strconv.Itoa(slices.Index(p.deny, word))})
	return b
}

// wordFor returns the word of deny that covers a capability, or "".
func wordFor(c review.Capability) string {
	isSetting := func(keys ...string) bool {
		return c.Kind == review.Config && strings.EqualFold(c.Path, hermes.ConfigFile) && slices.Contains(keys, c.Name)
	}
	namesScript := func(f review.Field) bool {
		return slices.Contains(cron.ScriptFields(), f.Name) && !keyed.IsBlank(f.New)
	}
	switch {
	case c.Kind == review.Plugin, isSetting("plugins.enabled"):
		return plugins
	case c.Kind == review.Hook, isSetting("hooks", "hooks_auto_accept"):
		return hooks
	case c.Kind == review.Script, c.Rule == review.InlineShell, c.Kind == review.CronJob && slices.ContainsFunc(c.Fields, namesScript):
		return scripts
	case c.Unreviewed():
		return unreviewed
	}
	return ""
}

// onlyDropsHooks reports whether config.yaml keeps some of its hooks and gains none.
// The review announces that, since a hook can be a guard, but here it mends a breach.
func onlyDropsHooks(c review.Capability, configs []config) bool {
	i := slices.IndexFunc(configs, func(config config) bool { return config.path == c.Path })
	if i < 0 || c.Kind != review.Config || c.Name != hooks {
		return false
	}
	events, isMap := configs[i].after.At(hooks).(*keyed.Map)
	for event, now := range events.All() {
		was := keyed.List(configs[i].before.At(hooks, event))
		for _, hook := range keyed.List(now) {
			if !keyed.Contains(was, hook) {
				return false
			}
		}
	}
	return isMap
}
