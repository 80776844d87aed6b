package install

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// PlanRollback plans the return to the state that history entry to left, or
// with 0 to the state before the last change to more than the team's policy. Edits
// made since are merged as in an update. It needs no network. A restored version is
// pinned, so that an unattended update does not undo the rollback.
func (p *Profile) PlanRollback(ctx context.Context, to int) (*Plan, error) {
	undone, err := p.entriesAfter(to)
	if err != nil {
		return nil, err
	}
	if len(undone) == 0 {
		return newPlan(ActionRollback, request{profile: p, after: p.state}), nil
	}
	target := undone[0].Before
	if p.stored != nil {
		target = target.under(p.Overrides().Policy) // only a sync changes it
	}
	req := request{profile: p, after: restored(target, undone[len(undone)-1]), perms: map[string]fs.FileMode{}}
	req.compare = reconcile.Input{
		Undo: true, Replace: p.generatedFiles(), Blobs: p.blobs(p.state, target), Library: p.IsLibrary(), Now: time.Now(),
	}
	if err := req.undo(undone); err != nil {
		return nil, err
	}
	plan := newPlan(ActionRollback, req)
	if err := plan.refuseRevoked(); err != nil {
		return nil, err
	}
	if plan.To != nil {
		reason, err := p.Revoked()
		if err != nil {
			return nil, err
		}
		plan.noteReturn(&distro.Release{Origin: *plan.To, Replaces: distro.Standing{Yanked: reason != ""}})
	}
	return plan.compared(ctx)
}

// entriesAfter returns the changes that a rollback undoes, oldest first.
func (p *Profile) entriesAfter(to int) ([]*entry, error) {
	entries, damage, err := p.soundEntries()
	if err != nil {
		return nil, err
	}
	if p.adoptable() {
		_, err := p.installed()
		return nil, err
	}
	if len(entries) == 0 {
		return nil, cmp.Or[error](damage, problem.New("%s has no history to roll back", p.Name))
	}
	last := entries[len(entries)-1]
	if latest := p.stored.changeNumber(); last.Number < latest || p.stored == nil && damage != nil {
		return nil, cmp.Or[error](damage, problem.New("the history of %s has lost change %d, its last", p.Name, latest).
			Hint("to go back all the same, run: hermes-distro update %s --ref VERSION", p.Name))
	}
	if to == 0 {
		i := len(entries) - 1
		for i > 0 && entries[i].changesOnlyPolicy() && entries[i-1].Number == entries[i].Number-1 {
			i--
		}
		if entries[i].changesOnlyPolicy() {
			return nil, problem.New("%s has no change to roll back but of the team's policy, which only a sync changes", p.Name)
		}
		if entries[i].Created {
			err := problem.New("%s has not changed since it was made", p.Name)
			if p.state != nil {
				err = err.Hint("to remove what was installed, run: hermes-distro uninstall %s", p.Name)
			}
			return nil, err
		}
		return entries[i:], nil
	}
	if to == last.Number {
		return nil, nil
	}
	i := slices.IndexFunc(entries, func(e *entry) bool { return e.Number == to+1 && !e.Created })
	if i < 0 {
		return nil, problem.Join(problem.New("the history of %s does not reach the state after change %d", p.Name, to).
			Hint("to see what it holds, run: hermes-distro history %s", p.Name), damage)
	}
	return entries[i:], nil
}

// restored returns the receipt that a rollback to target writes. It pins the
// version if an update would otherwise redo the change. It keeps the signer that
// the last change trusted, if there is one.
func restored(target *receipt, last *entry) *receipt {
	if target == nil && last.After.handMade() {
		return &receipt{HandMade: true, Receipt: Receipt{RolledBack: true}} // so that a sync does not lay it again
	}
	if target == nil {
		return nil
	}
	r := *target
	latest := cmp.Or(last.After, last.Before, target)
	if r.HandMade { // there is no version to pin
		r.RolledBack = r.RolledBack || !last.After.handMade() || !latest.Overrides.Equal(r.Overrides)
		return &r
	}
	if latest.Trusted != "" {
		r.Origin = r.KeepingTrust(latest.Origin)
	}
	if latest.Commit != r.Commit || latest.Adopted != r.Adopted || !latest.Overrides.Equal(r.Overrides) {
		r.Follows, r.Ref, r.RolledBack = distro.FollowsPinned, r.Commit, true
	}
	return &r
}

// undo sets the trees to compare. The base is the files as the changes left
// them, and the incoming tree is the files without those changes. If history has
// a gap, or an edit between two changes overlaps one of them, the base is the
// installed release instead.
func (req *request) undo(entries []*entry) error {
	p := req.profile
	now, err := p.bases(p.state)
	if err != nil {
		return err
	}
	base, incoming := maps.Clone(now), maps.Clone(now)

	trails := map[string][]fileChange{}
	complete := true
	for i, e := range entries {
		if i > 0 && e.Number != entries[i-1].Number+1 {
			complete = false
			base = maps.Clone(now)
			if incoming, err = p.bases(entries[0].Before); err != nil {
				return err
			}
			break
		}
		for name, f := range e.ExistingFiles {
			base.Set(name, f)
			incoming.Set(name, f)
		}
		req.savedEdits = append(req.savedEdits, e.SavedEdits...)
		for _, t := range e.Files {
			trails[t.Path] = append(trails[t.Path], t)
		}
	}

	made := blob.Memory{}
	req.compare.Blobs = blob.Sources{made, req.compare.Blobs}
	for name, trail := range trails {
		left := trail[len(trail)-1].After
		without, ok := left, complete
		for _, t := range slices.Backward(trail) {
			if ok {
				without, ok = reconcile.Revert(req.compare, made, name, without, t.Before, t.After)
			}
		}
		if !ok {
			left, without = now[name], trail[0].Before
		}
		base.Set(name, left)
		incoming.Set(name, without)
		req.perms[name] = trail[0].Perm
	}
	req.compare.Base, req.compare.Incoming = base, incoming
	return nil
}
