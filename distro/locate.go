package distro

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// distribution is what one commit holds: its folder, name and version.
type distribution struct {
	commit        blob.ID
	dir           string
	name, version string
	manifest      *manifest.Manifest // nil for a library, and for the installed commit
}

// agrees reports whether the manifest, if there is one, states c's version.
func (e distribution) agrees(c candidate) bool {
	return e.version == "" || spelling.Same(c.version, e.version)
}

func (r *resolver) isInstalled(commit blob.ID) bool { return commit.String() == r.installed.Commit }

// asInstalled describes the installed commit without reading it.
func (r *resolver) asInstalled(commit blob.ID) (distribution, bool) {
	o := r.installed
	return distribution{commit: commit, dir: o.Path, name: o.Name, version: o.Version}, r.isInstalled(commit)
}

// locate learns the distribution's folder and name from the default branch, and
// fetches others in the same request. An update knows them already, unless it is
// of a sub-folder whose name, and so whose tags, were never recorded.
func (r *resolver) locate(ctx context.Context, others ...gitstore.Ref) error {
	branch := r.refs.Default
	if r.opts.Library || !branch.Exists() {
		return nil
	}
	if r.updating() && (r.name != "" || r.dir == "" || !slices.ContainsFunc(r.refs.Tags, r.hasUnknownPrefix)) {
		return nil
	}
	if err := r.fetch(ctx, append(others, branch)...); err != nil {
		return err
	}
	tip, err := r.read(branch.Commit, "")
	if several, ok := errors.AsType[*ambiguity](err); ok {
		return several.explain(r.src.Location)
	}
	if failure := payload.ReadFailure(err); failure != nil {
		return fmt.Errorf("branch %s of %s: %w", branch.Name, r.src.Location, failure)
	}
	// Without a manifest here, or with a broken one, a tag may still do.
	if !errors.Is(err, fs.ErrNotExist) {
		r.dir, r.name, r.located = tip.dir, tip.name, true
	}
	return nil
}

func (r *resolver) hasUnknownPrefix(tag gitstore.Ref) bool {
	_, known := r.candidate(tag)
	return !known && spelling.Read(tag.Name, "").Version != nil
}

// ambiguity is the folders of a source that holds several distributions.
type ambiguity struct{ dirs []string }

func (a *ambiguity) Error() string { return fmt.Sprintf("holds %d distributions", len(a.dirs)) }

func (a *ambiguity) explain(location string) error {
	return problem.New("%s %w", location, a).Detail(firstFew(a.dirs, 30)...).FlagHint("choose one, as in --path %s", a.dirs[0])
}

// read finds the distribution in a commit that the store has. The error wraps
// fs.ErrNotExist if it is not there. If the commit has several, a tag can tell
// which is meant. [payload.ReadFailure] tells an error that is not the commit's fault.
func (r *resolver) read(id blob.ID, tag string) (distribution, error) {
	found := distribution{commit: id, dir: r.dir}
	commit, err := r.repo.Commit(id)
	if err != nil {
		return found, unlessAbsent(err)
	}
	if r.opts.Library {
		_, err := r.repo.Folder(commit.Tree, r.dir)
		return found, unlessAbsent(err)
	}
	found.manifest, err = payload.ReadManifest(r.repo, commit.Tree, r.dir)
	if errors.Is(err, fs.ErrNotExist) && (!r.located || r.name != "") {
		dirs, searchErr := r.search(commit.Tree, tag)
		switch {
		case searchErr != nil && !r.located || payload.ReadFailure(searchErr) != nil:
			return found, searchErr
		case len(dirs) > 1 && !r.located:
			return found, &ambiguity{dirs}
		case len(dirs) == 1:
			found.dir = dirs[0]
			found.manifest, err = payload.ReadManifest(r.repo, commit.Tree, found.dir)
		}
	}
	if err == nil {
		found.name, found.version = found.manifest.Name, found.manifest.Version
	}
	return found, err
}

// unlessAbsent marks an error of the store as a failure to read, unless it says
// that there is no such commit or folder.
func unlessAbsent(err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return &payload.ReadError{Err: err}
}

