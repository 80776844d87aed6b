package payload

import (
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
)

// IsLibrary reports whether the release has skills, and no persona or settings.
func (p *Payload) IsLibrary() bool { return !p.hasAgent() && len(p.SkillDirs()) > 0 }

func (p *Payload) hasAgent() bool {
	return p.Files[hermes.SoulFile].Exists() || p.Files[hermes.ConfigFile].Exists()
}

// SkillDirs returns the folders of the skills. A library may have them anywhere,
// as Hermes searches the whole of an external folder.
func (p *Payload) SkillDirs() []string {
	if p.hasAgent() {
		return skill.Dirs(p.Files)
	}
	return skill.ExternalDirs(p.Files)
}
