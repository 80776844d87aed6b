package publish

import (
	"context"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
)

// versionTag is a local or remote tag of the distribution.
type versionTag struct {
	gitstore.Ref
	version *semver.Version
	// loose says that the tag has another spelling, such as v1.1, or is shared with
	// other folders. Recipients take it where its manifest states that version.
	loose bool
	// unread says that its commit is not here, so that it may be no version at all.
	unread bool
}

func hasVersion(v *semver.Version) func(versionTag) bool {
	return func(t versionTag) bool { return t.version.Equal(v) }
}

// versionTags lists the highest version first, and the remote's tag before a local one.
func (r *releaser) versionTags(ctx context.Context, objects blob.Objects) ([]versionTag, error) {
	local, err := r.repo.Tags(ctx)
	if err != nil {
		return nil, err
	}
	var tags, others []versionTag
	for _, ref := range slices.Concat(r.remote.Tags, local) {
		if version := distro.VersionOf(ref, r.Path, r.Name); version != nil {
			tags = append(tags, versionTag{Ref: ref, version: version})
		} else if s := spelling.Read(ref.Name, r.Name); s.Version != nil && (r.Path == "" || s.MayBeOf(r.Path, r.Name)) {
			others = append(others, versionTag{Ref: ref, version: s.Version, loose: true})
		}
	}
	// A floating v1 is no release beside a standard tag of its version or commit.
	others = slices.DeleteFunc(others, func(o versionTag) bool {
		return slices.ContainsFunc(tags, func(t versionTag) bool { return t.Commit == o.Commit || t.version.Equal(o.version) })
	})
	others, err = r.statedByManifest(ctx, objects, others)
	tags = append(tags, others...)
	slices.SortStableFunc(tags, func(a, b versionTag) int { return b.version.Compare(a.version) })
	return tags, err
}

// statedByManifest keeps the tags whose manifest has their version, or is not here.
func (r *releaser) statedByManifest(ctx context.Context, objects blob.Objects, tags []versionTag) (kept []versionTag, err error) {
	revs := make([]string, len(tags))
	for i, t := range tags {
		revs[i] = t.Commit.String() + "^{tree}"
	}
	trees, err := r.repo.ResolveAll(ctx, revs)
	if err != nil {
		return nil, err
	}
	for i, t := range tags {
		t.unread = trees[i].IsZero()
		if t.unread {
			kept = append(kept, t)
			continue
		}
		m, err := payload.ReadManifest(objects, trees[i], r.Path)
		if payload.ReadFailure(err) != nil {
			return nil, err
		}
		if err == nil && (m.Version == "" || spelling.Same(t.version, m.Version)) {
			kept = append(kept, t)
		}
	}
	return kept, nil
}
