package deps

import (
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

var hostedAddress = lazy.Regexp(`^(?:[a-z+]+://)?(?:[^/@]*@)?(\w[\w.-]+)(?::\d+/|[:/])/?([^/]+/.+)$`)

// hosted returns an address as "host/owner/repository" whatever its scheme, or ""
// for a path on this machine.
func hosted(address string) string {
	m := hostedAddress().FindStringSubmatch(strings.ToLower(address))
	if m == nil || strings.HasPrefix(address, "file:") {
		return ""
	}
	repository, _, _ := strings.Cut(m[2], "//")
	return m[1] + "/" + strings.TrimSuffix(strings.TrimRight(repository, "/"), ".git")
}

// sameRepository reports whether two addresses differ at most in how they reach a host.
func sameRepository(a, b string) bool { return a == b || hosted(a) != "" && hosted(a) == hosted(b) }

// ownerOf returns the "host/owner" of an address, or "".
func ownerOf(address string) string {
	parts := strings.SplitN(hosted(address), "/", 3)
	if len(parts) < 3 {
		return ""
	}
	return parts[0] + "/" + parts[1]
}

// repositoryName returns the last name in an address.
func repositoryName(location string) string {
	location = strings.TrimSuffix(strings.TrimRight(location, `/\`), ".git")
	location = strings.TrimRight(location, `/\`)
	return location[strings.LastIndexAny(location, `/\:`)+1:]
}
