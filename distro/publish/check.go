package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/check"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/source"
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
	// Commit is the one that brought a secret that [CheckHistory] found, and Pushed
	// says that a remote has it. A finding in no file, such as a message, has Path ".".
	Commit string `json:"commit,omitempty"`
	Pushed bool   `json:"pushed,omitempty"`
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

// Check reads the distribution in dir as install would, and judges it strictly.
// It looks at what would be committed now: files that git ignores do not count.
// It writes nothing outside a temporary folder, and needs no network.
func Check(ctx context.Context, home *distro.Home, dir string) (*Report, error) {
	s, err := source.Open(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	c, err := checkDir(ctx, s, check.Scanned{})
	if err != nil {
		return nil, err
	}
	return c.report(), nil
}

// checked is a source directory with its findings.
type checked struct {
	*source.Dir
	*check.Result
}

func checkDir(ctx context.Context, dir *source.Dir, seen check.Scanned) (*checked, error) {
	opts, err := dir.ScanOptions()
	if err != nil {
		return nil, err
	}
	address, err := dir.Address(ctx)
	if err != nil {
		return nil, err
	}
	result, err := check.Run(ctx, dir.Tree, address, opts, seen)
	return &checked{dir, result}, err
}

func (c *checked) report() *Report {
	r := &Report{Path: c.Folder, Findings: convert(c.Found, func(f problem.Finding) Finding {
		return Finding{
			Rule: f.Rule, Severity: Severity(check.SeverityOf(f)), Path: f.Path, Line: f.Line, Message: f.Message, Hint: f.Hint, Fingerprint: f.Fingerprint,
		}
	})}
	if c.Payload != nil {
		r.Name, r.Version = c.Scanner.Redact(c.Manifest.Name), c.Scanner.Redact(c.Manifest.Version)
	}
	return r
}

// checkForRelease is checkDir that fails for a secret or an error, and lists them.
func checkForRelease(ctx context.Context, dir *source.Dir, seen check.Scanned) (*checked, error) {
	c, err := checkDir(ctx, dir, seen)
	if err != nil {
		return nil, err
	}
	return c, c.refusal()
}

// refusal lists the secrets or the errors, and is nil if there are none.
func (c *checked) refusal() error {
	report := c.report()
	if report.Err() == nil {
		return nil
	}
	refusal := problem.New("%w", report.Err()).Hint("for the remedies, run: %s", shell.Line("hermes-distro", "check", c.Path))
	for _, f := range report.Findings {
		if f.Severity == Error {
			refusal = refusal.Detail(f.String())
		}
	}
	return cmp.Or[error](secrets.Refusal(c.Found), refusal)
}
