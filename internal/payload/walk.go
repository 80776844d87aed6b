package payload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// The entries that make up a profile. One in another letter case takes its
// standard name: left as it is, Hermes would overlook it on Linux, and elsewhere
// read a file that was never converted or reviewed.
var (
	standardFiles = []string{hermes.ManifestFile, hermes.SoulFile, hermes.ConfigFile, hermes.MCPFile, hermes.ProfileFile, hermes.JobsFile}
	standardPaths = append([]string{hermes.SkillsDir, hermes.CronDir}, standardFiles...)
)

// walker selects the files of a distribution without reading them.
type walker struct {
	*Payload
	*commit
	budget
	top     *place
	library bool
	files   []file
	next    []*folder
}

type file struct {
	path string
	blob.File
	inLFS  bool // it is only a pointer
	hasBOM bool // it is a prompt, and starts with a byte order mark
}

// folder is a folder of the payload that is still to be listed.
type folder struct {
	path   string
	depth  int
	parent *folder
	real   *place
	linked bool   // reached through a link, so real is somewhere else than path
	owned  *owned // its node in distribution_owned, if any
	whole  bool   // all that it holds is selected
}

// walk goes level by level, so that each level's trees are read in parallel.
func (w *walker) walk(ctx context.Context, m manifestFile) error {
	top := &folder{real: w.top, whole: true}
	if m.Manifest != nil && len(m.DistributionOwned) > 0 {
		top.owned = &owned{}
		for _, path := range m.DistributionOwned {
			top.owned.add(path).listed = true
		}
		top.whole = top.owned.listed
	}
	names := map[string]string{}
	for level := []*folder{top}; len(level) > 0; level, w.next = w.next, nil {
		if err := w.preload(ctx, level); err != nil {
			return err
		}
		coming := 0
		for _, f := range level {
			coming += len(w.trees[f.real.ID].entries)
		}
		if err := w.expect(coming); err != nil {
			return err
		}
		for _, f := range level {
			clear(names)
			for _, e := range w.trees[f.real.ID].entries {
				if err := w.visit(f, e, names); err != nil {
					return err
				}
			}
		}
	}
	if top.owned != nil {
		w.reportMissing(top.owned, m)
	}
	return nil
}

// visit selects, omits or refuses one entry. Names maps the paths taken so far
// in its folder to how the release spells them.
func (w *walker) visit(in *folder, e blob.Entry, names map[string]string) error {
	spelt := join(in.path, e.Name)
	if err := w.spend(spelt, in.depth+1); err != nil {
		return err
	}
	standard := ""
	if !w.library && (in.depth == 0 || in.path == hermes.CronDir) {
		standard = standardName(spelt)
	}
	path := cmp.Or(standard, spelt)
	node := in.owned.visit(e.Name)
	always := in.depth == 0 && (isManifest(e.Name) || !w.library && hermes.IsEnvTemplate(e.Name))
	// A folder or link of the lock's name is another tool's, and is selected like any other.
	always = always || in.depth == 0 && e.Name == hermes.LockFile && (e.Kind == blob.Regular || e.Kind == blob.Executable)
	whole := always || in.whole || node != nil && node.listed

	// A name such as ".." makes a path that cannot be classified.
	unsafe := unsafeName(e.Name)
	if !always && (unsafe == "" || !whole) {
		reason := exclusion(path, w.library)
		switch {
		case reason != "":
		case in.depth == 0 && node == nil && strings.HasPrefix(fold(e.Name), ".git"):
			reason = GitFile
		case !whole && node == nil:
			reason = NotOwned
			if standard != "" && path != hermes.ProfileFile {
				w.warn("owned-omits-standard", spelt, 0, "is not installed, because distribution_owned does not list it",
					"add it to distribution_owned")
			}
		}
		if reason != "" {
			w.omit(spelt, reason)
			return nil
		}
	}

	if unsafe != "" {
		return problem.At(spelt, 0, "%s", unsafe).AuthorCan(renameHint)
	}
	if other, taken := names[path]; taken {
		return duplicateName(other, spelt)
	}
	names[path] = spelt
	if path != spelt {
		w.warn("name-case", spelt, 0, fmt.Sprintf("is taken as %s, the only spelling that Hermes reads on every system", path),
			"rename it to "+path)
	}

	real, err := w.target(in, e, spelt)
	if real == nil {
		return err
	}
	isFolder := real.Kind == blob.Folder
	switch {
	case real.Kind == blob.Submodule:
		return w.omitSubmodule(in, spelt)
	case isFolder && (always || slices.Contains(standardFiles, standard)):
		return wrongKind(spelt, "file")
	case !isFolder && in.depth == 0 && !w.library && slices.Contains(hermes.ProfileDirs(), fold(path)):
		return wrongKind(spelt, "folder")
	case isFolder:
		w.next = append(w.next, &folder{
			path: path, depth: in.depth + 1, parent: in, real: real,
			linked: in.linked || e.Kind == blob.Link, owned: node, whole: whole,
		})
	case !whole:
		w.omit(spelt, NotOwned)
	case in.depth == 0 && isManifest(e.Name):
	case len(w.files) == MaxFiles:
		return problem.New("the release has more than 200,000 files").AuthorCan(shrinkHint)
	default:
		w.files = append(w.files, file{path: path, File: blob.File{ID: real.ID, Exec: real.Kind == blob.Executable}})
	}
	return nil
}

