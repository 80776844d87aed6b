package publish

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// versionTag is a local or remote tag of the distribution.
type versionTag struct {
	gitstore.Ref
	version *semver.Version
}

// versionTags lists the highest version first, and the remote's tag before a local one.
func (j *job) versionTags(ctx context.Context) (tags []versionTag, err error) {
	local, err := j.repo.Tags(ctx)
	for _, ref := range slices.Concat(j.remote.Tags, local) {
		if version := distro.VersionOf(ref, j.Path, j.Name); version != nil {
			tags = append(tags, versionTag{ref, version})
		}
	}
	slices.SortStableFunc(tags, func(a, b versionTag) int { return b.version.Compare(a.version) })
	return tags, err
}

// strictVersion returns nil for text that a tag cannot carry as a version.
func strictVersion(text string) *semver.Version {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	if err != nil {
		return nil
	}
	return version
}

func (j *job) chooseVersion(c *checker, tags []versionTag, bump string) (*semver.Version, error) {
	version := strictVersion(c.Manifest.Version)
	onHead := func(t versionTag) bool { return version != nil && t.version.Equal(version) && t.Commit == j.head }
	if i := slices.IndexFunc(tags, onHead); i >= 0 && !j.commit {
		j.tag = tags[i].Ref
	} else if bump != "" {
		if e, ok := c.tree[hermes.ManifestFile]; !ok || e.Kind == blob.Link {
			return nil, problem.New("the version can be set only in a plain file named %s", hermes.ManifestFile).Hint("set it yourself, and leave out --bump")
		}
		version, j.bump, j.commit = bumped(c.Manifest.Version, bump), true, true
	}
	if version == nil {
		return nil, problem.At(hermes.ManifestFile, 0, "%q is not a semantic version", c.Manifest.Version).Hint(`write three numbers, such as "1.2.0"`)
	}
	j.Version, j.Tag = version.String(), cmp.Or(j.tag.Name, path.Join(j.Path, "v"+version.String()))
	if !j.commit {
		j.Commit = j.head.String()
	}
	for _, t := range tags {
		if t.version.Equal(version) && (j.commit || t.Commit != j.head) {
			return nil, problem.Refused("version %s is already tagged on another commit, as %s on %.7s", version, t.Name, t.Commit).
				Hint("a version never changes: pass --bump, or set a version above %s in %s", tags[0].version, hermes.ManifestFile)
		}
	}
	return version, nil
}

// size is how large a step between two versions is, or must be.
type size int

const (
	patch size = iota
	minor
	major
)

// bumps names each size.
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

func step(from, to *semver.Version) size {
	switch {
	case to.Major() > from.Major():
		return major
	case to.Minor() > from.Minor():
		return minor
	}
	return patch
}

// tagOf returns the local tag of a version of the distribution called name, if any.
func (s *source) tagOf(ctx context.Context, name, version string) (gitstore.Ref, error) {
	want := strictVersion(version)
	if want == nil {
		return gitstore.Ref{}, nil
	}
	tags, err := s.repo.Tags(ctx)
	for _, tag := range tags {
		if v := distro.VersionOf(tag, s.folder, name); v != nil && v.Equal(want) {
			return tag, nil
		}
	}
	return gitstore.Ref{}, err
}
