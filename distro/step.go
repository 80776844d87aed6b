package distro

import (
	"cmp"
	"context"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
)

// maxNotes is how many versions an update gives the notes of, its own included.
const maxNotes = 20

// VersionNotes is the message of one version's annotated tag.
type VersionNotes struct {
	Version string `json:"version"`
	Notes   string `json:"notes"`
}

// PassedNotes returns the notes of the versions between the installed one and r,
// highest first, and the number of earlier ones that are left out to keep to the
// last 20 with r's own. It takes one fetch, or none if there is no such version.
func (r *Release) PassedNotes(ctx context.Context) (notes []VersionNotes, leftOut int, err error) {
	if r.resolver == nil || r.Tag == "" {
		return nil, 0, nil
	}
	passed := r.resolver.passed(r.Origin)
	leftOut = max(len(passed)-(maxNotes-1), 0)
	notes, err = r.resolver.notesOf(ctx, passed[:len(passed)-leftOut])
	return notes, leftOut, err
}

// passed lists the annotated tags of the versions between the installed one and next.
func (r *resolver) passed(next Origin) []candidate {
	alike := r.alike(next)
	between := filter(r.candidates(), func(c candidate) bool {
		version := c.version.String()
		return spelling.IsLower(r.installed.Version, version) && spelling.IsLower(version, next.Version) &&
			c.Annotated() && r.disputed[c.Name] == nil && alike(c)
	})
	return slices.CompactFunc(between, func(a, b candidate) bool { return a.version.Equal(b.version) })
}

func (r *resolver) notesOf(ctx context.Context, tags []candidate) (notes []VersionNotes, err error) {
	if err := r.fetch(ctx, refsOf(tags)...); err != nil {
		return nil, err
	}
	for _, c := range tags {
		if c.shared {
			if found, err := r.read(c.Commit, c.Name); err != nil || !found.agrees(c) {
				continue // a version of something else in the repository
			}
		}
		tag, err := r.repo.Tag(c.ID)
		if err != nil {
			return nil, err
		}
		if tag.Notes != "" && tag.Notes != c.Name {
			notes = append(notes, VersionNotes{Version: c.version.String(), Notes: tag.Notes})
		}
	}
	return notes, nil
}

// IsNewMajor reports whether o is a later major version of the distribution that
// installed is a release of. Before 1.0, a later minor version counts as one.
func (o Origin) IsNewMajor(installed Origin) bool {
	same := o.Source == installed.Source && o.Path == installed.Path || o.Name != "" && o.Name == installed.Name
	return same && isNewMajor(spelling.Version(o.Version), spelling.Version(installed.Version))
}

func isNewMajor(next, old *semver.Version) bool {
	return next != nil && old != nil && (next.Major() > old.Major() || old.Major() == 0 && next.Minor() > old.Minor())
}

// heldBack reports whether NoMajor excludes a version, which may be nil.
func (r *resolver) heldBack(v *semver.Version) bool {
	return r.opts.NoMajor && isNewMajor(v, spelling.Version(r.installed.Version))
}

// withinMajor leaves out the candidates that NoMajor excludes. If that is all of
// them they stay, so that keepMajor can name the version.
func (r *resolver) withinMajor(candidates []candidate) []candidate {
	if within := filter(candidates, func(c candidate) bool { return !r.heldBack(c.version) }); len(within) > 0 {
		return within
	}
	return candidates
}

// keepMajor applies NoMajor to the chosen release. A branch or a directory offers
// only its tip, so the profile stays where it is once that is a new major version.
func (r *resolver) keepMajor(release *Release) (*Release, error) {
	switch {
	case !r.heldBack(spelling.Version(release.Version)):
		if r.opts.NoMajor && r.refs != nil && release.Tag != "" {
			release.Newer = cmp.Or(r.newer(release.Origin, r.heldBack), release.Newer)
		}
		return release, nil
	case r.opts.ExplicitRef:
		return nil, problem.Refused("%s gives version %s, a new major version after the installed %s", r.src.Ref, release.Version, r.installed.Version).
			FlagHint("to take it, leave out --no-major")
	}
	return &Release{home: r.home, Origin: r.installed, Newer: release.Version}, nil
}