// target returns what to copy for an entry, or nil if it is refused or omitted.
func (w *walker) target(in *folder, e blob.Entry, path string) (*place, error) {
	entry := &place{e, in.real}
	if in.linked {
		if err := w.step(); err != nil {
			return nil, err
		}
		if reason := w.exclusionAt(entry); reason != "" {
			w.omit(path, reason)
			return nil, nil
		}
	}
	real, err := w.resolve(path, entry)
	if err != nil || e.Kind != blob.Link {
		return real, err
	}
	if reason := w.exclusionAt(real); reason != "" {
		return nil, w.badLink(path, entry, linkError("leads to something that never installs ("+reason+")"))
	}
	if real.Kind == blob.Folder {
		prefix := join(w.realPath(real), "")
		for f := in; f != nil; f = f.parent {
			if (f == in || f.linked || f.parent == nil) && strings.HasPrefix(join(w.realPath(f.real), ""), prefix) {
				return nil, w.badLink(path, entry, linkCircular)
			}
		}
	}
	return real, nil
}

// exclusionAt is exclusion for a link's target. It classifies the target by its
// path in the enclosing distribution, which may be another in the repository.
// Outside any distribution, only credentials are excluded.
func (w *walker) exclusionAt(p *place) string {
	full := w.realPath(p)
	for dir := p.parent; dir != nil; dir = dir.parent {
		if len(w.trees[dir.ID].manifests) > 0 {
			if path := p.below(dir); dir != p.parent || !hermes.IsEnvTemplate(path) {
				return exclusion(path, w.library)
			}
			return ""
		}
	}
	return exclusion(full, true)
}

// exclusion says why a path never installs, or returns "".
func exclusion(path string, credentialsOnly bool) string {
	if !isASCII(path) {
		path = fold(path) // macOS takes "ſessions" for "sessions"
	}
	ours := blob.Within(strings.ToLower(path), hermes.DistroState)
	if class := hermes.Classify(path); ours || class == hermes.Credential || class != hermes.Shippable && !credentialsOnly {
		return class.String()
	}
	return ""
}

// standardName returns the standard spelling of path, or "" if it has none.
func standardName(path string) string {
	folded := fold(path)
	for _, name := range standardPaths {
		if strings.EqualFold(folded, name) {
			return name
		}
	}
	return ""
}

// join leaves name as it is, where path.Join would clean away a "..".
func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

func duplicateName(first, second string) error {
	if first == second {
		return problem.At(first, 0, "is in the release twice").AuthorCan("commit the folder again")
	}
	return problem.At(second, 0, "differs from %q only in letter case, so it is unclear which is meant", first).
		AuthorCan("remove one of them")
}

func wrongKind(path, want string) error {
	return problem.At(path, 0, "must be a %s in a profile", want).AuthorCan(renameHint)
}
