package adopt

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

// repo holds commits in memory, and counts the trees that are read.
type repo struct {
	blobs blob.Memory
	trees map[blob.ID][]blob.Entry
	lists atomic.Int64
}

func newRepo() *repo { return &repo{blobs: blob.Memory{}, trees: map[blob.ID][]blob.Entry{}} }

func (r *repo) Open(id blob.ID) (io.ReadCloser, error) { return r.blobs.Open(id) }
func (r *repo) Size(id blob.ID) (int64, error)         { return int64(len(r.blobs[id])), nil }
func (r *repo) List(id blob.ID) ([]blob.Entry, error)  { r.lists.Add(1); return r.trees[id], nil }

// commit stores files as a tree. The content "-> X" is a link.
func (r *repo) commit(files map[string]string) blob.ID {
	var entries []blob.Entry
	folders := map[string]map[string]string{}
	for path, content := range files {
		if name, rest, nested := strings.Cut(path, "/"); nested {
			if folders[name] == nil {
				folders[name] = map[string]string{}
			}
			folders[name][rest] = content
		} else if target, ok := strings.CutPrefix(content, "-> "); ok {
			entries = append(entries, blob.Entry{Name: name, Kind: blob.Link, ID: r.blobs.Add([]byte(target)).ID})
		} else {
			entries = append(entries, blob.Entry{Name: name, ID: r.blobs.Add([]byte(content)).ID})
		}
	}
	for name, inner := range folders {
		entries = append(entries, blob.Entry{Name: name, Kind: blob.Folder, ID: r.commit(inner)})
	}
	slices.SortFunc(entries, func(a, b blob.Entry) int { return strings.Compare(a.Name, b.Name) })
	id := blob.Sum(fmt.Append(nil, entries))
	r.trees[id] = entries
	return id
}

func TestAWalkGivesWhatWholeRenderingsDo(t *testing.T) {
	texts := []string{"", "1", "2"} // "" removes the file
	choices := map[string][]string{
		"bot/distribution.yaml": {"name: bot\n", "name: bot\nversion: 2.0.0\n", "name: bot\ndistribution_owned: [skills/a]\n", "name: bot\n", "["},
		"bot/skills/link":       {"", "", "", "-> ../../shared", "-> a"},
		"bot/SOUL.md":           texts, "bot/skills/a/SKILL.md": texts, "bot/skills/b/c/SKILL.md": texts, "bot/skills/b/x": texts,
		"bot/memories/m": texts, "bot/Config.yaml": texts, "shared/x": texts, "other": texts,
	}
	paths := slices.Sorted(maps.Keys(choices))
	random, r := rand.New(rand.NewPCG(1, 2)), newRepo()
	files, got := map[string]string{"bot/distribution.yaml": "name: bot\n"}, blob.Tree{}
	w, valid := Walk{Objects: r}, 0
	for step := range 1000 {
		path := paths[random.IntN(len(paths))]
		if files[path] = choices[path][random.IntN(len(choices[path]))]; files[path] == "" {
			delete(files, path)
		}
		root := r.commit(files)
		want, errWhole := payload.Render(t.Context(), r, root, "bot", payload.Options{Verbatim: true})
		changes, _, err := w.Step(t.Context(), root, "bot")
		if (err == nil) != (errWhole == nil) {
			t.Fatalf("step %d, %q: the walk gave %v, and a rendering %v", step, files, err, errWhole)
		}
		for path, f := range changes {
			got.Set(path, f)
		}
		if err == nil {
			valid++
			if !maps.Equal(got, want.Files) {
				t.Fatalf("step %d, %q: the walk has %q, want %q", step, files, got.Paths(), want.Files.Paths())
			}
		}
	}
	if valid < 300 {
		t.Errorf("only %d revisions were valid", valid)
	}
}

func TestAStepReadsOnlyWhatChanged(t *testing.T) {
	r, files := newRepo(), map[string]string{"distribution.yaml": "name: bot\n"}
	for i := range 500 {
		files[fmt.Sprintf("skills/s%d/SKILL.md", i)] = fmt.Sprint(i)
	}
	w := Walk{Objects: r}
	_, _, err := w.Step(t.Context(), r.commit(files), "")
	expect.NoError(t, err)
	files["skills/s7/SKILL.md"] = "changed"
	r.lists.Store(0)
	changes, _, err := w.Step(t.Context(), r.commit(files), "")
	expect.NoError(t, err)
	expect.Equal(t, "changes", changes.Paths(), []string{"skills/s7/SKILL.md"})
	expect.Equal(t, "trees read", r.lists.Load(), 6)
}

func TestAFailedReadIsNoFlawOfTheRevision(t *testing.T) {
	r := newRepo()
	root := r.commit(map[string]string{"distribution.yaml": "name: bot\n"})
	clear(r.blobs)
	if _, _, err := (&Walk{Objects: r}).Step(t.Context(), root, ""); !errors.Is(err, ErrUnreadable) {
		t.Errorf("got %v", err)
	}
}
