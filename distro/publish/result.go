package publish

import (
	"context"
)

// Result says what [Init] or [Capture] did to a source directory.
type Result struct {
	// Dir is absolute, and Name is the distribution's.
	Dir  string `json:"dir"`
	Name string `json:"name"`
	// Files are those that were written or removed, by path.
	Files []Change `json:"files"`
	// LeftOut says why each file or folder was not copied, and Cleaned what was
	// taken out of the settings and jobs that were.
	LeftOut []Omission `json:"left_out"`
	Cleaned []Omission `json:"cleaned"`
	// Variables were added to env_requires.
	Variables []string `json:"variables"`
	Warnings  []string `json:"warnings"`
	// HasRemote says that there is somewhere to publish to, and Tagged that the
	// manifest's version has a local tag, so that a release needs a bump.
	HasRemote bool `json:"has_remote"`
	Tagged    bool `json:"tagged"`
}

// Change is what became of a path, which is relative and in slash form.
type Change struct {
	Path string `json:"path"`
	// Kind is "added", "changed" or "removed".
	Kind string `json:"kind"`
}

// Omission is something at or in a path that was not copied.
type Omission struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func newResult(dir string) *Result {
	return &Result{Dir: dir, Files: []Change{}, LeftOut: []Omission{}, Cleaned: []Omission{}, Variables: []string{}, Warnings: []string{}}
}

// lookAhead notes what a release of the directory, now at version, will need.
func (s *source) lookAhead(ctx context.Context, r *Result, version string) error {
	remotes, err := s.repo.Remotes(ctx)
	if err != nil {
		return err
	}
	tag, err := s.tagOf(ctx, r.Name, version)
	r.HasRemote, r.Tagged = len(remotes) > 0, tag.Exists()
	return err
}
