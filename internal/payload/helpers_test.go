package payload

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

const named = "name: bot\n"

// files maps paths to contents. "-> TARGET" stands for a link.
type files = gittest.Files

// memory holds trees that git would not write, and counts look-ups.
type memory struct {
	blob.Memory
	trees     map[blob.ID][]blob.Entry
	sizes     map[blob.ID]int64 // claimed in place of the real ones
	sizeCalls atomic.Int64
}

func newMemory() *memory {
	return &memory{Memory: blob.Memory{}, trees: map[blob.ID][]blob.Entry{}, sizes: map[blob.ID]int64{}}
}

func (m *memory) List(id blob.ID) ([]blob.Entry, error) {
	entries, ok := m.trees[id]
	if !ok {
		_, err := m.Open(id)
		return nil, err
	}
	return entries, nil
}

func (m *memory) Size(id blob.ID) (int64, error) {
	m.sizeCalls.Add(1)
	if size, ok := m.sizes[id]; ok {
		return size, nil
	}
	data, err := blob.Read(m, id)
	return int64(len(data)), err
}

func (m *memory) file(name, content string) blob.Entry {
	if target, ok := strings.CutPrefix(content, "-> "); ok {
		return blob.Entry{Name: name, Kind: blob.Link, ID: m.Add([]byte(target)).ID}
	}
	return blob.Entry{Name: name, ID: m.Add([]byte(content)).ID}
}

func (m *memory) folder(name string, entries ...blob.Entry) blob.Entry {
	id := blob.Sum(fmt.Append(nil, "tree", entries))
	m.trees[id] = entries
	return blob.Entry{Name: name, Kind: blob.Folder, ID: id}
}

// top returns the tree of a distribution that holds the entries.
func (m *memory) top(entries ...blob.Entry) blob.ID {
	return m.folder("", append(entries, m.file("distribution.yaml", named))...).ID
}

func (m *memory) tree(all files) blob.ID {
	var entries []blob.Entry
	folders := map[string]files{}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		name, rest, nested := strings.Cut(path, "/")
		if !nested {
			entries = append(entries, m.file(name, all[path]))
			continue
		}
		if folders[name] == nil {
			folders[name] = files{}
		}
		folders[name][rest] = all[path]
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		entries = append(entries, blob.Entry{Name: name, Kind: blob.Folder, ID: m.tree(folders[name])})
	}
	return m.folder("", entries...).ID
}

// fetch brings a repository's HEAD into a store, as an install would.
func fetch(t testing.TB, repo *gittest.Repo) (blob.Objects, blob.ID) {
	t.Helper()
	store := gitstore.New(t.TempDir(), gitstore.Git{Environ: gittest.Environ(t.TempDir())})
	t.Cleanup(func() { store.Close() })
	objects := store.Repo(repo.URL(), nil)
	refs, err := objects.Refs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if err := objects.Fetch(t.Context(), refs.Default); err != nil {
		t.Fatal(err)
	}
	commit, err := objects.Commit(refs.Default.Commit)
	if err != nil {
		t.Fatal(err)
	}
	return objects, commit.Tree
}

// renderGit renders files that went through real git.
func renderGit(t *testing.T, all files) *Payload {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit(all)
	objects, root := fetch(t, repo)
	p, err := Render(t.Context(), objects, root, "", Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// try renders the folder dir of files, which get a manifest if dir is the top.
func try(t *testing.T, all files, dir string, opts Options) (*Payload, error) {
	t.Helper()
	if _, ok := all["distribution.yaml"]; !ok && dir == "" {
		all = maps.Clone(all)
		all["distribution.yaml"] = named
	}
	m := newMemory()
	return Render(t.Context(), m, m.tree(all), dir, opts)
}

func render(t *testing.T, all files, dir string, opts Options) *Payload {
	t.Helper()
	p, err := try(t, all, dir, opts)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// contents reads the payload back, and checks each file's id and size.
func contents(t *testing.T, p *Payload) files {
	t.Helper()
	all := files{}
	for path, f := range p.Files {
		data, err := blob.Read(p, f.ID)
		if err != nil || blob.Sum(data) != f.ID || int64(len(data)) != f.Size {
			t.Fatalf("%s is not as described: %v", path, err)
		}
		all[path] = string(data)
	}
	return all
}

func leftOut(p *Payload) string {
	var paths []string
	for _, o := range p.LeftOut {
		paths = append(paths, o.Path)
	}
	return strings.Join(paths, " ")
}

// rules leaves out release-empty, which most of these small releases earn.
func rules(findings []problem.Finding) string {
	var all []string
	for _, f := range findings {
		if f.Rule != "release-empty" {
			all = append(all, f.Rule+"@"+problem.Where(f.Path, f.Line))
		}
	}
	return strings.Join(all, " ")
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// refused checks that err gives the cause and a next step.
func refused(t *testing.T, err error, want string) {
	t.Helper()
	if _, hints := problem.Advice(err); err == nil || !strings.Contains(err.Error(), want) || len(hints) == 0 {
		t.Errorf("got %v with hints %q, want %q", err, hints, want)
	}
}

func utf16(s string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	return encoded
}
