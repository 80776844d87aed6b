package payload

import (
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// Overrides are a team's settings for one profile. A receipt stores them.
type Overrides struct {
	// Config is laid over config.yaml.
	Config *keyed.Map `json:"config,omitempty"`
	// SkillDirs join the folders in which the config has Hermes look for skills.
	SkillDirs []string `json:"skill_dirs,omitempty"`
}

// IsZero reports whether o changes nothing.
func (o Overrides) IsZero() bool { return o.Equal(Overrides{}) }

// Equal reports whether both have the same effect.
func (o Overrides) Equal(other Overrides) bool {
	return keyed.Equal(o.Config, other.Config) && slices.Equal(o.SkillDirs, other.SkillDirs)
}

// Over returns a config with the overrides laid over it.
func (o Overrides) Over(config *keyed.Map) *keyed.Map {
	config = keyed.Overlay(config, o.Config)
	hermes.AddSkillDirs(config, o.SkillDirs)
	return config
}
