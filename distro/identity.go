package distro

import (
	"cmp"
	"context"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// verifyName refuses a signed release that is of another distribution than the
// installed one, or than its registry's entry. A tag does not say which repository
// it was made for, so only the name tells apart two that one key signs.
func (r *resolver) verifyName(ctx context.Context, next Origin) error {
	old, trust := r.installed, r.opts.Trust
	if next.Signer == "" || next.Commit == old.Commit || r.opts.fromLock && !r.updating() {
		return nil
	}
	if r.listing == nil && (!r.updating() || old.Trusted == "" && trust.AllowedSigners == "") {
		return nil // no key was expected, so none is misused
	}
	name, err := r.nameOf(ctx, next)
	if err != nil || name == "" || strings.EqualFold(name, next.Entry) {
		return err
	}
	before, err := r.nameOf(ctx, old)
	expected := cmp.Or(before, next.Entry)
	if err != nil || expected == "" || strings.EqualFold(name, expected) {
		return err
	}
	refusal := problem.Refused("%s, but as a release of %s, not of %s", describe(next), name, expected)
	if !trust.AcceptSigner {
		return refusal.Hint(acceptHint)
	}
	r.warn("signer-accepted", "accepted: %v", refusal)
	return nil
}

// nameOf returns the name in a release's manifest, or "" if there is none to be
// had. That of a library is not recorded, so it is read from the commit.
func (r *resolver) nameOf(ctx context.Context, o Origin) (string, error) {
	if o.Name != "" || o.Commit == "" {
		return o.Name, nil
	}
	if tag := r.refs.Tag(o.Tag); tag.Commit.String() == o.Commit {
		if err := r.fetch(ctx, tag); err != nil {
			return "", err
		}
	}
	id, _ := blob.ParseID(o.Commit) // the zero id is in no repository
	commit, err := r.repo.Commit(id)
	if err != nil {
		return "", payload.ReadFailure(unlessAbsent(err))
	}
	m, err := payload.ReadManifest(r.repo, commit.Tree, o.Path)
	if err != nil {
		return "", payload.ReadFailure(err)
	}
	return m.Name, nil
}
