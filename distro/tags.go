package distro

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
)

// candidate is a tag that names a version of the distribution.
type candidate struct {
	gitstore.Ref
	version *semver.Version
	// shared says that the tag may be a version of something else, and so counts
	// only where the manifest states it: a plain vX for a sub-folder, or a loose tag.
	shared bool
	loose  bool // it has another spelling than the standard ones
}

func (c candidate) stable() bool { return c.version.Prerelease() == "" }

var versionTag = lazy.Regexp(`^(|.+?[/-])[vV]?(\d+\.\d+\.\d+(?:[-+].*)?)$`)

// parseTag splits a tag such as bots/helper/v1.2.0 into its prefix and a strict
// semantic version, which is nil for any other tag. Strictness keeps v1 and
// 2026.6 from outranking real versions.
func parseTag(tag string) (prefix string, version *semver.Version) {
	match := versionTag().FindStringSubmatch(tag)
	if match == nil {
		return "", nil
	}
	version, err := semver.StrictNewVersion(match[2])
	if err != nil {
		return "", nil
	}
	return match[1], version
}

// isOwnPrefix reports whether a tag that starts so is one of the distribution
// in the sub-folder dir. Its folder's name stands in for its own.
func isOwnPrefix(prefix, dir, name string) bool {
	stem, dashed := strings.CutSuffix(prefix, "-")
	stem = strings.TrimSuffix(stem, "-")
	named := dashed && stem != "" && (strings.EqualFold(stem, name) || strings.EqualFold(stem, path.Base(dir)))
	return dir != "" && (named || prefix == dir+"/")
}

// candidate returns tag as a version of the distribution, if it is one.
func (r *resolver) candidate(tag gitstore.Ref) (candidate, bool) {
	prefix, version := parseTag(tag.Name)
	if r.listing != nil { // a tag of another prefix may be from before the folder moved
		return candidate{Ref: tag, version: version, shared: r.dir != "" && !isOwnPrefix(prefix, r.dir, r.name)}, version != nil
	}
	if version != nil && (prefix == "" || isOwnPrefix(prefix, r.dir, r.name)) {
		return candidate{Ref: tag, version: version, shared: prefix == "" && r.dir != ""}, true
	}
	s := spelling.Read(tag.Name, r.name)
	if s.Version == nil || r.opts.Library || r.dir != "" && !s.MayBeOf(r.dir, r.name) {
		return candidate{}, false
	}
	return candidate{Ref: tag, version: s.Version, shared: true, loose: true}, true
}

// candidates lists the versions on offer, highest first, and reads no commit.
// Of two tags for one version, the installed one comes first, then the folder's
// own, then the one with a "v", then other spellings.
func (r *resolver) candidates() []candidate {
	var found []candidate
	released := map[blob.ID]bool{}
	for _, tag := range r.refs.Tags {
		if c, ok := r.candidate(tag); ok {
			found = append(found, c)
			released[c.Commit] = released[c.Commit] || !c.shared
		}
	}
	// A second name for a release, such as a floating v1, is no release itself.
	found = filter(found, func(c candidate) bool { return !c.loose || !released[c.Commit] || c.Name == r.installed.Tag })
	rank := func(c candidate) int {
		switch {
		case c.Name == r.installed.Tag:
			return 0
		case c.loose && !spelling.Read(c.Name, r.name).MayBeOf(r.dir, r.name):
			return 4
		case c.loose:
			return 3
		case c.shared:
			return 2
		}
		return 1
	}
	slices.SortFunc(found, func(a, b candidate) int {
		return cmp.Or(b.version.Compare(a.version), cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Name, a.Name))
	})
	return found
}

func filter(candidates []candidate, keep func(candidate) bool) []candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !keep(c) })
}

// alike returns a test of whether a tag is a version of o's distribution. It goes
// by names alone, so a shared tag counts only if o came from one like it.
func (r *resolver) alike(o Origin) func(candidate) bool {
	own, _ := r.candidate(gitstore.Ref{Name: o.Tag})
	sharing := own.shared && spelling.Same(own.version, o.Version)
	return func(c candidate) bool {
		return !c.shared || sharing && (!c.loose || own.loose && spelling.Read(c.Name, r.name).Prefix == spelling.Read(o.Tag, r.name).Prefix)
	}
}

// newer returns the highest stable version above o's that wanted accepts.
func (r *resolver) newer(o Origin, wanted func(*semver.Version) bool) string {
	alike := r.alike(o)
	for _, c := range r.candidates() {
		if c.stable() && r.good(c) && alike(c) && wanted(c.version) && spelling.IsLower(o.Version, c.version.String()) {
			return c.version.String()
		}
	}
	return ""
}

func anyVersion(*semver.Version) bool { return true }

// TagVersionOf returns the version that a tag names, or "". It is not API.
func TagVersionOf(tag string) string {
	if _, version := parseTag(tag); version != nil {
		return version.String()
	}
	return ""
}

// VersionOf returns the version that a tag gives to the distribution of this
// name in the folder dir, and to nothing else in the repository; or else nil.
// It is not API.
func VersionOf(tag gitstore.Ref, dir, name string) *semver.Version {
	prefix, version := parseTag(tag.Name)
	if version != nil && (prefix == "" && dir == "" || isOwnPrefix(prefix, dir, name)) {
		return version
	}
	// Dates and floating tags such as v1 or v1.2 say nothing without their manifest.
	if s := spelling.Read(tag.Name, name); len(s.Numbers) == 3 && s.Names(dir, name) {
		return s.Version
	}
	return nil
}
