package distro

import (
	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/gitstore"
)

// Locate returns the absolute form of a path that the user typed, and the git to
// run there. It is not API.
func (h *Home) Locate(path string) (string, gitstore.Git) { return h.absolute(path), h.store.Git() }

// VersionOf returns the version that a tag gives to the distribution of this
// name in the folder dir, and to nothing else in the repository; or else nil.
// It is not API.
func VersionOf(tag gitstore.Ref, dir, name string) *semver.Version {
	prefix, version := parseTag(tag.Name)
	if prefix == "" && dir == "" || isOwnPrefix(prefix, dir, name) {
		return version
	}
	return nil
}
