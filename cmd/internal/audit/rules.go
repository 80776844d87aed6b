package audit

import (
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/policy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/sarif"
)

type rule struct{ id, severity, finds, remedy string }

// The rules besides the policy's. A test keeps the table of docs/audit.md to them.
var (
	policyUnreadable = rule{"policy-unreadable", Breach, "a policy file that cannot be read", "correct the file, or its permissions"}
	releaseRevoked   = rule{"release-revoked", Breach, "a release that a registry has revoked, now or when it was last asked",
		"leave it with `hermes-distro update`, or sync to a lock that names another"}
	memoryUnreadable = rule{"revocations-unreadable", Breach, "a list of remembered revocations that cannot be read", "restore the file"}
	unreadable       = rule{"profile-unreadable", Error, "a file or record that cannot be read or parsed, or a change that was interrupted",
		"run `hermes-distro doctor`, and mend what it finds"}
	registryUnasked = rule{"registry-unasked", Error, "a registry that could not be asked about a release",
		"restore access to it, or audit with `--offline`"}
	releaseYanked   = rule{"release-yanked", Warning, "a release that its registry has yanked", "move to another release"}
	releaseUnlisted = rule{"release-unlisted", Warning, "a release that its registry no longer lists at that commit", "ask the registry's keeper why"}
	releaseUnproven = rule{"release-unrecorded", Warning, "a distribution without a receipt, as Hermes installs it, so that its commit, signer and edits are not known",
		"take it over with `hermes-distro update`"}
	releasePartial = rule{"release-partial", Warning, "a release of which some changes have not arrived",
		"see which with `hermes-distro update --dry-run`"}

	rules = []rule{policyUnreadable, releaseRevoked, memoryUnreadable, unreadable, registryUnasked, releaseYanked, releaseUnlisted, releaseUnproven, releasePartial}
)

// describe returns the words for one of rules, or of the policy's.
func describe(id string) sarif.Rule {
	for _, r := range policy.Rules {
		if r.ID == id {
			return sarif.Rule(r)
		}
	}
	for _, r := range rules {
		if r.id == id {
			return sarif.Rule{ID: id, Summary: r.finds, Help: r.remedy}
		}
	}
	return sarif.Rule{ID: id, Summary: id, Help: "see the finding's message"}
}

func (r rule) finding(path, message string) Finding {
	return Finding{Rule: r.id, Severity: r.severity, Path: path, Message: message, Hint: strings.ReplaceAll(r.remedy, "`", "")}
}

// failure is a finding that gives an error with its details.
func (r rule) failure(path string, err error) Finding {
	details, _ := problem.Advice(err)
	return r.finding(path, strings.Join(append([]string{err.Error()}, details...), "; "))
}

func breachOf(b policy.Breach) Finding {
	help := strings.TrimSuffix(describe(b.Rule).Help, ".") // a hint is a phrase
	return Finding{
		Rule: b.Rule, Severity: Breach, Path: b.Path, Item: b.Item, Message: b.Message,
		Hint: strings.ToLower(help[:1]) + help[1:], Policy: problem.Where(b.File, b.Line),
	}
}
