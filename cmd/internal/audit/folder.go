package audit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// folder is the files that Hermes can load from a profile or a folder of shared
// skills. Like Hermes, it reads through links.
type folder struct {
	dir  string
	kind target.Kind

	files   blob.Tree
	paths   []string // those of files, in order
	byID    map[blob.ID]string
	skills  []skill.Skill   // by their paths from dir
	bundled map[string]bool // the skills that are Hermes's own; they are not among files
	faults  map[string]error

	private map[string]bool // real paths that are never read
	visited map[string]bool
}

// readFolder takes, of a profile, what makes an agent and what its release shipped.
// The rest can be vast, and belongs to the agent's work.
func readFolder(ctx context.Context, dir string, kind target.Kind, shipped blob.Tree, private map[string]bool) *folder {
	f := &folder{
		dir: dir, kind: kind, private: private,
		files: blob.Tree{}, byID: map[blob.ID]string{}, bundled: map[string]bool{}, faults: map[string]error{}, visited: map[string]bool{},
	}
	if _, err := os.Lstat(f.abs(hermes.ConfigFile)); errors.Is(err, fs.ErrPermission) { // say it once, not for each path
		f.fail(".", err)
		return f
	}
	skillsDir, starts := ".", []string{"."}
	if kind == target.Profile {
		skillsDir, starts = hermes.SkillsDir, slices.Concat(hermes.AgentPaths(), []string{hermes.DesktopPluginsDir}, shipped.Paths())
	}
	found, err := skill.Find(f.abs(skillsDir))
	f.fail(skillsDir, err)
	bundled := skill.ReadBundled(dir)
	for _, s := range found {
		s.Dir = path.Join(skillsDir, s.Dir)
		f.skills, starts = append(f.skills, s), append(starts, s.Dir) // it may lie in a folder that the walk passes over
		f.bundled[s.Dir] = kind == target.Profile && !shipped[s.Dir+"/"+hermes.SkillFile].Exists() && bundled.Unedited(s.Dir)
	}
	for _, name := range starts {
		f.visit(ctx, name, "", nil)
	}
	f.paths = f.files.Paths()
	return f
}

func (f *folder) abs(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

// fail notes an error, unless it says that there is nothing for Hermes to load either.
func (f *folder) fail(name string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		f.faults[name] = err
	}
}

// visit takes a file or a folder. real is its path without links, or "" if that is
// not known. parents are the real paths of the folders on the way to it.
func (f *folder) visit(ctx context.Context, name, real string, parents []string) {
	if f.visited[name] || f.bundled[name] || ctx.Err() != nil {
		return
	}
	if len(f.visited) >= payload.MaxFiles {
		f.fail(".", fmt.Errorf("it has more than %d files, and the rest were not read", payload.MaxFiles))
		return
	}
	f.visited[name] = true
	info, err := os.Stat(f.abs(name))
	if err == nil && real == "" {
		real, err = filepath.EvalSymlinks(f.abs(name))
	}
	switch {
	case err != nil:
		f.fail(name, err)
	case f.isPrivate(real):
		f.fail(name, errors.New("it leads to memories or sessions, which an audit does not read"))
	case info.Mode().IsRegular():
		file, err := blob.DescribePath(real)
		f.fail(name, err)
		f.files.Set(name, file)
		f.byID[file.ID] = real
	case !info.IsDir():
		f.fail(name, errors.New("it is neither a file nor a folder"))
	case !slices.Contains(parents, real):
		entries, err := os.ReadDir(real)
		f.fail(name, err)
		for _, entry := range entries {
			child, childReal := path.Join(name, entry.Name()), ""
			if entry.Type().IsRegular() || entry.Type() == fs.ModeDir {
				childReal = filepath.Join(real, entry.Name())
			}
			if !f.passesOver(child) {
				f.visit(ctx, child, childReal, append(parents, real))
			}
		}
	}
}

func (f *folder) isPrivate(real string) bool {
	for ; real != filepath.Dir(real); real = filepath.Dir(real) {
		if f.private[real] {
			return true
		}
	}
	return false
}

// passesOver reports whether an entry of a folder is a key, bookkeeping or a cache.
// A plugin or hook loads under any name, even one of those.
func (f *folder) passesOver(name string) bool {
	role, base := name, path.Base(name)
	if f.kind == target.Library {
		role = hermes.SkillsDir + "/" + name
	}
	holdsCode := slices.Contains([]string{"plugins", "plugins/model-providers", "hooks", hermes.DesktopPluginsDir}, path.Dir(role))
	if holdsCode && base != "__pycache__" {
		info, _ := os.Stat(f.abs(name)) // what cannot be reached is judged by its name
		if info != nil && info.IsDir() {
			return false
		}
	}
	if inCategory, _ := path.Match("plugins/*/*", role); inCategory {
		if manifests, _ := fs.Glob(os.DirFS(f.abs(name)), "plugin.*"); manifests != nil { // the pattern is valid
			return false
		}
	}
	class := hermes.Classify(role)
	isBookkeeping := class != hermes.Shippable && hermes.Classify(path.Dir(role)) == hermes.Shippable
	return class == hermes.Credential || isBookkeeping || base == ".git" || hermes.IsCache(base) || f.kind == target.Library && name == hermes.DistroState
}

// Open implements blob.Source.
func (f *folder) Open(id blob.ID) (io.ReadCloser, error) { return os.Open(f.byID[id]) }

// under returns the path of a file, or those in a folder.
func (f *folder) under(name string) []string {
	switch {
	case name == ".":
		return f.paths
	case f.files[name].Exists():
		return []string{name}
	}
	first, _ := slices.BinarySearch(f.paths, name+"/")
	end, _ := slices.BinarySearch(f.paths, name+"0") // the byte after the slash
	return f.paths[first:end]
}

// digest does not depend on where the file or folder lies.
func (f *folder) digest(name string) string {
	sum := sha256.New()
	for _, p := range f.under(name) {
		rel, _ := filepath.Rel(name, p) // p lies at or under name
		fmt.Fprintf(sum, "%s %s\x00", f.files[p].ID, filepath.ToSlash(rel))
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}
