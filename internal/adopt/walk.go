package adopt

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// Walk goes through the revisions of a distribution, and gives their files as
// Hermes's installer would have copied them. A step costs what differs from the
// revision before, because only those entries are rendered.
type Walk struct {
	Objects blob.Objects

	files blob.Tree
	root  blob.ID
	dir   string
	owned []string
	// linked says that the files depend on a link, whose target can change
	// without any change on the way to the link.
	linked bool
	// trees holds those that were compared. Most are needed again, by the step that
	// next changes their folder, and that is their last use.
	trees map[blob.ID][]blob.Entry
	// manifests holds those that were read, as each rendering asks for one.
	manifests blob.Memory
}

// ErrUnreadable marks a failure to read a revision, as opposed to a flaw in it.
var ErrUnreadable = errors.New("cannot read the history")

// Step moves to the folder dir of the commit whose tree is root. It returns the
// paths that differ from the last step's, an absent File for one that is gone.
// After an error the walk is where it was.
func (w *Walk) Step(ctx context.Context, root blob.ID, dir string) (changes blob.Tree, m *manifest.Manifest, err error) {
	changes, m, ok := w.partly(ctx, root, dir)
	if !ok {
		whole := &view{Objects: w.Objects}
		all, err := payload.Render(ctx, whole, root, dir, payload.Options{Known: w.files, Verbatim: true})
		if failure := whole.failure.Load(); failure != nil {
			return nil, nil, fmt.Errorf("%w: %w", ErrUnreadable, *failure)
		}
		if err != nil {
			return nil, nil, err
		}
		changes, m = difference(w.files, all.Files), all.Manifest
		w.linked = whole.followed.Load()
	}
	if w.files == nil {
		w.files, w.trees, w.manifests = blob.Tree{}, map[blob.ID][]blob.Entry{}, blob.Memory{}
	}
	for path, f := range changes {
		w.files.Set(path, f)
	}
	w.root, w.dir, w.owned = root, dir, m.DistributionOwned
	return changes, m, nil
}

// partly compares the two revisions without the entries that they share. It
// returns false if that does not tell, or fails: a whole rendering then decides.
func (w *Walk) partly(ctx context.Context, root blob.ID, dir string) (blob.Tree, *manifest.Manifest, bool) {
	if w.files == nil || w.linked || dir != w.dir {
		return nil, nil, false
	}
	v := &view{Objects: w.Objects, cut: map[blob.ID][]blob.Entry{}, kept: w.trees, manifests: w.manifests}
	roots, err := v.withoutShared([2]blob.ID{w.root, root}, strings.FieldsFunc(dir, func(c rune) bool { return c == '/' }), true)
	if err != nil {
		return nil, nil, false
	}
	var sides [2]*payload.Payload
	for i, root := range roots {
		if sides[i], err = payload.Render(ctx, v, root, dir, payload.Options{Known: w.files, Verbatim: true}); err != nil {
			return nil, nil, false
		}
	}
	m := sides[1].Manifest
	return difference(sides[0].Files, sides[1].Files), m, !v.followed.Load() && slices.Equal(m.DistributionOwned, w.owned)
}

func difference(before, after blob.Tree) blob.Tree {
	changes := maps.Clone(after)
	for path, f := range before {
		if after[path] == f {
			delete(changes, path)
		} else {
			changes[path] = after[path]
		}
	}
	return changes
}

// view adds cut-down trees to a repository, and notices a link that is followed
// and a read that fails.
type view struct {
	blob.Objects
	cut       map[blob.ID][]blob.Entry
	kept      map[blob.ID][]blob.Entry
	manifests blob.Memory
	links     sync.Map // the ids of those that were listed
	followed  atomic.Bool
	failure   atomic.Pointer[error] // of a read
}

func (v *view) noted(err error) error {
	if err != nil {
		v.failure.Store(&err)
	}
	return err
}

func (v *view) List(tree blob.ID) (entries []blob.Entry, err error) {
	entries, ok := v.cut[tree]
	if !ok {
		entries, err = v.Objects.List(tree)
	}
	for _, e := range entries {
		if e.Kind == blob.Link {
			v.links.Store(e.ID, true)
		}
	}
	return entries, v.noted(err)
}

func (v *view) Open(id blob.ID) (io.ReadCloser, error) {
	if _, ok := v.links.Load(id); ok {
		v.followed.Store(true)
	}
	content, err := blob.Sources{v.manifests, v.Objects}.Open(id)
	return content, v.noted(err)
}

func (v *view) Size(id blob.ID) (int64, error) {
	if data, ok := v.manifests[id]; ok {
		return int64(len(data)), nil
	}
	size, err := v.Objects.Size(id)
	return size, v.noted(err)
}

// remember reads a manifest of ordinary size, unless it has been read. A failure
// is left for the rendering to meet.
func (v *view) remember(id blob.ID) {
	const ordinary = 16 << 10
	if _, ok := v.manifests[id]; ok {
		return
	}
	if content, err := v.Objects.Open(id); err == nil {
		defer content.Close()
		if data, err := io.ReadAll(io.LimitReader(content, ordinary)); err == nil && len(data) < ordinary {
			v.manifests[id] = data
		}
	}
}

// withoutShared returns two trees less the entries that are equal in both. If
// they lead to the distribution, way holds the names from them down to its folder;
// that way and the manifest always stay.
func (v *view) withoutShared(trees [2]blob.ID, way []string, leads bool) (cut [2]blob.ID, err error) {
	var lists [2][]blob.Entry
	for i, id := range trees {
		if lists[i] = v.kept[id]; lists[i] == nil {
			lists[i], err = v.Objects.List(id)
		}
		if err != nil {
			return cut, err
		}
	}
	delete(v.kept, trees[0])
	v.kept[trees[1]] = lists[1]
	places := make(map[string]int, len(lists[0]))
	for i, e := range lists[0] {
		places[e.Name] = i
	}
	lists = [2][]blob.Entry{slices.Clone(lists[0]), slices.Clone(lists[1])}
	for j := range lists[1] {
		i, ok := places[lists[1][j].Name]
		if !ok {
			continue
		}
		a, b := &lists[0][i], &lists[1][j]
		above := leads && len(way) > 0
		switch onWay := above && a.Name == way[0]; {
		case leads && !above && strings.EqualFold(a.Name, hermes.ManifestFile):
			v.remember(b.ID)
		case !onWay && (above || *a == *b):
			*a, *b = blob.Entry{}, blob.Entry{}
		case a.Kind == blob.Folder && b.Kind == blob.Folder:
			inner, err := v.withoutShared([2]blob.ID{a.ID, b.ID}, way[min(1, len(way)):], onWay)
			if err != nil {
				return cut, err
			}
			a.ID, b.ID = inner[0], inner[1]
		}
	}
	for i, list := range lists {
		cut[i] = blob.Sum(binary.AppendUvarint(nil, uint64(len(v.cut)))) // a blob's id, so no real tree has it
		v.cut[cut[i]] = slices.DeleteFunc(list, func(e blob.Entry) bool { return e == blob.Entry{} })
	}
	return cut, nil
}
