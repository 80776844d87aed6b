package install

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// change turns a plan's steps into file operations and a history entry. It lasts
// for one call of Apply.
type change struct {
	*Plan
	entry  *entry
	bases  blob.Tree
	made   blob.Memory
	source blob.Sources
}

func (p *Plan) newChange(ctx context.Context, number int) *change {
	c := &change{
		Plan: p, bases: maps.Clone(p.result.Bases), made: blob.Memory{},
		entry: &entry{
			Format: max(p.profile.state.format(), p.after.format()), Number: number, Time: time.Now().UTC().Truncate(time.Second), Action: p.action,
			Before: p.profile.state, ExistingFiles: p.result.ExistingFiles,
		},
	}
	c.source = blob.Sources{c.made, p.result, p.profile.fetching(ctx, p.refetch)}
	if p.after != nil {
		after := *p.after
		after.Change, after.Format = number, max(after.Format, after.format())
		if p.installsRelease {
			after.InstalledAt, after.Unsettled = hermes.StampTime(c.entry.Time), p.result.Unsettled
		}
		c.entry.After = &after
	}
	return c
}

func (c *change) commit(ctx context.Context, dir *txn.Dir) (skipped []string, err error) {
	tx, err := dir.Begin()
	if err != nil {
		return nil, err
	}
	defer tx.Abort()
	if err := tx.Stage(ctx, append(c.operations(c.fixedSteps()), c.blankEnv()...), c.source); err != nil {
		return nil, err
	}

	// Hermes waits only so long for its cron lock, so it is taken last.
	if c.changesLiveFile() {
		unlock, err := c.profile.lockJobs(ctx)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	live, err := c.liveSteps(ctx)
	if err != nil {
		return nil, err
	}
	if err := tx.Stage(ctx, c.operations(live), c.source); err != nil {
		return nil, err
	}
	if err := tx.Keep(ctx, c.completeReceipt(), c.source); err != nil {
		return nil, err
	}
	note, err := json.Marshal(c.entry)
	if err != nil {
		return nil, err
	}
	return tx.Commit(ctx, note, c.profile.finish)
}

// seed describes a new profile.
func (c *change) seed(ctx context.Context) (txn.Seed, error) {
	c.entry.Created, c.entry.ExistingFiles = true, nil
	live, err := c.liveSteps(ctx)
	if err != nil {
		return txn.Seed{}, err
	}
	seed := txn.Seed{
		Files: slices.Concat(c.operations(c.fixedSteps()), c.operations(live), c.blankEnv()),
		State: stateDir,
	}
	if !c.profile.IsLibrary() {
		seed.Dirs, seed.DirPerm = hermes.ProfileDirs(), 0o700
	}
	for _, id := range c.completeReceipt() {
		data, err := blob.Read(c.source, id)
		if err != nil {
			return txn.Seed{}, err
		}
		seed.Records = append(seed.Records, txn.Record{Name: txn.ObjectName(id), Data: data})
	}
	seed.Records = append(seed.Records, c.entry.records()...)
	return seed, nil
}

func (c *change) changesLiveFile() bool {
	in := c.compare
	return slices.ContainsFunc(c.profile.formats(), func(f format.Format) bool {
		return f.Live && (in.Base[f.Path] != in.Incoming[f.Path] || in.Replace[f.Path] || in.Edits[f.Path] != nil || len(in.Resume) > 0)
	})
}

// isLive reports whether a path is decided again as the change is made: a file
// that the scheduler rewrites at any time, or the manifest with its stamp.
func (c *change) isLive(path string) bool {
	return c.profile.formats().Of(path).Live || path == hermes.ManifestFile && c.stamp != nil
}

func (c *change) fixedSteps() []reconcile.Step {
	return slices.DeleteFunc(slices.Clone(c.result.Steps), func(s reconcile.Step) bool { return c.isLive(s.Path) })
}

func (c *change) liveSteps(ctx context.Context) ([]reconcile.Step, error) {
	in := c.compare
	in.Base, in.Incoming, in.Blobs, in.Resolve, in.Now = blob.Tree{}, blob.Tree{}, c.source, nil, c.entry.Time
	in.Edits = maps.Clone(in.Edits)
	maps.DeleteFunc(in.Edits, func(path string, _ reconcile.Edit) bool { return !c.isLive(path) })
	for _, f := range c.profile.formats() {
		if f.Live {
			in.Base.Set(f.Path, c.compare.Base[f.Path])
			in.Incoming.Set(f.Path, c.compare.Incoming[f.Path])
		}
	}
	if c.stamp != nil {
		stamp := *c.stamp
		stamp.InstalledAt = c.entry.After.InstalledAt
		in.Base.Set(hermes.ManifestFile, c.compare.Base[hermes.ManifestFile])
		in.Incoming[hermes.ManifestFile] = c.made.Add(stamp.Marshal())
	}
	res, err := reconcile.Compare(ctx, in)
	if err != nil {
		return nil, err
	}
	c.source = append(c.source, res)
	if c.installsRelease && res.Unsettled {
		c.entry.After.Unsettled, c.entry.After.Resumed = true, c.entry.Before.resumed()
	}
	for _, name := range slices.Concat(in.Base.Paths(), in.Incoming.Paths()) {
		c.bases.Set(name, res.Bases[name])
	}
	for i, s := range res.Steps {
		// A conflict here is one that the plan has settled already.
		planned := slices.IndexFunc(c.result.Steps, func(p reconcile.Step) bool { return p.Path == s.Path })
		if s.Kind == reconcile.Conflicted && planned >= 0 {
			res.Steps[i] = c.result.Steps[planned]
		}
	}
	return res.Steps, nil
}

// operations returns what the steps do to the disk, and enters it in history.
func (c *change) operations(steps []reconcile.Step) []txn.Op {
	var ops []txn.Op
	add := func(op txn.Op, s reconcile.Step) {
		ops = append(ops, op)
		if !c.entry.Created {
			c.record(op, s)
		}
	}
	for _, s := range steps {
		if !s.Writes() {
			continue
		}
		op := txn.Op{Path: s.Path, Old: s.Old, New: s.New}
		switch {
		case s.From != "":
			add(txn.Op{Path: s.From, Old: s.Old}, s)
			op.Old, op.Perm = blob.File{}, s.OldPerm
		case !s.Old.Exists():
			op.Perm = cmp.Or(c.profile.shared(c.profile.formats().Of(s.Path).Perm), c.perms[s.Path])
		}
		if op.Old != op.New {
			add(op, s)
		}
	}
	return ops
}

// record notes an operation for rollback. The transaction saves the old content.
// The new and the shipped contents are kept too, so that a rollback can merge
// later edits without the store.
func (c *change) record(op txn.Op, s reconcile.Step) {
	e := c.entry
	t := fileChange{Path: op.Path, Before: op.Old, After: op.New}
	if op.Old.Exists() {
		t.Perm = s.OldPerm
	}
	if op.Path == hermes.ManifestFile && c.profile.scrubbed != nil {
		t.Before, s.Discards = blob.FileOf(c.profile.scrubbed), false
	}
	e.Files = append(e.Files, t)
	if (s.Discards || op.Path == c.displaces) && op.Old.Exists() {
		e.SavedEdits = append(e.SavedEdits, op.Path)
	}
	for _, f := range []blob.File{op.New, c.bases[op.Path]} {
		if op.New.Exists() && f.Exists() && (f.Size <= merge.MaxText || c.profile.formats().Of(op.Path).ByValue()) {
			e.Objects = append(e.Objects, f.ID)
		}
	}
}

// blankEnv creates .env if it is missing, because "hermes update" would otherwise
// copy in every key of the default profile. The file is the user's, so history
// does not record it.
func (c *change) blankEnv() []txn.Op {
	if c.stamp == nil || reconcile.NewDisk(c.profile.Dir).Look(hermes.EnvFile) != (reconcile.Found{}) {
		return nil
	}
	return []txn.Op{{Path: hermes.EnvFile, New: c.made.Add(hermes.BlankEnv()), Perm: 0o600}}
}

// completeReceipt gives the new receipt its bases, and returns the contents that
// must be saved with the entry. The transaction saves a repeated one only once.
func (c *change) completeReceipt() []blob.ID {
	before, after := c.entry.Before, c.entry.After
	keep := slices.Clone(c.entry.Objects)
	if c.profile.adopted != nil {
		keep = append(append(keep, c.made.Add(encodeBases(c.profile.adopted)).ID), before.Objects...)
	}
	if c.installsRelease {
		for _, name := range c.bases.Paths() {
			switch id := c.bases[name].ID; {
			case c.made[id] != nil || c.rendered[id] != nil || c.keepsBases && id == c.compare.Incoming[name].ID:
				keep = append(keep, id)
				after.Objects = append(after.Objects, id)
			case before != nil && slices.Contains(before.Objects, id):
				after.Objects = append(after.Objects, id)
			}
		}
		after.Bases = c.made.Add(encodeBases(c.bases)).ID
		keep = append(keep, after.Bases)
	}
	return keep
}

// finish returns the state files to write once a change's files are in place.
// Recovery calls it too, so it works from the journal's note alone.
func (p *Profile) finish(note []byte, skipped []string) ([]txn.Record, error) {
	e := &entry{}
	if err := decodeState(p.path(stateDir), note, e); err != nil {
		return nil, err
	}
	wasSkipped := func(path string) bool { return slices.Contains(skipped, path) }
	count := len(e.Files)
	e.Files = slices.DeleteFunc(e.Files, func(t fileChange) bool { return wasSkipped(t.Path) })
	e.SavedEdits = slices.DeleteFunc(e.SavedEdits, wasSkipped)
	if len(e.Files) == count || e.After == nil {
		return e.records(), nil
	}

	// A skipped path keeps its old base, so that the next update merges it.
	old, err := p.bases(e.Before)
	if err != nil {
		return nil, err
	}
	bases, err := p.bases(e.After)
	if err != nil {
		return nil, err
	}
	for _, path := range skipped {
		bases.Set(path, old[path])
	}
	if wasSkipped(hermes.JobsFile) {
		e.After.Resumed = e.Before.resumed()
	}
	if e.After.HandMade && wasSkipped(hermes.ConfigFile) { // its base is the layer itself
		was := cmp.Or(e.Before, &receipt{})
		e.After.Overrides.Config, e.After.Overrides.SkillDirs, e.After.Owned = was.Overrides.Config, was.Overrides.SkillDirs, was.Owned
	}
	list := encodeBases(bases)
	e.After.Bases, e.After.Unsettled = blob.Sum(list), true
	if e.Before != nil {
		dropped := slices.DeleteFunc(slices.Clone(e.Before.Objects), func(id blob.ID) bool { return slices.Contains(e.After.Objects, id) })
		e.After.Objects = append(e.After.Objects, dropped...)
	}
	return append([]txn.Record{{Name: txn.ObjectName(e.After.Bases), Data: list}}, e.records()...), nil
}
