package deplock

import (
	"path"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
)

// SelectedBy reports whether an entry of a manifest's skills, which is a name or a path, stands for s.
func (s Skill) SelectedBy(selector string) bool {
	return s.Name == selector || s.Path == SelectedPath(selector)
}

// SelectedPath reads a selector as a skill's folder.
func SelectedPath(selector string) string {
	return path.Clean(strings.TrimSuffix(strings.ReplaceAll(selector, `\`, "/"), "/"+hermes.SkillFile))
}
