package publish

import (
	"path"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/internal/check"
	"github.com/hermesdistro/hermes-distro/internal/sarif"
)

// SARIF returns the report as a SARIF 2.1.0 log for code scanning services. Its
// paths start at the top of the repository.
func (r *Report) SARIF() []byte {
	return sarif.Log(convert(r.Findings, func(f Finding) sarif.Result {
		if filepath.IsAbs(f.Path) { // a credential store that could not be read is not in the repository
			f.Path, f.Line = ".", 0
		}
		return sarif.Result{
			Rule: check.Describe(f.Rule), Warning: f.Severity == Warning, Message: f.Message, Hint: f.Hint,
			Path: path.Join(r.Path, f.Path), Line: f.Line, Waiver: f.Fingerprint,
		}
	}))
}
