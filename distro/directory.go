package distro

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// wantsDirectory reports whether the source is to be read as its files stand
// rather than through git.
func (r *resolver) wantsDirectory() bool {
	switch location := r.src.Location; {
	case r.listing != nil || !isLocal(location) || gitstore.IsBare(location):
		return false
	case r.installed.fromDirectory():
		return r.ref() == "" || r.continues(FollowsPinned)
	case r.src.Ref == latest:
		return !gitstore.IsRepository(location)
	}
	return r.src.Ref == ""
}

func (r *resolver) fromDirectory(ctx context.Context) (*Release, error) {
	location := r.src.Location
	if r.continues(FollowsPinned) {
		release := &Release{home: r.home, Origin: r.installed}
		version, err := declaredVersion(filepath.Join(location, r.dir))
		if err != nil && !r.opts.Library {
			r.warn("source-unreadable", "cannot tell whether %s has a newer version: %v", location, err)
		} else if spelling.IsLower(release.Version, version) {
			release.Newer = version
		}
		return release, nil
	}
	if dir := filepath.Join(location, r.dir); !isDir(dir) {
		return nil, noDirectory(dir)
	}
	if _, err := os.ReadDir(filepath.Join(location, r.dir)); err != nil {
		return nil, fmt.Errorf("cannot read the source: %w", err)
	}
	if !r.opts.Library && !hasManifest(filepath.Join(location, r.dir)) {
		if err := r.locateOnDisk(ctx); err != nil {
			return nil, err
		}
	}
	r.located = true
	id, leftOut, warnings, err := r.home.snapshot(ctx, location, r.dir, r.opts.Library)
	if err != nil {
		return nil, err
	}
	r.warnings = append(r.warnings, warnings...)
	found, err := r.readRef(ctx, gitstore.At(id), "the files")
	if err != nil {
		return nil, err
	}
	release := r.release(FollowsDirectory, found)
	release.Snapshot, release.leftOut = true, leftOut
	return release, nil
}

func declaredVersion(dir string) (string, error) {
	file := filepath.Join(dir, hermes.ManifestFile)
	info, err := os.Stat(file)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > manifest.MaxSize {
		return "", fmt.Errorf("%s is not a file of at most 1 MiB", file)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	m, err := manifest.Parse(data)
	if err != nil {
		return "", err
	}
	return m.Version, nil
}

func hasManifest(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), hermes.ManifestFile) })
}

// searchDepth bounds the search for manifests, since a mistyped source can be a
// whole disk.
const searchDepth = 4

// locateOnDisk finds the one sub-folder with a manifest. It comes before the
// snapshot so that nothing of a directory without one is stored.
func (r *resolver) locateOnDisk(ctx context.Context) error {
	var dirs []string
	var search func(dir string, depth int)
	search = func(dir string, depth int) {
		abs := filepath.Join(r.src.Location, dir)
		if hasManifest(abs) {
			dirs = append(dirs, dir)
		} else if depth < searchDepth && ctx.Err() == nil {
			entries, _ := os.ReadDir(abs) // a folder that cannot be read cannot be installed
			for _, e := range entries {
				if e.IsDir() && e.Name()[0] != '.' && !hermes.IsCache(e.Name()) {
					search(path.Join(dir, e.Name()), depth+1)
				}
			}
		}
	}
	if !r.located {
		search("", 0)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(dirs) == 0:
		return problem.New("%s has no %s", filepath.Join(r.src.Location, r.dir), hermes.ManifestFile).
			FlagHint("a distribution has that file at its top; for one in a sub-folder, give --path")
	case len(dirs) > 1:
		return (&ambiguity{dirs}).explain(r.src.Location)
	}
	r.dir = dirs[0]
	return nil
}

// snapshot stores the files of the folder dir that may ship, and names those
// that may not. The directory may be a live profile, whose keys and memories
// must not be copied even into the store.
func (h *Home) snapshot(ctx context.Context, location, dir string, library bool) (id blob.ID, leftOut []problem.Omission, warnings []problem.Finding, err error) {
	ours := map[string]bool{}
	for _, own := range []string{h.Root(), h.hermes.DistroPath("")} {
		if rel, err := filepath.Rel(location, own); err == nil {
			ours[filepath.ToSlash(rel)] = true
		}
	}
	keep := func(name string) bool {
		rel, inside := name, true
		if dir != "" {
			rel, inside = strings.CutPrefix(name, dir+"/")
			if !inside {
				rel = withinNearestProfile(location, name)
			}
		}
		class := hermes.Classify(rel)
		if class == hermes.Shippable || library && class != hermes.Credential {
			return !ours[name]
		}
		if inside {
			leftOut = append(leftOut, problem.Omission{Path: rel, Reason: class.String()})
		}
		return false
	}
	h.log.Info("reading", "source", location)
	listed, err := worktree.Files(ctx, h.store.Git(), location, h.hermes.UserHome)
	if err != nil {
		warnings = append(warnings, problem.Finding{
			Rule: "checkout-unreadable", Message: fmt.Sprintf("only the .gitignore files of %s count, because %v", location, err),
		})
	}
	id, err = h.store.Repo(location, nil).Snapshot(ctx, gitstore.Selection{
		Folder: dir, Listed: listed, Keep: keep,
		MaxFiles: payload.MaxFiles, MaxDepth: payload.MaxDepth, MaxFileSize: payload.MaxFileSize, MaxTotalSize: payload.MaxSize,
	})
	if err != nil {
		return id, nil, nil, fmt.Errorf("cannot read %s: %w", location, err)
	}
	return id, leftOut, warnings, nil
}

// withinNearestProfile returns the path by which a link's target outside the
// distribution is classified: from the distribution that holds it, if one does.
// The profiles folder of a collection is not Hermes's.
func withinNearestProfile(location, name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(location, dir, hermes.ManifestFile)); err == nil {
			return name[len(dir)+1:]
		}
	}
	return strings.TrimPrefix(name, "profiles/")
}
