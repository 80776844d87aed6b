// Package spelling reads tags and versions that are not written as strict
// semantic versions.
package spelling

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// Tag is a tag read leniently, as in bot@1.0.0, v1.1 or 2026.11.05.
type Tag struct {
	Prefix  string // all before the numbers, a "v" included
	Numbers []int  // nil if the tag does not look like a version
	// Version is nil if the numbers cannot be one, as in 1.2.3.4 or 2026-11-05.
	Version *semver.Version
}

var (
	dottedTag   = lazy.Regexp(`^(|.*?[^\d.]\.?)(\d+(?:\.\d+)+)(.*)$`)
	undottedTag = lazy.Regexp(`^(|.*?\D)(\d+(?:[-_]\d+)*)()$`)
)

// Read reads a tag of the distribution called name, which may hold digits itself.
func Read(tag, name string) Tag {
	named := 0
	if len(tag) > len(name) && strings.EqualFold(tag[:len(name)], name) {
		named = len(name)
	}
	match := dottedTag().FindStringSubmatch(tag[named:])
	if match == nil {
		match = undottedTag().FindStringSubmatch(tag[named:])
	}
	if match == nil {
		return Tag{}
	}
	t := Tag{Prefix: tag[:named] + match[1], Numbers: numbersOf(match[2])}
	if len(t.Numbers) == 1 && !t.MayBeOf("", name) { // such as issue-12
		return Tag{}
	}
	if !strings.ContainsAny(match[2], "-_") {
		t.Version, _ = semver.NewVersion(match[2] + match[3])
	}
	return t
}

func numbersOf(text string) (numbers []int) {
	for digits := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsDigit(r) }) {
		n, _ := strconv.Atoi(digits) // too many digits give the highest number
		numbers = append(numbers, n)
	}
	return numbers
}

// IsAbove reports whether the tag looks higher than a version.
func (t Tag) IsAbove(version string) bool {
	release, _, _ := strings.Cut(version, "+")
	return slices.Compare(t.Numbers, append(numbersOf(release), 0, 0, 0)) > 0
}

// MayBeOf reports whether the prefix names this distribution, or nothing in
// particular.
func (t Tag) MayBeOf(dir, name string) bool {
	const separators = "-_/@."
	prefix := strings.TrimRight(strings.ToLower(t.Prefix), ".")
	own := []string{"", "release", "releases", "rel", "version", "ver", strings.ToLower(name), strings.ToLower(dir), strings.ToLower(path.Base(dir))}
	for _, stem := range []string{prefix, strings.TrimSuffix(prefix, "v")} {
		stem = strings.TrimRight(stem, separators)
		if strings.HasPrefix(stem, "@") { // npm's @scope/name
			stem = path.Base(stem)
		}
		if slices.Contains(own, stem) {
			return true
		}
	}
	return false
}

// Names reports whether the prefix names this distribution.
func (t Tag) Names(dir, name string) bool { return t.MayBeOf(dir, name) && !t.MayBeOf("", "") }

var leadingNumbers = lazy.Regexp(`^[vV]?\d+(\.\d+){0,2}`)

// Version reads what a manifest may call a version, such as 1.10 or
// 0.0.2.63. It is nil for text that does not start with a number.
func Version(s string) *semver.Version {
	s = strings.TrimSpace(s)
	for _, text := range []string{s, leadingNumbers().FindString(s)} {
		if version, err := semver.NewVersion(strings.TrimPrefix(text, "V")); err == nil {
			return version
		}
	}
	return nil
}

// Same reports whether a manifest's text states the version v.
func Same(v *semver.Version, text string) bool {
	other := Version(text)
	return other != nil && other.Equal(v)
}

// IsLower reports whether a and b are both versions and a is the lower.
func IsLower(a, b string) bool {
	x, y := Version(a), Version(b)
	return x != nil && y != nil && x.LessThan(y)
}