// search lists the folders in which the distribution may be. One that has moved
// is known by its name.
func (r *resolver) search(tree blob.ID, tag string) ([]string, error) {
	dirs, err := payload.FindManifests(r.repo, tree)
	if err != nil || !r.located && len(dirs) < 2 {
		return dirs, err
	}
	prefix, _ := parseTag(tag)
	var failure error
	matching := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		m, err := payload.ReadManifest(r.repo, tree, dir)
		failure = cmp.Or(failure, payload.ReadFailure(err))
		if r.located {
			return err != nil || m.Name != r.name
		}
		return err != nil || !isOwnPrefix(prefix, dir, m.Name) && !spelling.Read(tag, m.Name).Names(dir, m.Name)
	})
	if r.located || len(matching) == 1 {
		return matching, failure
	}
	return dirs, failure
}

// readRef returns the distribution at ref, which is the one choice that there is.
func (r *resolver) readRef(ctx context.Context, ref gitstore.Ref, what string) (distribution, error) {
	if found, ok := r.asInstalled(ref.Commit); ok {
		return found, nil
	}
	if err := r.fetch(ctx, ref); err != nil {
		return distribution{}, err
	}
	found, err := r.read(ref.Commit, ref.Name)
	if several, ok := errors.AsType[*ambiguity](err); ok {
		return found, several.explain(r.src.Location)
	}
	if r.opts.Library && errors.Is(err, fs.ErrNotExist) {
		return found, problem.New("%s of %s has no folder %s", what, r.src.Location, r.dir).Hint("correct what follows // in the source")
	}
	if err == nil {
		r.dir, r.name = found.dir, found.name
		err = r.checkRequirement(ctx, found)
	}
	if err != nil {
		return found, fmt.Errorf("%s of %s: %w", what, r.src.Location, err)
	}
	return found, nil
}

// unusable is why a tag cannot be installed.
type unusable struct {
	reason string
	cause  error // nil if the tag is no release of this distribution
}

// checkTag reads a candidate that the store has, and says why if it is unusable.
func (r *resolver) checkTag(ctx context.Context, c candidate) (distribution, *unusable, error) {
	if dispute, ok := r.disputed[c.Name]; ok {
		return distribution{}, &unusable{dispute.Error(), dispute}, nil
	}
	found, err := r.read(c.Commit, c.Name)
	c.shared = c.loose || c.shared && found.dir != ""
	switch {
	case payload.ReadFailure(err) != nil:
		return found, nil, fmt.Errorf("tag %s of %s: %w", c.Name, r.src.Location, err)
	case errors.Is(err, fs.ErrNotExist) && r.opts.Library:
		return found, &unusable{reason: "it has no folder " + r.dir}, nil
	case errors.Is(err, fs.ErrNotExist):
		return found, &unusable{reason: "it has no " + path.Join(r.dir, hermes.ManifestFile)}, nil
	case err != nil && c.shared:
		return found, &unusable{reason: err.Error()}, nil
	case err == nil && c.shared && !found.agrees(c):
		return found, &unusable{reason: fmt.Sprintf("%s is at version %s there", cmp.Or(found.dir, found.name), found.version)}, nil
	case err == nil:
		err = r.checkRequirement(ctx, found)
		if err == nil || ctx.Err() != nil {
			return found, nil, ctx.Err()
		}
	}
	cause := fmt.Errorf("tag %s of %s: %w", c.Name, r.src.Location, err)
	if several, ok := errors.AsType[*ambiguity](err); ok {
		cause = several.explain(r.src.Location)
	}
	return found, &unusable{err.Error(), cause}, nil
}

// checkRequirement applies hermes_requires.
func (r *resolver) checkRequirement(ctx context.Context, found distribution) error {
	m := found.manifest
	if m == nil || m.HermesRequires == "" {
		return nil
	}
	version, err := r.home.installedHermes(ctx)
	if err != nil {
		return err
	}
	if version == "" {
		r.warn("hermes-version-unknown", "cannot tell which version of Hermes is installed, so hermes_requires is not checked; --hermes-version states one")
		return nil
	}
	accepted, err := m.Accepts(version)
	if err != nil || accepted {
		return err
	}
	return problem.New("it needs Hermes %s, and this is %s", m.HermesRequires, version).
		Hint("install a Hermes that fits, or state another version with --hermes-version")
}
