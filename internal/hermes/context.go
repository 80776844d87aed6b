package hermes

import (
	"path"
	"slices"
	"strings"
)

// contextFiles enter the prompt from the profile, or from whichever folder the agent works in.
var contextFiles = strings.Fields(`soul.md agents.md agents.override.md claude.md hermes.md .hermes.md .cursorrules
	system_prompt.md boot.md memory.md user.md`)

// IsContextFile reports whether Hermes may put a file of that name into the prompt as it stands.
func IsContextFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return slices.Contains(contextFiles, base) || path.Ext(base) == ".mdc"
}
