package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
)

func versionStep(plan *install.Plan) string { return stepOf(plan.Action, plan.From, plan.To) }

// stepOf is step for a change. An install and an uninstall say by their names
// which side has no release; a rollback does not.
func stepOf(action install.Action, from, to *distro.Origin) string {
	switch {
	case action != install.ActionRollback || (from == nil) == (to == nil):
		return step(from, to)
	case from == nil:
		return "(no release) → " + versionOf(to)
	}
	return versionOf(from) + " → (no release)"
}

// step gives "1.0.0 → 1.1.0", with commits where the versions are the same.
func step(from, to *distro.Origin) string {
	switch {
	case from == nil && to == nil:
		return ""
	case from == nil || to == nil || from.Commit == to.Commit:
		return versionOf(cmp.Or(to, from))
	case versionOf(from) == versionOf(to):
		return fmt.Sprintf("%s (%s → %s)", to.Version, short(from.Commit), short(to.Commit))
	}
	return versionOf(from) + " → " + versionOf(to)
}

// versionOf gives the commit for a library that has no version.
func versionOf(o *distro.Origin) string { return cmp.Or(o.Version, short(o.Commit)) }

func short(commit string) string { return commit[:min(len(commit), 7)] }

func sourceOf(o distro.Origin) string {
	return distro.Source{Location: o.Source, Dir: o.Path}.String()
}

// placeOf says where in its source a release lies.
func placeOf(o distro.Origin) string {
	switch {
	case o.Snapshot:
		return "its files as they stand"
	case o.Tag != "":
		return "tag " + o.Tag + ", commit " + short(o.Commit)
	case o.Branch != "":
		return "branch " + o.Branch + ", commit " + short(o.Commit)
	}
	return "commit " + short(o.Commit)
}

// follows says what an update of a profile does.
func follows(o distro.Origin) string {
	switch o.Follows {
	case distro.FollowsTags:
		return "latest tag"
	case distro.FollowsRange:
		return o.Ref
	case distro.FollowsBranch:
		return "branch " + o.Branch
	}
	return string(o.Follows)
}

// listedAs names a release's entry and registry; it is "" if it has none.
func listedAs(o distro.Origin) string {
	if o.Entry == "" {
		return ""
	}
	return o.Registry + "/" + o.Entry + " in " + o.RegistryURL
}

// signatureOf says what a release's signature proves; it is "" if it has none.
func signatureOf(o distro.Origin) string {
	switch {
	case o.Signer != "":
		return "verified, by SSH key " + o.Signer
	case o.Signature != "":
		return o.Signature + ", which is NOT verified: only SSH signatures are"
	}
	return ""
}

// trustedSigners says who has to sign the next release.
func trustedSigners(o distro.Origin) string { return strings.ReplaceAll(o.Trusted, " ", " or ") }

// printTrust adds a release's registry and signature to a plan.
func printTrust(p *printer, from *distro.Origin, to distro.Origin) {
	if listed := listedAs(to); listed != "" {
		p.line("  %s %s", dim("listed as"), listed)
	}
	if from != nil && from.Entry != "" && (from.RegistryURL != to.RegistryURL || from.Entry != to.Entry) {
		p.line("  %s %s", yellow("no longer follows"), listedAs(*from))
	}
	if signature := signatureOf(to); signature != "" {
		p.line("  %s %s", dim("signature"), signature)
	}
	switch {
	case from == nil || from.Trusted == to.Trusted:
	case to.Trusted == "":
		p.line("  %s", yellow("later releases need no signature"))
	default:
		p.line("  %s %s", yellow("later releases have to be signed by"), trustedSigners(to))
	}
}
