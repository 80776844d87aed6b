package publish

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/source"
)

// versionTag is a local or remote tag of the distribution.
type versionTag struct {
	gitstore.Ref
	version *semver.Version
}

// versionTags lists the highest version first, and the remote's tag before a local one.
func (r *releaser) versionTags(ctx context.Context) (tags []versionTag, err error) {
	local, err := r.repo.Tags(ctx)
	for _, ref := range slices.Concat(r.remote.Tags, local) {
		if version := distro.VersionOf(ref, r.Path, r.Name); version != nil {
			tags = append(tags, versionTag{ref, version})
		}
	}
	slices.SortStableFunc(tags, func(a, b versionTag) int { return b.version.Compare(a.version) })
	return tags, err
}

func (r *releaser) chooseVersion(c *checked, tags []versionTag, bump string) (*semver.Version, error) {
	version := source.StrictVersion(c.Manifest.Version)
	onHead := func(t versionTag) bool { return version != nil && t.version.Equal(version) && t.Commit == r.head }
	if i := slices.IndexFunc(tags, onHead); i >= 0 && !r.commit {
		r.tag = tags[i].Ref
	} else if bump != "" {
		if e, ok := c.Entries[hermes.ManifestFile]; !ok || e.Kind == blob.Link {
			return nil, problem.New("the version can be set only in a plain file named %s", hermes.ManifestFile).Hint("set it yourself, and leave out --bump")
		}
		version, r.bump, r.commit = bumped(c.Manifest.Version, bump), true, true
	}
	if version == nil {
		return nil, problem.At(hermes.ManifestFile, 0, "%q is not a semantic version", c.Manifest.Version).Hint(`write three numbers, such as "1.2.0"`)
	}
	r.Version, r.Tag = version.String(), cmp.Or(r.tag.Name, path.Join(r.Path, "v"+version.String()))
	if !r.commit {
		r.Commit = r.head.String()
	}
	for _, t := range tags {
		if t.version.Equal(version) && (r.commit || t.Commit != r.head) {
			return nil, problem.Refused("version %s is already tagged on another commit, as %s on %.7s", version, t.Name, t.Commit).
				Hint("a version never changes: pass --bump, or set a version above %s in %s", tags[0].version, hermes.ManifestFile)
		}
	}
	return version, nil
}

// bumpSize is how large a step between two versions is, or must be.
type bumpSize int

const (
	patch bumpSize = iota
	minor
	major
)

// bumps names the sizes.
var bumps = []string{"patch", "minor", "major"}

// bumped returns nil if text is no version, even a short one such as 1.2.
func bumped(text, bump string) *semver.Version {
	v, err := semver.NewVersion(text)
	if err != nil {
		return nil
	}
	// A pre-release leads up to its version: a minor step from 1.2.0-rc.1 is 1.2.0.
	pre := v.Prerelease() != ""
	switch {
	case bump == bumps[major] && (!pre || v.Minor() > 0 || v.Patch() > 0):
		return semver.New(v.Major()+1, 0, 0, "", "")
	case bump == bumps[minor] && (!pre || v.Patch() > 0):
		return semver.New(v.Major(), v.Minor()+1, 0, "", "")
	case !pre:
		return semver.New(v.Major(), v.Minor(), v.Patch()+1, "", "")
	}
	return semver.New(v.Major(), v.Minor(), v.Patch(), "", "")
}

func step(from, to *semver.Version) bumpSize {
	switch {
	case to.Major() > from.Major():
		return major
	case to.Minor() > from.Minor():
		return minor
	}
	return patch
}
