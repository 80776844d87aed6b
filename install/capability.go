package install

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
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
// has a capability that does more than narrow. It is the check for an update that nobody watches.
func (p *Plan) RefuseCapabilities() error {
	if !p.hasCapabilities {
		return nil
	}
	return problem.Refused("the %s of %s brings new capabilities; nothing was changed", p.action, p.profile.Name).
		Hint("review them by running the command without --no-new-capabilities")
}

// reviewCapabilities reviews what the steps write against what is on disk. So it
// reports the result of a merge, not the release as it was shipped.
func (p *Plan) reviewCapabilities(files []review.File, contents blob.Source) error {
	found, err := review.Changes(files, contents, p.profile.kind)
	p.Capabilities = make([]Capability, len(found))
	for i, c := range found {
		p.Capabilities[i] = Capability{
			Kind: c.Kind, Name: c.Name, Change: c.Change, Details: c.Details(), Rule: c.Rule, Path: c.Path,
			Level: c.Level, Effect: c.Effect, Title: c.Title, Within: c.Within,
		}
	}
	p.hasCapabilities = slices.ContainsFunc(found, func(c review.Capability) bool { return c.Level != review.Narrows })
	return err
}

// filesToReview returns the steps, and then the files that stay: the shipped ones,
// and the settings and jobs in force, which may be the user's own.
func (p *Plan) filesToReview() ([]review.File, blob.Source) {
	staying, inForce := make(blob.Tree, len(p.result.Bases)), blob.Memory{}
	maps.Copy(staying, p.result.Bases)
	files := make([]review.File, 0, len(staying))
	for _, s := range p.result.Steps {
		files = append(files, review.File{Path: s.Path, From: s.From, Old: s.Old, New: s.New})
	}
	for _, name := range []string{hermes.ConfigFile, hermes.JobsFile} {
		i := slices.IndexFunc(files, func(f review.File) bool { return f.Path == name })
		if i >= 0 && files[i].Old != files[i].New {
			continue
		}
		// Read through a link, as Hermes does. What cannot be read, Hermes cannot use.
		if data, err := os.ReadFile(filepath.Join(p.profile.Dir, name)); err == nil {
			staying[name] = inForce.Add(data)
			files = slices.DeleteFunc(files, func(f review.File) bool { return f.Path == name })
		}
	}
	for _, f := range files {
		delete(staying, f.Path)
	}
	for _, name := range staying.Paths() {
		files = append(files, review.File{Path: name, Old: staying[name], New: staying[name]})
	}
	return files, blob.Sources{inForce, p.result}
}
