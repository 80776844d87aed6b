package publish

import (
	"fmt"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Severity says what a finding prevents.
type Severity string

// The severities.
const (
	Warning Severity = "warning" // nothing
	Error   Severity = "error"   // publishing
	Secret  Severity = "secret"  // publishing, and it must not be pushed by other means either
)

// Finding is one fault in a distribution.
type Finding struct {
	// Rule is a stable id, such as "manifest-unknown-key".
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Path is relative to the distribution, in slash form. Line is 0 for a whole file.
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Fingerprint waives a false alarm of the secret scan, where that is allowed.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// String gives the finding on one line, without its hint.
func (f Finding) String() string {
	return fmt.Sprintf("%s: %s [%s]", problem.Where(f.Path, f.Line), f.Message, f.Rule)
}

// Report is the result of [Check].
type Report struct {
	// Name and Version are the manifest's; empty if the release cannot be read.
	Name    string `json:"name"`
	Version string `json:"version"`
	// Path is the distribution's folder in its repository; empty for the top.
	Path string `json:"path"`
	// Findings come by path and line.
	Findings []Finding `json:"findings"`
}

// Err returns nil if the report has at most warnings. For a secret the error
// matches [distro.ErrRefused].
func (r *Report) Err() error {
	if err := r.failure(); err != nil {
		return err
	}
	return nil
}

func (r *Report) failure() *problem.Error {
	has := func(s Severity) bool {
		return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == s })
	}
	switch {
	case has(Secret):
		return problem.Refused("the secret scan found something that must not be shared")
	case has(Error):
		return problem.New("the distribution has errors")
	}
	return nil
}
