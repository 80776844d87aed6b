package reconcile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/merge"
)

// clearObstacles deals with new files whose place is taken: by a folder, or by
// a file where they need a folder. What the comparison removes anyway is no
// obstacle; anything else is the user's, and a conflict.
func (c *comparison) clearObstacles() {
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
		obstacles := []string{at}
		if c.disk.Look(at).Folder {
			obstacles = c.disk.under(at, func(string) bool { return false })
		}
		c.clear(at, slices.DeleteFunc(obstacles, func(p string) bool { return vacated[p] }), blocked[at])
	}
}

// clear removes the obstacles at one place, or holds back the steps that wait
// for it.
func (c *comparison) clear(at string, obstacles []string, waiting []*Step) {
	holdBack := func(kind Kind, note string) {
		for _, s := range waiting {
			s.New, s.Within = blob.File{}, at
			s.as(kind, note)
		}
	}
	for _, p := range obstacles {
		if link := c.disk.Look(p).Link; link != "" {
			for _, s := range waiting {
				linked(s, link)
			}
			return
		}
	}

	if slices.ContainsFunc(obstacles, func(p string) bool { return !hermes.IsCache(p) }) {
		const reason = "one side has a file here and the other a folder"
		if c.Resolve == nil {
			holdBack(Conflicted, reason)
			return
		}
		answer, err := c.Resolve(Conflict{Path: at, Reason: reason})
		if c.fail(err); answer.Side != merge.Theirs {
			holdBack(Kept, verdicts[merge.Mine])
			return
		}
	}
	for _, p := range obstacles {
		found := c.disk.Look(p)
		s := &Step{Path: p, Kind: Removed, Old: found.File, OldPerm: found.Perm}
		if s.Discards = !hermes.IsCache(p); s.Discards {
			s.Within, s.Notes = at, []string{verdicts[merge.Theirs]}
		}
		c.steps[p] = s
	}
}
