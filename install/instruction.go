package install

import (
	"github.com/hermesdistro/hermes-distro/internal/review"
)

// CapabilityHiddenText is the [Capability.Kind] of characters that a model reads
// and a person does not see.
const CapabilityHiddenText = review.HiddenText

// Instruction is a change to text that the agent follows: SOUL.md, a context file
// such as AGENTS.md, or a skill with all its files. It is no capability.
type Instruction struct {
	// Path is the file or, if Skill is set, the skill's folder.
	Path  string `json:"path"`
	Skill bool   `json:"skill,omitempty"`
	// Change is [CapabilityNew], [CapabilityChanged] or [CapabilityRemoved].
	Change string `json:"change"`
	// Added and Removed count lines. A file over 1 MiB counts as replaced whole.
	Added   int `json:"added"`
	Removed int `json:"removed"`
}
