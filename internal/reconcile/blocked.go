package reconcile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/merge"
)

// clearBlockedPaths deals with new files whose place is taken: by a folder, or by
// a file where they need a folder. Files that the comparison removes anyway do
// not count. Any other is the user's, and a conflict.
func (c *comparison) clearBlockedPaths() {
	vacated := map[string]bool{}
	blocked := map[string][]*Step{}
	for _, s := range c.steps {
		if s.From != "" || !s.New.Exists() {
			vacated[cmp.Or(s.From, s.Path)] = s.Old.Exists()
		}
		if found := c.disk.Look(s.Path); s.creates() && (found.Folder || found.Blocker != "") {
			at := cmp.Or(found.Blocker, s.Path)
			blocked[at] = append(blocked[at], s)
		}
	}
	for _, at := range slices.Sorted(maps.Keys(blocked)) {
		blockers := []string{at}
		if c.disk.Look(at).Folder {
			blockers = c.disk.under(at, func(string) bool { return false })
		}
		c.unblock(at, slices.DeleteFunc(blockers, func(p string) bool { return vacated[p] }), blocked[at])
	}
}

// unblock removes the blocking files at one place, or holds back the steps that
// wait for it.
func (c *comparison) unblock(at string, blockers []string, waiting []*Step) {
	holdBack := func(kind Kind, note string) {
		for _, s := range waiting {
			s.New, s.Within = blob.File{}, at
			s.as(kind, note)
		}
	}
	for _, p := range blockers {
		if link := c.disk.Look(p).Link; link != "" {
			for _, s := range waiting {
				linked(s, link)
			}
			return
		}
	}

	if slices.ContainsFunc(blockers, func(p string) bool { return !hermes.IsCache(p) }) {
		const reason = "one side has a file here and the other a folder"
		if c.Resolve == nil {
			holdBack(Conflicted, reason)
			return
		}
		answer, err := c.Resolve(Conflict{Path: at, Reason: reason})
		c.fail(err)
		if answer.Side != merge.Theirs {
			holdBack(Kept, verdicts[merge.Mine])
			return
		}
	}
	for _, p := range blockers {
		found := c.disk.Look(p)
		s := &Step{Path: p, Kind: Removed, Old: found.File, OldPerm: found.Perm, Discards: !hermes.IsCache(p)}
		if s.Discards {
			s.Within, s.Notes = at, []string{verdicts[merge.Theirs]}
		}
		c.steps[p] = s
	}
}
