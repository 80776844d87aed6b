package distro

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// spelling is a tag read leniently, as in bot@1.0.0, v1.1 or 2026.11.05.
type spelling struct {
	prefix  string // all before the numbers, a "v" included
	numbers []int  // nil if the tag does not look like a version
	// version is nil if the numbers cannot be one, as in 1.2.3.4 or 2026-11-05.
	version *semver.Version
}

var (
	dottedTag   = lazy.Regexp(`^(|.*?[^\d.]\.?)(\d+(?:\.\d+)+)(.*)$`)
	undottedTag = lazy.Regexp(`^(|.*?\D)(\d+(?:[-_]\d+)*)()$`)
)

// spell reads a tag of the distribution called name, which may hold digits itself.
func spell(tag, name string) spelling {
	named := 0
	if len(tag) > len(name) && strings.EqualFold(tag[:len(name)], name) {
		named = len(name)
	}
	match := dottedTag().FindStringSubmatch(tag[named:])
	if match == nil {
		match = undottedTag().FindStringSubmatch(tag[named:])
	}
	if match == nil {
		return spelling{}
	}
	s := spelling{prefix: tag[:named] + match[1], numbers: numbersOf(match[2])}
	if len(s.numbers) == 1 && !s.mayBeOf("", name) { // such as issue-12
		return spelling{}
	}
	if !strings.ContainsAny(match[2], "-_") {
		s.version, _ = semver.NewVersion(match[2] + match[3])
	}
	return s
}

func numbersOf(text string) (numbers []int) {
	for digits := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsDigit(r) }) {
		n, _ := strconv.Atoi(digits) // too many digits give the highest number
		numbers = append(numbers, n)
	}
	return numbers
}

// isAbove reports whether the tag looks higher than a version.
func (s spelling) isAbove(version string) bool {
	release, _, _ := strings.Cut(version, "+")
	return slices.Compare(s.numbers, append(numbersOf(release), 0, 0, 0)) > 0
}

// mayBeOf reports whether the prefix names this distribution, or nothing in
// particular.
func (s spelling) mayBeOf(dir, name string) bool {
	const separators = "-_/@."
	prefix := strings.TrimRight(strings.ToLower(s.prefix), ".")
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

// names reports whether the prefix names this distribution.
func (s spelling) names(dir, name string) bool { return s.mayBeOf(dir, name) && !s.mayBeOf("", "") }

// nameOtherTags warns of the tags that look like releases but were not weighed:
// those above newest or, if that is "", all. It goes by names alone, and leaves
// out a tag of the commit taken, or of a release that newest covers.
func (r *resolver) nameOtherTags(newest, taken string, weighed func(candidate) bool) {
	known, covered := map[string]bool{}, map[string]bool{taken: true}
	for _, c := range r.candidates() {
		known[c.Name] = !c.loose || !c.stable() || weighed(c)
		if !c.loose && !isLower(newest, c.version.String()) {
			covered[c.Commit.String()] = true
		}
	}
	var names []string
	numbers := map[string][]int{}
	for _, tag := range r.refs.Tags {
		if known[tag.Name] || covered[tag.Commit.String()] {
			continue
		}
		s := spell(tag.Name, r.name)
		// Beside a sub-folder's own tags, those of another name are a neighbour's.
		if s.numbers != nil && (newest == "" || s.isAbove(newest) && (r.dir == "" || s.mayBeOf(r.dir, r.name))) {
			names, numbers[tag.Name] = append(names, tag.Name), s.numbers
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(slices.Compare(numbers[b], numbers[a]), cmp.Compare(a, b)) })
	if len(names) > 0 {
		r.warnOfRef("tag-not-taken", "takes a tag by name", "tags that look like releases, but were not taken as versions of %s: %s",
			cmp.Or(r.name, r.label()), strings.Join(firstFew(names, 3), ", "))
	}
}

// nameTagsBeyond is nameOtherTags for a chosen release. Who asked for a branch
// is not told of tags.
func (r *resolver) nameTagsBeyond(release *Release) {
	if r.refs == nil || release.Follows == FollowsBranch && release.Ref != "" {
		return
	}
	newest := cmp.Or(release.Newer, release.Version)
	if release.Follows == FollowsBranch {
		newest = ""
	}
	r.nameOtherTags(newest, release.Commit, func(c candidate) bool {
		return r.skipped[c.Name] || !isLower(release.Version, c.version.String())
	})
}
