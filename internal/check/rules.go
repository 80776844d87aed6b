package check

import (
	"slices"
	"strings"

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

// rules lists every rule but those of the secret scan, as docs/check.md does.
var rules = map[Severity][]string{
	Error: strings.Fields(`
		release-unreadable hidden-text waiver-syntax owned-missing owned-omits-standard name-invalid name-collision
		manifest-unknown-key manifest-duplicate-key manifest-key-case manifest-name manifest-requires-date
		manifest-variable-name manifest-duplicate-variable manifest-required-value config-syntax profile-syntax
		mcp-syntax cron-syntax duplicate-key no-break-space mcp-server mcp-not-merged cron-invalid-job cron-duplicate-id
		config-provider config-plugins config-masked parameter-target parameter-code
		lock-missing lock-unreadable lock-mismatch lock-login
		cron-missing-script skill-frontmatter skill-duplicate soul-blocked soul-encoding`),
	Warning: strings.Fields(`
		lfs-file submodule needed-not-installed release-empty batch-line-endings lock-foreign license-missing license-not-open
		owned-omits never-installed name-case env-template-spare manifest-version manifest-stamp profile-role
		mcp-shadowed env-undeclared env-default cron-missing-skill cron-dropped cron-no-job skill-yaml skill-name
		skill-description soul-truncated soul-empty hermes-link manifest-requires-range manifest-bare-variable
		manifest-encoding manifest-version-number manifest-required-text manifest-not-text hermes-mcp-file
		hermes-job-file hermes-job-enabled hermes-job-shape text-encoding
		manifest-ignored-value manifest-renamed cron-time-zone cron-no-tools soul-blocked-older history-shallow`),
}

// SeverityOf returns the severity of one of Run's findings.
func SeverityOf(f problem.Finding) Severity {
	switch {
	case f.Blocks:
		return Secret
	case slices.Contains(rules[Error], f.Rule):
		return Error
	}
	return Warning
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
