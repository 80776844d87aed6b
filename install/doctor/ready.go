package doctor

import (
	"github.com/hermesdistro/hermes-distro/install/setup"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// checkReady warns of what a distribution's profile still lacks. Its variables,
// and files that cannot be read, have findings of their own.
func (p *profile) checkReady(r *report) {
	if p.Manifest == nil || len(p.faults) > 0 {
		return
	}
	readiness, err := setup.Check(p.home, p.Profile)
	if err != nil {
		return
	}
	for _, need := range readiness.Needs {
		if need.State == setup.Missing && need.Kind != setup.Variable {
			r.add(p.finding(Finding{
				Rule: "not-ready", Severity: Warning, Message: "it is not ready: " + need.Message,
				Hint: "finish setting it up", Remedy: []string{shell.Line("hermes-distro", "setup", p.Name)},
			}))
		}
	}
}
