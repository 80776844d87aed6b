package publish

import (
	"cmp"
	"path"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/source"
)

func (r *releaser) chooseVersion(c *checked, tags []versionTag, bump string) (*semver.Version, error) {
	version := source.StrictVersion(c.Manifest.Version)
	onHead := func(t versionTag) bool {
		return version != nil && !t.loose && t.version.Equal(version) && t.Commit == r.head
	}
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
		if !t.version.Equal(version) || !r.commit && t.Commit == r.head {
			continue
		}
		if t.unread {
			return nil, problem.New("tag %s on %s may be version %s already, and its commit is not here", t.Name, r.to.Remote, version).
				Hint("fetch it, and run the command again: %s", r.repo.Typed("fetch", "--", r.to.Remote, "tag", t.Name))
		}
		highest := tags[slices.IndexFunc(tags, func(t versionTag) bool { return !t.unread })]
		return nil, problem.Refused("version %s is already tagged on another commit, as %s on %.7s", version, t.Name, t.Commit).
			Hint("a version never changes: pass --bump, or set a version above %s in %s", highest.version, hermes.ManifestFile)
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
