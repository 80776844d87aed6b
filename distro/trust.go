package distro

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/signing"
)

// Trust says whose signature a release needs. With the zero Trust, it needs that
// of a signer whom its registry lists or its profile remembers, if there is one;
// the first signer seen is remembered.
type Trust struct {
	// AllowedSigners is a file in the format of git's allowed signers. The
	// release has to be signed by one of its keys, which need not be remembered.
	AllowedSigners string
	// RequireSigned refuses a release without a verified signature.
	RequireSigned bool
	// AcceptSigner takes the release as it is signed, or not signed, under whatever
	// name, and remembers that. It does not lift AllowedSigners or RequireSigned.
	AcceptSigner bool
}

// KeepingTrust returns o as it is to be recorded in place of current by a change
// that Resolve has no part in, such as a rollback. It is not API.
func (o Origin) KeepingTrust(current Origin) Origin {
	o.Trusted = current.Trusted
	return o
}

const acceptHint = "ask the author why; to take the release all the same, give --accept-signer to install, update, sync, lock or deps update"

// verify applies the rules of trust to next and records the outcome in it. What
// the profile remembers holds whatever the source, or it could be shed by
// spelling the source differently.
func (r *resolver) verify(ctx context.Context, next *Origin) error {
	var old Origin
	if r.opts.Installed != nil {
		old = *r.opts.Installed
	}
	trust, listed := r.opts.Trust, r.listedSigners()
	demanded := trust.RequireSigned || trust.AllowedSigners != ""
	// Accepting reads the tag anew, since an author may sign a commit again.
	unchanged := next.Commit == old.Commit && next.Path == old.Path && next.Version == old.Version && !trust.AcceptSigner && !old.unvetted()
	// A release that Hermes installed, or a branch's tip, was recorded with its tag unread.
	unread := old.Signer == "" && (demanded || old.Trusted != "" || listed != "" || old.Follows != next.Follows)

	var sig signature
	switch {
	case unchanged && !unread && trust.AllowedSigners == "": // a file judges the tag's date and certificate too
		sig = signature{kind: old.Signature, signer: old.Signer}
	case next.Follows == FollowsBranch && !demanded && old.Trusted == "":
		// A tip that happens to be tagged is no promise that the next will be.
	default:
		var err error
		if sig, err = r.signatureOf(ctx, *next); err != nil {
			return err
		}
	}
	next.Signature, next.Signer = sig.kind, sig.signer
	if demanded {
		if err := r.meetDemand(*next, sig); err != nil {
			return err
		}
	}

	relisted := listed != "" && old.Trusted != "" && listed != old.Trusted
	next.Trusted = cmp.Or(old.Trusted, listed, sig.signer)
	if unchanged && !relisted {
		return nil
	}
	var refusal *problem.Error
	switch {
	case sig.invalid != nil:
		refusal = problem.Refused("%w", sig.invalid)
	case relisted:
		refusal = problem.Refused("registry %s has changed who may sign %s", next.Registry, next.Entry).
			Detail("before: "+old.Trusted, "now:    "+listed)
	case next.Trusted == "" || slices.Contains(strings.Fields(next.Trusted), sig.signer):
		return nil
	case trust.AllowedSigners != "" && listed == "" && !trust.AcceptSigner:
		return nil
	default:
		refusal = problem.Refused("%s", describe(*next)).Detail("it has to be signed by " + strings.ReplaceAll(next.Trusted, " ", " or "))
	}
	unlisted := listed != "" && sig.signer != "" && !slices.Contains(strings.Fields(listed), sig.signer)
	if unlisted {
		refusal = refusal.Hint("the registry does not list the key that signed it; ask the author for a release with a listed one")
	}
	switch {
	case trust.AcceptSigner:
		if relisted || !unlisted {
			r.warn("signer-accepted", "accepted: %v", refusal)
		}
		if unlisted {
			r.warn("signer-unlisted", "accepted: %s, which the registry does not list", describe(*next))
		}
		next.Trusted = cmp.Or(listed, sig.signer)
	case unchanged:
		r.warn("signer-changed", "%v; its next release will need --accept-signer", refusal)
	default:
		return refusal.Hint(acceptHint)
	}
	return nil
}

// unvetted reports whether o is one of [Home.Revisions] in a profile that knows a
// signer. That Hermes installed it is a guess, so it must not pass as installed
// already. Only a rollback leaves such a release otherwise, and pins it.
func (o Origin) unvetted() bool {
	return o.Trusted != "" && o.Signer == "" && (o.Branch != "" || o.Snapshot) && o.Ref != o.Commit
}

// meetDemand applies what the user asked of this one run.
func (r *resolver) meetDemand(next Origin, sig signature) error {
	var allowed signing.Allowed
	var flaw error
	file := r.opts.Trust.AllowedSigners
	if file != "" {
		data, err := os.ReadFile(r.home.absolute(file))
		if err != nil {
			return fmt.Errorf("cannot read the allowed signers: %w", err)
		}
		allowed, flaw = signing.ParseAllowed(file, data)
		if flaw != nil && !allowed.Permits(sig.key, sig.at) {
			return flaw
		}
	}
	switch {
	case sig.invalid != nil:
		return problem.Refused("%w", sig.invalid).Hint("ask the author why")
	case sig.signer == "":
		return problem.Refused("%s, and a verified signature is required", describe(next)).
			FlagHint("choose a signed version with --ref, or ask the author to publish with --sign and an SSH key")
	case file != "" && !allowed.Permits(sig.key, sig.at):
		return problem.Refused("%s, which %s does not allow", describe(next), file).Detail(allowed.Objections(sig.key, sig.at)...).
			Hint("if that is the author's key, add it to the file or correct its names, options or dates there")
	case flaw != nil:
		r.warn("signers-line", "passed over %v", flaw)
	}
	return nil
}

// describe says how a release is signed.
func describe(o Origin) string {
	unnamed := o.place()
	if o.Version != "" {
		unnamed = "version " + o.Version
	}
	what := fmt.Sprintf("%s of %s", cmp.Or(o.Tag, o.Branch, unnamed), o.Source)
	switch {
	case o.Signer != "":
		return what + " is signed by " + o.Signer
	case o.Signature != "":
		return fmt.Sprintf("%s has an %s signature, which cannot be verified", what, o.Signature)
	}
	return what + " is not signed"
}
