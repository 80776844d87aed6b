package reconcile

import (
	"io/fs"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// Kind is what becomes of a path. The values appear in JSON output.
type Kind string

// The kinds of step.
const (
	Added      Kind = "added"
	Updated    Kind = "updated"
	Merged     Kind = "merged"
	Moved      Kind = "moved"
	Removed    Kind = "removed"
	Kept       Kind = "kept"
	Deleted    Kind = "deleted" // by the user, and stays so
	Linked     Kind = "linked"
	Conflicted Kind = "conflict"
)

// Step is the decision about one path.
type Step struct {
	Path string
	From string // where the file is now, if it moves
	Kind Kind

	Old, New blob.File   // equal if the content stays
	OldPerm  fs.FileMode // of the file that is there now
	Theirs   blob.File   // in a conflict of lines, the merge with their side of those

	// Notes explain the step to the user. If Within is set, they are about that
	// skill or link, which several steps share.
	Notes  []string
	Within string
	// Warning is what even an unattended run must hear.
	Warning *problem.Finding

	// Discards says that Old holds a local edit that New does not.
	Discards bool
	// Declines says that a conflict was settled other than for the incoming side.
	Declines bool

	keepsBase bool // the incoming change is left for a later update
}

// Writes reports whether the step changes the disk.
func (s *Step) Writes() bool { return s.Old != s.New || s.From != "" }

// creates reports whether the step puts a file where there is none.
func (s *Step) creates() bool { return s.New.Exists() && (!s.Old.Exists() || s.From != "") }

func (s *Step) as(kind Kind, notes ...string) *Step {
	s.Kind = kind
	s.Notes = append(s.Notes, notes...)
	return s
}

// take makes f the path's content, and names the step after the effect.
func (s *Step) take(f blob.File) {
	s.New = f
	switch {
	case s.Old == f:
	case !s.Old.Exists():
		s.Kind = Added
	case !f.Exists():
		s.Kind = Removed
	default:
		s.Kind = Updated
	}
}
