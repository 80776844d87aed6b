package payload

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// ReadManifest reads the manifest of the folder dir, "" for the top. Its error
// wraps fs.ErrNotExist if there is no such folder or it has no manifest.
func ReadManifest(objects blob.Objects, root blob.ID, dir string) (*manifest.Manifest, error) {
	c := newCommit(objects, root)
	top, err := c.folder(dir)
	if err != nil {
		return nil, err
	}
	m, err := c.manifest(top)
	return m.Manifest, err
}

// FindManifests returns the folders that hold a manifest, sorted, with "" for
// the top. It follows no links and does not look inside a distribution, where
// another manifest would be a template or a test's.
func FindManifests(objects blob.Objects, root blob.ID) ([]string, error) {
	var (
		c           = newCommit(objects, root)
		spent       budget
		found       []string
		noManifests = map[blob.ID]bool{} // trees that need no second search
		search      func(id blob.ID, dir string, depth int) error
	)
	search = func(id blob.ID, dir string, depth int) error {
		t, err := c.tree(id)
		if err != nil {
			return err
		}
		if len(t.manifests) > 0 {
			found = append(found, dir)
			return nil
		}
		before := len(found)
		for _, e := range t.entries {
			sub := join(dir, e.Name)
			if err := spent.spend(sub, depth); err != nil {
				return problem.New("cannot search for %s: %s", hermes.ManifestFile, err.Error()).
					FlagHint("name the distribution's folder with --path")
			}
			if e.Kind == blob.Folder && !noManifests[e.ID] && depth < MaxDepth && unsafeName(e.Name) == "" && !hermes.IsCache(e.Name) {
				if err := search(e.ID, sub, depth+1); err != nil {
					return err
				}
			}
		}
		noManifests[id] = len(found) == before
		return nil
	}
	if err := search(root, "", 1); err != nil {
		return nil, err
	}
	slices.Sort(found)
	return found, nil
}

func isManifest(name string) bool {
	return fold(name) == hermes.ManifestFile
}

// manifestFile is a manifest with what later findings need to point into it.
type manifestFile struct {
	*manifest.Manifest
	name     string
	data     []byte
	findings []problem.Finding
}

func (c *commit) manifest(top *place) (manifestFile, error) {
	t, err := c.tree(top.ID)
	if err != nil {
		return manifestFile{}, err
	}
	if len(t.manifests) == 0 {
		return manifestFile{}, noManifest(top, t)
	}
	m := manifestFile{name: t.manifests[0].Name}
	if len(t.manifests) > 1 {
		return m, duplicateName(m.name, t.manifests[1].Name)
	}
	file, err := c.resolve(m.name, &place{t.manifests[0], top})
	if err != nil {
		return m, err
	}
	if file.Kind == blob.Folder || file.Kind == blob.Submodule {
		return m, wrongKind(m.name, "file")
	}
	var fits bool
	if m.data, fits, err = c.readUpTo(file.ID, manifest.MaxSize); err != nil {
		return m, err
	}
	if !fits {
		return m, problem.At(m.name, 0, "a manifest may be at most 1 MiB").Hint("move long text into a README")
	}
	if pointer().Match(m.data) {
		return m, pointerError(m.name)
	}
	m.Manifest, m.findings, err = manifest.Read(m.name, m.data)
	return m, err
}

func noManifest(top *place, t *tree) error {
	err := problem.New("%w", notExistError(fmt.Sprintf("the release has no %s", path.Join(top.below(nil), hermes.ManifestFile))))
	for _, e := range t.entries {
		if name := fold(e.Name); strings.HasPrefix(name, "distribution.y") {
			return err.Hint("it has %q; the manifest must be a file named %s", e.Name, hermes.ManifestFile)
		}
	}
	return err.FlagHint("a distribution has that file at its top; for one in a sub-folder, give --path")
}

// owned is distribution_owned as a tree of names. Letter case does not count,
// so that a list written on macOS or Windows means the same everywhere.
type owned struct {
	children map[string]*owned
	listed   bool // else it is only on the way to a listed path
	seen     bool
}

func (o *owned) add(path string) *owned {
	if path == "." {
		return o
	}
	for _, name := range strings.SplitN(fold(path), "/", MaxDepth+1) {
		if o.children == nil {
			o.children = map[string]*owned{}
		}
		if o.children[name] == nil {
			o.children[name] = &owned{}
		}
		o = o.children[name]
	}
	return o
}

// visit returns the node for an entry of o's folder, or nil.
func (o *owned) visit(name string) *owned {
	if o == nil || o.children == nil {
		return nil
	}
	child := o.children[fold(name)]
	if child != nil {
		child.seen = true
	}
	return child
}

// reportMissing warns of listed paths that the walk never met.
func (p *Payload) reportMissing(root *owned, m manifestFile) {
	line := 0
	for _, path := range m.DistributionOwned {
		if path == "." || root.add(path).seen || hermes.Classify(path) != hermes.Shippable {
			continue
		}
		if line == 0 {
			if doc, err := yamldoc.Parse(m.data); err == nil {
				line = doc.Line("distribution_owned")
			}
			line = max(line, 1)
		}
		cause, hint := "is not in the release", "commit it, or take it off the list"
		switch {
		case path == ".." || strings.HasPrefix(path, "../"):
			cause, hint = "is outside the distribution", "list a link to it instead"
		case strings.ContainsAny(path, "*?["):
			cause, hint = "matches nothing, as wildcards are not expanded", "list the folder, or each path"
		}
		p.warn("owned-missing", m.name, line, fmt.Sprintf("%q in distribution_owned %s", path, cause), hint)
	}
}
