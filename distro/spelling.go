package distro

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/spelling"
)

// nameOtherTags warns of the tags that look like releases but were not weighed:
// those above newest or, if that is "", all. It goes by names alone, and leaves
// out a tag of the commit taken, or of a release that newest covers.
func (r *resolver) nameOtherTags(newest, taken string, weighed func(candidate) bool) {
	known, covered := map[string]bool{}, map[string]bool{taken: true}
	for _, c := range r.candidates() {
		known[c.Name] = !c.loose || !c.stable() || weighed(c)
		if !c.loose && !spelling.IsLower(newest, c.version.String()) {
			covered[c.Commit.String()] = true
		}
	}
	var names []string
	numbers := map[string][]int{}
	for _, tag := range r.refs.Tags {
		if known[tag.Name] || covered[tag.Commit.String()] {
			continue
		}
		s := spelling.Read(tag.Name, r.name)
		// Beside a sub-folder's own tags, those of another name are a neighbour's.
		if s.Numbers != nil && (newest == "" || s.IsAbove(newest) && (r.dir == "" || s.MayBeOf(r.dir, r.name))) {
			names, numbers[tag.Name] = append(names, tag.Name), s.Numbers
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
		return r.skipped[c.Name] || !spelling.IsLower(release.Version, c.version.String())
	})
}
