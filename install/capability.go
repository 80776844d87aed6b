package install

import (
	"context"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/review"
)

// The values of [Capability.Kind]. Later versions may add more.
const (
	CapabilityMCPServer = review.MCPServer
	CapabilityCronJob   = review.CronJob
	CapabilityConfig    = review.Config
	CapabilityPlugin    = review.Plugin
	CapabilityHook      = review.Hook
	CapabilityScript    = review.Script
	CapabilitySkill     = review.Skill
	CapabilityFile      = review.OtherFile
	CapabilityVariable  = review.Variable
)

// The values of [Capability.Change].
const (
	CapabilityNew     = review.New
	CapabilityChanged = review.Changed
	CapabilityRemoved = review.Removed
)

// The values of [Capability.Level].
const (
	LevelHigh    = review.High    // runs code, lets someone in, reaches logins, or sends data somewhere new
	LevelReview  = review.Review  // is not known to be harmless
	LevelNarrows = review.Narrows // only takes away, and so never stops a plan
)

// Capability is something in a plan that changes what Hermes may do, and is not
// known to be harmless. Secrets in it are masked.
type Capability struct {
	// Kind is [CapabilityMCPServer] or another constant of that group.
	Kind string `json:"kind"`
	// Name is the server, job id, config key, path or variable.
	Name string `json:"name"`
	// Change is [CapabilityNew], [CapabilityChanged] or [CapabilityRemoved].
	Change string `json:"change"`
	// Details are for people, and their wording may change.
	Details []string `json:"details,omitempty"`
	// Rule is a stable id. For a config key it names the effect, such as
	// "runs-commands"; otherwise it is the Kind. Later versions may add more.
	Rule string `json:"rule"`
	// Path is the file that holds the capability.
	Path string `json:"path"`
	// Level is [LevelHigh], [LevelReview] or [LevelNarrows]. A plan lists them in that order.
	Level string `json:"level"`
	// Effect says in a few words what it does, or is "not reviewed".
	Effect string `json:"effect"`
	// Title is a job's name.
	Title string `json:"title,omitempty"`
	// Within is the plugin, hook or skill folder that holds a code file.
	Within string `json:"within,omitempty"`
}

// RefuseCapabilities returns an error that wraps distro.ErrRefused if the plan
// has a capability that does more than narrow, unless it is a return from a withdrawn
// release. It is the check for an update that nobody watches.
func (p *Plan) RefuseCapabilities() error {
	if !p.hasCapabilities || p.returns {
		return nil
	}
	return problem.Refused("the %s of %s brings new capabilities; nothing was changed", p.action, p.profile.Name).
		Hint("review them by running the command without --no-new-capabilities")
}

// review fills in the capabilities and the instructions.
func (p *Plan) review(ctx context.Context) error {
	found, err := review.Comparison(ctx, p.compare, p.result, p.profile.kind)
	p.setReview(found)
	return err
}

func (p *Plan) setReview(found review.Summary) {
	p.Capabilities, p.Instructions = make([]Capability, len(found.Items)), make([]Instruction, len(found.Instructions))
	for i, item := range found.Items {
		p.Capabilities[i] = Capability(item)
	}
	for i, instruction := range found.Instructions {
		p.Instructions[i] = Instruction(instruction)
	}
	p.hasCapabilities = found.Widens()
}
