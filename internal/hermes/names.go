package hermes

import (
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// DefaultProfile names the profile that lives in the root itself.
const DefaultProfile = "default"

var (
	namePattern   = lazy.Regexp(`^[a-z0-9][a-z0-9_-]{0,63}$`)
	reservedNames = []string{DefaultProfile, "hermes", "main", "root", "sudo", "test", "tmp"}
)

// ValidName reports whether an existing profile can have this name.
func ValidName(s string) bool { return namePattern().MatchString(s) }

// NormalName returns the name that Hermes would give a new profile called s,
// or the reason why it would refuse it.
func NormalName(s string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(s))
	switch {
	case !ValidName(name):
		return "", problem.New("%q is not a valid profile name", s).
			Detail("a name is 1 to 64 of a-z, 0-9, - and _, and starts with a letter or digit")
	case slices.Contains(reservedNames, name):
		return "", problem.New("the profile name %q is reserved by Hermes", name)
	}
	return name, nil
}
