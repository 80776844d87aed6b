package skill

import "github.com/hermesdistro/hermes-distro/internal/text"

// Description returns what a SKILL.md says that its skill is for.
func Description(skillMD []byte) string {
	return frontmatterFields(text.Head(string(text.Decode(skillMD)), frontmatterChars)).Text("description")
}

// License returns the terms that a SKILL.md names, or "".
func License(skillMD []byte) string {
	return frontmatterFields(text.Head(string(text.Decode(skillMD)), frontmatterChars)).Text("license")
}
