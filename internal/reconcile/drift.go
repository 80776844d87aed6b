package reconcile

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
)

// Edited is the Kind of a drifted file whose content changed. Drift also uses
// Added, Deleted and Linked.
const Edited Kind = "edited"

// Drift lists how a directory differs from what was shipped, as steps from
// the shipped state (Old) to the local one (New). Of the user's own files it
// names only those inside a shipped skill.
func Drift(ctx context.Context, disk *Disk, base blob.Tree, blobs blob.Source, formats format.Table) ([]Step, error) {
	paths := base.Paths()
	disk.preload(ctx, paths)
	for skill := range skillsOf(base) {
		paths = append(paths, disk.skillFiles(skill)...)
	}
	slices.Sort(paths)

	var steps []Step
	for _, p := range slices.Compact(paths) {
		found := disk.Look(p)
		s := Step{Path: p, Old: base[p], New: found.File}
		switch {
		case found.Link != "":
			s.Kind, s.Within, s.New = Linked, found.Link, s.Old
		case !s.Old.Exists():
			s.Kind = Added
		case !s.New.Exists():
			s.Kind = Deleted
		case disk.Holds(p, s.Old), p == hermes.SoulFile && keepsSection(s, disk, blobs):
			continue
		default:
			changed, byValue, err := changedValues(formats.Of(p), s.Old, disk, blobs)
			if err != nil {
				return nil, err
			}
			if byValue && len(changed) == 0 {
				continue
			}
			s.Kind, s.Notes = Edited, changed
		}
		steps = append(steps, s)
	}
	return steps, cmp.Or(ctx.Err(), disk.Err())
}

// keepsSection is soul.KeepsSection for a step. A shipped file that is lost had no section.
func keepsSection(s Step, disk *Disk, blobs blob.Source) bool {
	if max(s.Old.Size, s.New.Size) > merge.MaxText {
		return false
	}
	shipped, err := blob.Read(blobs, s.Old.ID)
	return err == nil && soul.KeepsSection(shipped, disk.Read(s.Path))
}

// changedValues names the values that differ from the shipped ones. It returns
// false for plain text, and where a side is lost or does not parse.
func changedValues(file format.Format, shipped blob.File, disk *Disk, blobs blob.Source) (names []string, byValue bool, err error) {
	if !file.ByValue() || disk.Look(file.Path).Size > keyed.MaxSize {
		return nil, false, nil
	}
	data, errRead := blob.Read(blobs, shipped.ID)
	if errRead != nil && !errors.Is(errRead, fs.ErrNotExist) {
		return nil, false, errRead
	}
	base, errBase := file.Parse(data)
	mine, errMine := file.Parse(disk.Read(file.Path))
	if cmp.Or(errRead, errBase, errMine) != nil {
		return nil, false, nil //nolint:nilerr // the file then counts as text
	}
	return file.Compare(base, mine), true, nil
}
