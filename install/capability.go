package install

import (
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// The values of [Capability.Kind]. Later versions may add more.
const (
	CapabilityMCPServer = review.MCPServer
	CapabilityCronJob   = review.CronJob
	CapabilityConfig    = review.Config
	CapabilityPlugin    = review.Plugin
	CapabilityHook      = review.Hook
	CapabilityScript    = review.Script
	CapabilityVariable  = review.Variable
)

// The values of [Capability.Change].
const (
	CapabilityNew     = review.New
	CapabilityChanged = review.Changed
	CapabilityRemoved = review.Removed
)

// Capability is something in a plan that lets Hermes run code, or send data
// somewhere, that it could not before. Secrets in it are masked.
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
}

// RefuseCapabilities returns an error that wraps distro.ErrRefused if the plan
// has any capability. It is the check for an update that nobody watches.
func (p *Plan) RefuseCapabilities() error {
	if !p.hasCapabilities {
		return nil
	}
	return problem.Refused("the %s of %s brings new capabilities; nothing was changed", p.action, p.profile.Name).
		Hint("review them by running the command without --no-new-capabilities")
}

// capabilitiesOf reviews what the steps write against what is on disk. So it
// reports the result of a merge, not the release as it was shipped.
func capabilitiesOf(res *reconcile.Result, in target.Kind) ([]Capability, error) {
	files := make([]review.File, len(res.Steps))
	for i, s := range res.Steps {
		files[i] = review.File{Path: s.Path, From: s.From, Old: s.Old, New: s.New}
	}
	found, err := review.Changes(files, res, in)
	capabilities := make([]Capability, len(found))
	for i, c := range found {
		capabilities[i] = Capability{Kind: c.Kind, Name: c.Name, Change: c.Change, Details: c.Details(), Rule: c.Rule, Path: c.Path}
	}
	return capabilities, err
}
