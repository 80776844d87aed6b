package publish

import (
	"context"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/capture"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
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
	// ExternalSkills are those that the profile loads from other folders, and the directory lacks.
	ExternalSkills []ExternalSkills `json:"external_skills,omitempty"`
	// HasRemote says that there is somewhere to publish to, and Tagged that the
	// manifest's version has a local tag, so that a release needs a bump.
	HasRemote bool `json:"has_remote"`
	Tagged    bool `json:"tagged"`
	// Hook is the pre-push hook that was installed, as it is in a repository without commits.
	Hook string `json:"hook,omitempty"`
}

// ExternalSkills are the skills in one folder of skills.external_dirs.
type ExternalSkills struct {
	Dir string `json:"dir"`
	// Source is where a dependency would get them: the remote of a git checkout, or
	// else Dir. For a team's library, install.Profile.Capture gives its source.
	Source string   `json:"source"`
	Skills []string `json:"skills"`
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

// CaptureOptions adjust [Capture].
type CaptureOptions struct {
	// Name is for a directory that is no distribution yet. It defaults to the
	// profile's, or for the default profile to the directory's.
	Name string
	// Installed is the release that the profile holds, if any. Where the directory's
	// repository has its commit, only what the profile changed since is copied.
	Installed *distro.Origin
	// Shipped are the paths that this release brought. They are shareable even
	// where the directory does not hold them.
	Shipped []string
	// Overrides are the settings that the profile has from its team, which are
	// no changes of its own. The field is not API.
	Overrides payload.Overrides
	// Answers are the profile's, by parameter: first those in force, in whose place
	// the author's text is put back, then earlier ones, which an edit may have kept.
	// Any that is copied all the same gets a warning.
	Answers []map[string]string
	// Paths keep the capture to these files and folders, each relative to the
	// profile or absolute. The rest of the directory stays as it is.
	Paths []string
}

// Init starts a distribution in dir, which it makes if need be. Name is the
// directory's if it is "". Files that exist are kept. The directory becomes a
// git repository unless it is in one; nothing is committed.
func Init(ctx context.Context, home *distro.Home, dir, name string) (*Result, error) {
	return resultOf(capture.Init(ctx, home, dir, name))
}

// InitLibrary is [Init] for a repository of skills, which has no SOUL.md. It adds a
// skill only if dir has none.
func InitLibrary(ctx context.Context, home *distro.Home, dir, name string) (*Result, error) {
	return resultOf(capture.InitLibrary(ctx, home, dir, name))
}

// Capture copies the shareable part of a live profile into the source directory
// dir, which it sets up as [Init] does if it is new. It commits nothing.
//
// Nothing is written if the secret scan refuses, or if uncommitted work would be
// lost; the latter error matches install.ErrConflict. For a profile that this module
// installed, install.Profile.Capture fills in the options.
func Capture(ctx context.Context, home *distro.Home, profile, dir string, opts CaptureOptions) (*Result, error) {
	return resultOf(capture.Run(ctx, home, profile, dir, capture.Options(opts)))
}

// resultOf leaves no list nil, so that none is null in JSON.
func resultOf(r *capture.Result, err error) (*Result, error) {
	if r == nil {
		return nil, err
	}
	omission := func(o problem.Omission) Omission { return Omission(o) }
	return &Result{
		Dir: r.Dir, Name: r.Name, HasRemote: r.HasRemote, Tagged: r.Tagged, Hook: r.Hook,
		Files:   convert(r.Files, func(c capture.Change) Change { return Change(c) }),
		LeftOut: convert(r.LeftOut, omission), Cleaned: convert(r.Cleaned, omission),
		ExternalSkills: convert(r.External, func(e capture.External) ExternalSkills { return ExternalSkills(e) }),
		Variables:      append([]string{}, r.Variables...), Warnings: append([]string{}, r.Warnings...),
	}, err
}

func convert[From, To any](list []From, one func(From) To) []To {
	all := make([]To, len(list))
	for i, item := range list {
		all[i] = one(item)
	}
	return all
}
