package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
)

// registerTrust adds the flags of every command that checks a release's signature.
func registerTrust(cmd *cobra.Command, trust *distro.Trust) {
	cmd.Flags().StringVar(&trust.AllowedSigners, "allowed-signers", "", "require a signature by a key in this `file`, in git's format")
	cmd.Flags().BoolVar(&trust.RequireSigned, "require-signed", false, "refuse a release without a verified SSH signature")
	cmd.Flags().BoolVar(&trust.AcceptSigner, "accept-signer", false, "go on although the release is not signed as before, and remember that")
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
