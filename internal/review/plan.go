package review

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// Item is a capability in the words of a plan. It converts to install.Capability,
// which describes the fields.
type Item struct {
	Kind, Name, Change                       string
	Details                                  []string
	Rule, Path, Level, Effect, Title, Within string
}

// Summary is the review of one comparison.
type Summary struct {
	Items        []Item // hidden text first, and then as Changes orders them
	Instructions []Instruction
}

// Widens reports whether any capability does more than narrow.
func (s Summary) Widens() bool {
	return slices.ContainsFunc(s.Items, func(i Item) bool { return i.Level != Narrows })
}

// Comparison reviews what the steps write against what is on disk. So it reports
// the result of a merge, not the incoming files as they were shipped. In the
// texts, as in a diff, a conflict counts as settled for their side.
func Comparison(ctx context.Context, in reconcile.Input, res *reconcile.Result, kind target.Kind) (Summary, error) {
	files, contents := FilesOf(in.Dir, res)
	settled := slices.Clone(files)
	for _, step := range res.Preview(in.Incoming) {
		if step.Kind != reconcile.Conflicted {
			continue
		}
		if i := slices.IndexFunc(files, func(f File) bool { return f.Path == step.Path }); i >= 0 {
			settled[i].New = step.New
		}
	}
	return summarize(ctx, files, settled, contents, kind)
}

// Summarize reviews a change to files.
func Summarize(ctx context.Context, files []File, contents blob.Source, kind target.Kind) (Summary, error) {
	return summarize(ctx, files, files, contents, kind)
}

// summarize takes the capabilities from files, and the texts from forTexts.
func summarize(ctx context.Context, files, forTexts []File, contents blob.Source, kind target.Kind) (Summary, error) {
	found, err := Changes(files, contents, kind)
	if err != nil {
		return Summary{}, err
	}
	texts, err := ReadTexts(ctx, forTexts, contents, kind)
	if err != nil {
		return Summary{}, err
	}
	return Summary{Items(texts.Hidden, found), texts.Instructions}, nil
}

// AsNew returns the change that brings every file of a tree, in order.
func AsNew(tree blob.Tree) []File {
	files := make([]File, 0, len(tree))
	for _, name := range tree.Paths() {
		files = append(files, File{Path: name, New: tree[name]})
	}
	return files
}

// Step returns the change from what one set of files leaves to what another does.
func Step(before, after []File) []File {
	byPath := map[string]File{}
	for _, f := range before {
		byPath[f.Path] = File{Path: f.Path, Old: f.New}
	}
	for _, f := range after {
		byPath[f.Path] = File{Path: f.Path, Old: byPath[f.Path].Old, New: f.New}
	}
	var files []File
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		files = append(files, byPath[name])
	}
	return files
}

// Items words hidden text and capabilities, in that order.
func Items(hidden []Hidden, found []Capability) (items []Item) {
	for _, h := range hidden {
		detail := h.String()
		if h.Line > 0 {
			detail += fmt.Sprintf(", on line %d", h.Line)
		}
		items = append(items, Item{
			Kind: HiddenText, Name: h.Path, Change: h.Change, Details: []string{detail}, Rule: HiddenText, Path: h.Path,
			Level: High, Effect: "only the model sees it",
		})
	}
	for _, c := range found {
		items = append(items, c.item())
	}
	return items
}

func (c Capability) item() Item {
	return Item{
		Kind: c.Kind, Name: c.Name, Change: c.Change, Details: c.Details(), Rule: c.Rule, Path: c.Path,
		Level: c.Level, Effect: c.Effect, Title: c.Title, Within: c.Within,
	}
}

// Add puts a capability after the others of its level.
func (s *Summary) Add(c Capability) {
	at := len(s.Items)
	for at > 0 && slices.Index(levelOrder, s.Items[at-1].Level) > slices.Index(levelOrder, c.Level) {
		at--
	}
	s.Items = slices.Insert(s.Items, at, c.item())
}

// FilesOf returns the steps, and then the files that stay: the shipped ones,
// and the settings and jobs in force, which may be the user's own.
func FilesOf(dir string, res *reconcile.Result) ([]File, blob.Source) {
	staying, inForce := make(blob.Tree, len(res.Bases)), blob.Memory{}
	maps.Copy(staying, res.Bases)
	files := make([]File, 0, len(staying))
	for _, s := range res.Steps {
		files = append(files, File{Path: s.Path, From: s.From, Old: s.Old, New: s.New})
	}
	for _, name := range []string{hermes.ConfigFile, hermes.JobsFile} {
		i := slices.IndexFunc(files, func(f File) bool { return f.Path == name })
		if i >= 0 && files[i].Old != files[i].New {
			continue
		}
		// Read through a link, as Hermes does. What cannot be read, Hermes cannot use.
		if data, err := blob.ReadPath(filepath.Join(dir, name)); err == nil {
			staying[name] = inForce.Add(data)
			files = slices.DeleteFunc(files, func(f File) bool { return f.Path == name })
		}
	}
	for _, f := range files {
		delete(staying, f.Path)
	}
	for _, name := range staying.Paths() {
		files = append(files, File{Path: name, Old: staying[name], New: staying[name]})
	}
	return files, blob.Sources{inForce, res}
}
