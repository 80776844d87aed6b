package distro

import (
	"context"
)

// Versions is what a source offers.
type Versions struct {
	// A git URL without a password, or an absolute path.
	Source string `json:"source"`
	// The distribution's folder in the source; empty for the top.
	Path string `json:"path,omitempty"`
	// The registry that lists the versions, for a named source.
	Registry string `json:"registry,omitempty"`
	// The version tags, highest first.
	Tags []TagVersion `json:"tags"`
	// The version of the highest usable stable tag; empty if there is none.
	Latest string `json:"latest,omitempty"`
	// The default branch, if there is one.
	DefaultBranch *BranchVersion `json:"default_branch,omitempty"`
	// Single lines for the user.
	Warnings []string `json:"warnings,omitempty"`
}

// TagVersion is a tag that names a version.
type TagVersion struct {
	Version    string `json:"version"`
	Tag        string `json:"tag"`
	Commit     string `json:"commit"`
	Prerelease bool   `json:"prerelease,omitempty"`
	// Whether the registry has withdrawn it, so that no range chooses it.
	Yanked bool `json:"yanked,omitempty"`
	// Why it is revoked, so that nothing installs it; empty if it is not.
	Revoked string `json:"revoked,omitempty"`
	// Why the tag is passed over; empty if it can be installed.
	Unusable string `json:"unusable,omitempty"`
}

// BranchVersion is the tip of a branch.
type BranchVersion struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
	// The version in its manifest; empty if it has none that can be read.
	Version string `json:"version,omitempty"`
}

// Versions lists the version tags of a repository, whatever the source's Ref. It
// fetches each of them to tell whether it can be installed.
func (h *Home) Versions(ctx context.Context, src Source) (*Versions, error) {
	return h.versions(ctx, src, ResolveOptions{})
}

// LibraryVersions is [Home.Versions] for a folder of shared files, which needs
// no manifest.
func (h *Home) LibraryVersions(ctx context.Context, src Source) (*Versions, error) {
	return h.versions(ctx, src, ResolveOptions{Library: true})
}

func (h *Home) versions(ctx context.Context, src Source, opts ResolveOptions) (*Versions, error) {
	r, err := h.newResolver(ctx, src, opts)
	if err != nil {
		return nil, err
	}
	if err := r.connect(ctx); err != nil {
		return nil, err
	}
	if err := r.locate(ctx, refsOf(r.candidates())...); err != nil {
		return nil, err
	}
	candidates := r.candidates()
	if err := r.fetch(ctx, refsOf(candidates)...); err != nil {
		return nil, err
	}

	v := &Versions{Source: r.src.Location, Path: r.dir, Registry: r.src.Registry, Tags: []TagVersion{}}
	for _, c := range candidates {
		tag := TagVersion{Version: c.version.String(), Tag: c.Name, Commit: c.Commit.String(), Prerelease: !c.stable()}
		standing := r.standing(Origin{Tag: c.Name, Commit: tag.Commit, Path: r.dir})
		tag.Yanked, tag.Revoked = standing.Yanked, standing.Revoked
		_, skip, err := r.checkTag(ctx, c)
		switch {
		case err != nil:
			return nil, err
		case skip != nil:
			tag.Unusable = skip.reason
		case v.Latest == "" && c.stable() && !tag.Yanked:
			v.Latest = tag.Version
			if err := r.compareDefaultBranch(Origin{Version: tag.Version, Tag: tag.Tag}); err != nil {
				return nil, err
			}
		}
		v.Tags = append(v.Tags, tag)
	}
	if branch := r.refs.Default; branch.Exists() {
		v.DefaultBranch = &BranchVersion{Name: branch.Name, Commit: branch.Commit.String()}
		if !opts.Library { // whose branch was not fetched, as it declares no version
			tip, err := r.read(branch.Commit, "")
			if err != nil {
				r.warn("branch-unreadable", "branch %s: %v", branch.Name, err)
			}
			v.DefaultBranch.Version = tip.version
		}
	}
	r.nameOtherTags(v.Latest, "", func(candidate) bool { return true })
	r.warnOfDropped()
	v.Warnings = r.warningLines()
	return v, nil
}
