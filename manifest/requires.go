package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

const requirementHint = `write a comparison such as ">=0.18.0", or a range such as ">=0.18, <1.0"`

// Accepts reports whether the given version of Hermes meets HermesRequires.
// Only the number counts: 0.23.0-rc1 and 0.23.0+127.g6b58832 are both 0.23.0.
// A manifest without a requirement accepts anything.
func (m *Manifest) Accepts(hermesVersion string) (bool, error) {
	spec := strings.TrimSpace(m.HermesRequires)
	if spec == "" {
		return true, nil
	}
	accepts, err := parseRequirement(spec)
	if err != nil {
		return false, problem.New("%w", err).Hint(requirementHint)
	}
	version := parseNumber(hermesVersion)
	if version == nil {
		return false, problem.New("%q is not a version of Hermes", hermesVersion).Hint("a version looks like 0.18.2")
	}
	return accepts(version), nil
}

type requirement func(*semver.Version) bool

var (
	comparator = lazy.Regexp(`^(>=|<=|==|!=|>|<)?\s*([^\s,|]+)$`)
	// orders holds the results of Compare that each operator accepts.
	orders = map[string][]int{"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">": {1}, ">=": {0, 1}, "": {0, 1}}
	// Python's "compatible release": the last part given may grow.
	compatible = lazy.Regexp(`~=\s*v?((?:\d+\.){1,2})(\d+)`)
)

func parseRequirement(spec string) (requirement, error) {
	if accepts := parseComparator(spec); accepts != nil {
		return accepts, nil
	}
	constraints, err := semver.NewConstraint(compatible().ReplaceAllString(strings.ReplaceAll(spec, "==", "="), ">=${1}${2}, ${1}x"))
	if err != nil {
		return nil, fmt.Errorf("hermes_requires %q is neither a version nor a range", spec)
	}
	return constraints.Check, nil
}

// parseComparator reads the one form that Hermes knows, or returns nil. It
// differs from a range: no operator means "at least", and a missing part is 0.
func parseComparator(spec string) requirement {
	match := comparator().FindStringSubmatch(spec)
	if match == nil {
		return nil
	}
	target := parseNumber(match[2])
	if target == nil {
		return nil
	}
	return func(v *semver.Version) bool { return slices.Contains(orders[match[1]], v.Compare(target)) }
}

// parseNumber returns the first three numbers of a version, or nil.
func parseNumber(s string) *semver.Version {
	s = strings.TrimLeft(strings.TrimSpace(s), "vV")
	if i := strings.IndexAny(s, "-+"); i >= 0 {
		s = s[:i]
	}
	var numbers [3]uint64
	for i, part := range strings.SplitN(s+".0.0.", ".", 4)[:3] {
		n, err := strconv.ParseUint(part, 10, 64)
		if err != nil {
			return nil
		}
		numbers[i] = n
	}
	return semver.New(numbers[0], numbers[1], numbers[2], "", "")
}
