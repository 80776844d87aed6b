package payload

import (
	"maps"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// Overrides are a team's layers for one profile: its defaults, and the profile's
// entry over them. A receipt stores them.
type Overrides struct {
	// Config is laid over config.yaml.
	Config *keyed.Map `json:"config,omitempty"`
	// SkillDirs join the folders in which the config has Hermes look for skills.
	SkillDirs []string `json:"skill_dirs,omitempty"`
	// FromDefaults are those of Keys that the entry does not set. It is nil where
	// that is not known, as an older program drops it.
	FromDefaults []keyed.Path `json:"from_defaults,omitzero"`
	// Soul is the team's section of SOUL.md. It ends in a line break.
	Soul string `json:"soul,omitempty"`
	// DefaultAnswers and Answers, which are the entry's, answer parameters by their
	// names in lower case. An empty one of the entry's withdraws the default.
	DefaultAnswers map[string]string `json:"default_answers,omitempty"`
	Answers        map[string]string `json:"answers,omitempty"`
	// Resume names the jobs that are enabled once.
	Resume []string `json:"resume,omitempty"`
	// Policy changes no file, but binds every later change.
	Policy Policy `json:"policy,omitzero"`

	// Take names the keys at which the layers win over a local edit. It is an
	// order for one sync, and so is neither stored nor compared.
	Take []string `json:"-"`
}

// Policy is a copy of a team's policy file. File is only for messages, and is not
// compared, so that the team's folder can move.
type Policy struct {
	File string `json:"file"`
	Text string `json:"text"`
}

// SoulKey stands for the team's section among the keys of settings.
const SoulKey = "soul"

// IsZero reports whether o changes nothing.
func (o Overrides) IsZero() bool { return o.Equal(Overrides{}) }

// Equal reports whether both hold the same layers.
func (o Overrides) Equal(other Overrides) bool {
	return o.SameEffect(other) && o.Policy.Text == other.Policy.Text
}

// SameEffect is Equal without the policy: both give a profile the same files.
func (o Overrides) SameEffect(other Overrides) bool {
	return keyed.Equal(o.Config, other.Config) && slices.Equal(o.SkillDirs, other.SkillDirs) &&
		slices.EqualFunc(o.FromDefaults, other.FromDefaults, slices.Equal) && o.Soul == other.Soul &&
		maps.Equal(o.DefaultAnswers, other.DefaultAnswers) && maps.Equal(o.Answers, other.Answers) && slices.Equal(o.Resume, other.Resume)
}

// OnlySettings reports whether o holds nothing but changes to config.yaml.
func (o Overrides) OnlySettings() bool {
	return o.Soul == "" && o.Policy.Text == "" && len(o.DefaultAnswers)+len(o.Answers)+len(o.Resume) == 0
}

func (o Overrides) hasSettings() bool { return o.Config.Len()+len(o.SkillDirs) > 0 }

// Over returns a config with the overrides laid over it.
func (o Overrides) Over(config *keyed.Map) *keyed.Map {
	config = keyed.Overlay(config, o.Config)
	hermes.AddSkillDirs(config, o.SkillDirs)
	return config
}

// Keys lists the settings that Over sets.
func (o Overrides) Keys() []keyed.Path { return keyed.Leaves(o.Over(nil)) }

// EntrySets reports whether a setting is among Keys, and not from the defaults.
func (o Overrides) EntrySets(key keyed.Path) bool { return key.In(o.Keys()) && !key.In(o.FromDefaults) }

// TeamAnswers returns the answers of o to the parameters that the release
// declares, by their declared names.
func (p *Payload) TeamAnswers(o Overrides) map[string]string {
	answers := map[string]string{}
	for name := range p.targets {
		declared := p.Manifest.Parameters[name]
		answer, inEntry := o.Answers[strings.ToLower(name)]
		// The entry's config is a higher layer than a default that sets the same key.
		if !inEntry && (declared.Replaces+declared.Job != "" || !o.EntrySets(strings.Split(declared.Config, "."))) {
			answer = o.DefaultAnswers[strings.ToLower(name)]
		}
		if answer != "" {
			answers[name] = answer
		}
	}
	return answers
}

// WithSoul returns the payload with a team's section in its SOUL.md. If it has
// none, the section is the whole file. It leaves p as it is.
func (p *Payload) WithSoul(section string) (*Payload, error) {
	if section == "" {
		return p, nil
	}
	data, err := p.load(hermes.SoulFile)
	if err != nil {
		return nil, err
	}
	out := *p
	out.Files, out.Rendered = maps.Clone(p.Files), maps.Clone(p.Rendered)
	return &out, out.render(hermes.SoulFile, soul.WithSection(data, section))
}
