package hermes

import (
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// AddSkillDirs has a config name further folders of skills, after its own. A
// relative one is relative to the profile.
func AddSkillDirs(config *keyed.Map, dirs []string) {
	if len(dirs) == 0 {
		return
	}
	at := keyed.Path{"skills", "external_dirs"}
	list := slices.Clone(asList(valueAt(config, at...)))
	for _, dir := range dirs {
		if !slices.Contains(list, any(dir)) {
			list = append(list, dir)
		}
	}
	config.Apply(keyed.Edit{Path: at, Value: list})
}
