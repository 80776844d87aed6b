// Package reconcile makes the three-way comparison behind every change to a
// profile: base (what was shipped last time), local (what is on disk) and
// incoming (what is wanted). It reads the disk and writes nothing.
//
// docs/merging.md states the rules for users.
package reconcile

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/merge"
)

// Input is one comparison to make.
type Input struct {
	Dir            string // need not exist
	Base, Incoming blob.Tree
	// Blobs holds the contents of both trees. Where it lacks a base, an edited
	// file conflicts.
	Blobs blob.Source

	// Replace names the paths that take the incoming state, whatever is there.
	Replace map[string]bool
	// Keep names the paths that are left alone, if they exist.
	Keep map[string]bool
	// Edits are made in the local files before they are compared. They are for
	// the files that are merged by value, and need not be in either tree.
	Edits map[string]Edit
	// Resume are the ids of the shipped jobs to enable.
	Resume []string
	// TeamSoul says that SOUL.md may have a team's section, which is merged apart from
	// the rest. With TakeSection the incoming one replaces it, edited or not.
	TeamSoul, TakeSection bool
	// Library says that the directory is a team library, not a profile.
	Library bool
	// Formats, if set, take the place of a profile's special files.
	Formats format.Table
	// Undo says that the trees are earlier states of this directory, not releases.
	// Local state, such as whether a job is paused, is then restored too.
	Undo bool
	// Resolve decides conflicts. With nil they become Conflicted steps.
	Resolve func(Conflict) (Resolution, error)
	// Now stamps cron jobs.
	Now time.Time
}

// Conflict is a path that both sides changed in ways that cannot be combined.
type Conflict struct {
	Path, Reason string
	Marked       []byte // the merge with conflict markers; nil if not text
}

// Resolution settles a Conflict: for one side or, with Neither, by Content.
type Resolution struct {
	Side    merge.Side
	Content []byte
}

// Result is the outcome of a comparison. It is the blob.Source of the contents
// that its steps write.
type Result struct {
	Steps []Step // by path; unedited files that stay as they are have none
	// Bases is what the next comparison starts from.
	Bases blob.Tree
	// Unsettled says that some incoming change is left for a later update.
	Unsettled bool
	// ExistingFiles were already in a folder where a skill arrives. An undo needs
	// them, so as not to take them for later edits of that skill.
	ExistingFiles blob.Tree
	blob.Source
}

// SettleHint tells how to settle conflicts.
const SettleHint = "to decide file by file, run it in a terminal without -y; or pass --on-conflict=mine or --on-conflict=theirs"

// Conflicts returns a line for each conflict, with its path and reason.
func (r *Result) Conflicts() (lines []string) {
	for _, s := range r.Steps {
		if s.Kind == Conflicted {
			lines = append(lines, cmp.Or(s.Within, s.Path)+": "+s.Notes[len(s.Notes)-1])
		}
	}
	return slices.Compact(lines)
}

// Preview returns the steps with each conflict as if it were settled for their side.
func (r *Result) Preview(incoming blob.Tree) []Step {
	steps := slices.Clone(r.Steps)
	for i, s := range steps {
		if s.Kind == Conflicted {
			steps[i].New = cmp.Or(s.Theirs, incoming[s.Path])
		}
	}
	return steps
}

type comparison struct {
	Input
	disk  *Disk
	made  blob.Memory
	steps map[string]*Step
	err   error

	bundled                    skill.Bundled
	baseSkills, incomingSkills skills
	movedSkills                map[string]string // new folder to old
	moves                      map[string]string // new path to old
	frozen                     map[string]string // skill folder to the link that keeps it from moving
	editedSkills, stockSkills  map[string]bool   // answers so far
}

// Compare works out what becomes of every path in either tree.
func Compare(ctx context.Context, in Input) (*Result, error) {
	c := &comparison{
		Input: in, disk: NewDisk(in.Dir), made: blob.Memory{}, steps: make(map[string]*Step, max(len(in.Incoming)-len(in.Base), 0)),
		bundled: skill.ReadBundled(in.Dir), baseSkills: skillsOf(in.Base), incomingSkills: skillsOf(in.Incoming),
		movedSkills: map[string]string{}, moves: map[string]string{}, frozen: map[string]string{},
		editedSkills: map[string]bool{}, stockSkills: map[string]bool{},
	}
	c.Base = blob.Tree{}
	maps.Copy(c.Base, in.Base)

	c.disk.preload(ctx, c.Base.Paths())
	c.claimStock()
	c.findMovedSkills()
	c.findRecasedFiles()
	for _, p := range c.paths() {
		if err := cmp.Or(ctx.Err(), c.err); err != nil {
			return nil, err
		}
		if s := c.decide(p); s.Kind != "" {
			c.steps[p] = s
		}
	}
	c.clearBlockedPaths()

	res := c.result()
	if err := cmp.Or(c.err, c.disk.Err()); err != nil {
		return nil, err
	}
	return res, nil
}

// paths lists what there is to decide. A file that moves is decided once, at
// its new path.
func (c *comparison) paths() []string {
	all := make(blob.Tree, len(c.Incoming))
	maps.Copy(all, c.Base)
	maps.Copy(all, c.Incoming)
	for p := range c.Edits {
		all[p] = blob.File{}
	}
	for to, from := range c.moves {
		delete(all, from)
		all[to] = blob.File{}
	}
	return all.Paths()
}

func (c *comparison) result() *Result {
	res := &Result{Steps: make([]Step, 0, len(c.steps)), Bases: make(blob.Tree, len(c.Incoming)), ExistingFiles: blob.Tree{}, Source: blob.Sources{c.made, c.Blobs, c.disk}}
	maps.Copy(res.Bases, c.Incoming)
	for _, p := range slices.Sorted(maps.Keys(c.steps)) {
		s := c.steps[p]
		res.Steps = append(res.Steps, *s)
		if s.keepsBase {
			res.Bases.Set(p, c.Base[p])
			res.Unsettled = res.Unsettled || c.Base[p] != c.Incoming[p] || c.resumes(p)
		}
		if path.Base(p) == hermes.SkillFile && s.creates() {
			for _, other := range c.localFiles(path.Dir(p)) {
				res.ExistingFiles[other] = c.disk.Look(other).File
			}
		}
	}
	return res
}

func (c *comparison) resumes(path string) bool { return path == hermes.JobsFile && len(c.Resume) > 0 }

func (c *comparison) fail(err error) { c.err = cmp.Or(c.err, err) }

// Revert takes the change from before to after out of a stored state of a file,
// by the rules of Compare, and puts any merged content into made. It looks at no
// directory, and returns false on a conflict or if a content is missing.
func Revert(in Input, made blob.Memory, path string, file, before, after blob.File) (blob.File, bool) {
	if file == after {
		return before, true
	}
	c := &comparison{Input: in, made: made, disk: &Disk{seen: map[string]Found{path: {File: file}}, stored: in.Blobs}}
	s := &Step{Path: path, Old: file, New: file}
	c.apply(s, sides{at: path, base: after, mine: file, theirs: before})
	return s.New, s.Kind != Conflicted && cmp.Or(c.err, c.disk.Err()) == nil
}
