package check

import (
	"cmp"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Severity says what a finding prevents.
type Severity string

// The severities.
const (
	Warning Severity = "warning" // nothing
	Error   Severity = "error"   // publishing: a recipient would not get what the author meant
	Secret  Severity = "secret"  // any push
)

// SeverityOf returns the severity of one of Run's findings.
func SeverityOf(f problem.Finding) Severity {
	if f.Blocks {
		return Secret
	}
	return cmp.Or(rules[f.Rule].severity, Warning)
}

// applyRules applies every rule but those of the secret scan.
func (c *checker) applyRules() {
	for _, f := range c.Findings {
		switch {
		case f.Rule == cron.DroppedField: // checkJobs knows the job's line
		case f.Rule == "release-empty" && c.IsLibrary():
		default:
			c.Found = append(c.Found, f)
		}
	}
	c.checkManifest()
	c.checkLock()
	c.checkLicenses()
	c.checkFiles()
	c.checkConfig()
	c.checkJobs(c.checkSkills())
	if data := c.text(c.Payload, hermes.SoulFile); data != nil {
		c.Found = append(c.Found, soul.Scan(data, hermes.SoulLimit(c.Config()))...)
	}
}
