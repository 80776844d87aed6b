package reconcile

import (
	"cmp"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// Revert takes the change from before to after out of a stored state of a file,
// by the rules of Compare, and puts any merged content into made. It looks at no
// directory, and returns false on a conflict or if a content is missing.
func Revert(in Input, made blob.Memory, path string, file, before, after blob.File) (blob.File, bool) {
	if file == after {
		return before, true
	}
	c := &comparison{Input: in, made: made, disk: &Disk{seen: map[string]Found{path: {File: file}}, stored: in.Blobs}}
	s := &Step{Path: path, Old: file, New: file}
	c.apply(s, sides{at: path, base: after, mine: file, theirs: before})
	return s.New, s.Kind != Conflicted && cmp.Or(c.err, c.disk.Err()) == nil
}
