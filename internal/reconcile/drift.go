package reconcile

import (
	"cmp"
	"context"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Edited is the Kind of a drifted file whose content changed. Drift also uses
// Added, Deleted and Linked.
const Edited Kind = "edited"

// Drift lists how a directory differs from what was shipped, as steps from
// the shipped state (Old) to the local one (New). Of the user's own files it
// names only those inside a shipped skill.
func Drift(ctx context.Context, disk *Disk, base blob.Tree, blobs blob.Source) ([]Step, error) {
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
		case disk.Holds(p, s.Old):
			continue
		default:
			s.Kind = Edited
			var byValue bool
			if s.Notes, byValue = keyedDrift(disk, &s, blobs); byValue && len(s.Notes) == 0 {
				continue
			}
		}
		steps = append(steps, s)
	}
	return steps, cmp.Or(ctx.Err(), disk.Err())
}

// keyedDrift names the changed config keys or shipped jobs. Hermes rewrites
// both files at will, so their bytes say nothing. It returns false for any
// other file, and where the values cannot be had.
func keyedDrift(disk *Disk, s *Step, blobs blob.Source) (names []string, byValue bool) {
	if !IsKeyed(s.Path) || s.New.Size > keyed.MaxSize {
		return nil, false
	}
	shipped, err := blob.Read(blobs, s.Old.ID)
	if err != nil {
		return nil, false
	}
	if s.Path == hermes.JobsFile {
		return jobDrift(shipped, disk.Read(s.Path))
	}
	base, errBase := yamldoc.Parse(shipped)
	mine, errMine := yamldoc.Parse(disk.Read(s.Path))
	if errBase != nil || errMine != nil {
		return nil, false
	}
	edits, _ := merge.Keys(base.Root(), base.Root(), mine.Root(), hermes.ConfigRules{})
	for _, edit := range edits {
		names = append(names, edit.Path.String())
	}
	return names, true
}

func jobDrift(shipped, local []byte) (names []string, byValue bool) {
	base, errBase := cron.Parse(shipped)
	mine, errMine := cron.Parse(local)
	if errBase != nil || errMine != nil {
		return nil, false
	}
	present := JobsByID(mine)
	for _, job := range base {
		if local, ok := present[job.ID()]; !ok {
			names = append(names, "job "+job.ID()+" deleted")
		} else if !SameJob(job, local) {
			names = append(names, "job "+job.ID()+" edited")
		}
	}
	return names, true
}
