package team

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/bridge"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/policy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

var compareReleases = bridge.Compare.(func(
	ctx context.Context, home *distro.Home, name string, from *distro.Origin, to *distro.Release, layers payload.Overrides, set policy.Set,
) (*install.Comparison, error))

// LockPlan is a lock that has not been written yet, with what its reviewer needs.
type LockPlan struct {
	// File and Lock are the absolute paths of the team file and its lock.
	File string `json:"file"`
	Lock string `json:"lock"`
	// Changed says that the lock on disk is missing or differs.
	Changed bool `json:"changed"`
	// Entries are those whose pins change: libraries, profiles, and then the dropped ones.
	Entries []LockChange `json:"entries"`
	// Warnings are about the team file, and about the entries that stay as they are.
	Warnings []string `json:"warnings"`

	write    *Plan
	refusals []error // of what the changes bring
	breaches []error // of what was locked already
}

// LockChange is the step of one entry. From is nil for a new one, and To for a dropped one.
type LockChange struct {
	Name string `json:"name"`
	install.Comparison
	// Down says that To has the lower version.
	Down bool `json:"down,omitempty"`
	// Leaves says whether the registry has withdrawn From.
	Leaves distro.Standing `json:"leaves,omitzero"`
}

// Lock plans the lock that [Sync] would write in an empty home, and reads no
// profile. Of opts, only the upgrades, AcceptMovedTag and Trust count.
func Lock(ctx context.Context, home *distro.Home, file string, opts Options) (*LockPlan, error) {
	// What an earlier run accepted into the lock needs no flag again.
	opts = Options{UpgradeAll: opts.UpgradeAll, Upgrade: opts.Upgrade, AcceptMovedTag: opts.AcceptMovedTag, Trust: opts.Trust, TrustLock: true}
	team, err := readTeam(ctx, home, file, opts)
	if err != nil {
		return nil, err
	}
	at, all, old, warnings := team.at, team.entries, team.lock, team.warnings
	plan := &LockPlan{
		File: at.file, Lock: at.lock, Changed: old == nil, Entries: []LockChange{}, Warnings: append([]string{}, warnings...),
		write: &Plan{lock: teamfile.NewLock(), writeTo: at.lock},
	}
	old = cmp.Or(old, teamfile.NewLock())

	ctx = gitstore.Together(ctx)
	changes := make([]LockChange, len(all))
	err = all.each(ctx, home, at, opts, func(i int, e planner) (err error) {
		if changes[i], err = e.review(ctx, old); err != nil {
			return e.withPathHint(err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, e := range all {
		plan.add(e, changes[i], old)
	}
	plan.addDropped(old)
	plan.Changed = plan.Changed || len(plan.Entries) > 0
	return plan, nil
}

// review chooses the entry's release as for an empty home, and compares it with the locked one.
func (e planner) review(ctx context.Context, lock *teamfile.Lock) (change LockChange, err error) {
	var from *distro.Origin
	var release *distro.Release
	if !e.handMade {
		if release, err = e.choose(ctx, nil); err != nil {
			return change, err
		}
		if pin, ok := lock.Section(e.section)[e.name]; ok {
			from = e.originOf(ctx, pin, release.Origin)
		}
	}
	if step := e.chosen; step != nil { // it knows the versions in between
		step.Origin, step.Notes, step.Warnings = release.Origin, release.Notes, release.Warnings
		release = step
	}
	set, err := policy.Set{}.With(e.overrides.Policy)
	if err != nil {
		return change, err
	}
	comparison, err := compareReleases(ctx, e.home, e.target, from, release, e.overrides, set)
	if err != nil {
		return change, err
	}
	change = LockChange{Name: e.name, Comparison: *comparison}
	if from != nil && from.Commit != release.Commit {
		change.Down, change.Leaves = spelling.IsLower(release.Version, from.Version), release.Replaces
	}
	return change, nil
}

// originOf describes an old pin, which need not be of the source that gave next.
func (e planner) originOf(ctx context.Context, pin teamfile.Pin, next distro.Origin) *distro.Origin {
	was := entry{pin: &pin, src: e.src, sources: e.sources}
	if withoutRef(pin.Source) == withoutRef(e.asked) {
		o := was.locked()
		o.Source, o.RegistryURL = next.Source, next.RegistryURL
		return &o
	}
	// A source that cannot be found any more is reported when its commit is not.
	was.src, _, _ = e.sources.parse(pin.Source)
	was.src.Registry = cmp.Or(was.src.Registry, pin.Registry)
	e.entry = &was
	o, _ := e.located(ctx)
	o.Source = cmp.Or(o.Source, withoutRef(pin.Source))
	return &o
}

func (p *LockPlan) add(e *entry, change LockChange, old *teamfile.Lock) {
	changed := !e.handMade && old.Section(e.section)[e.name] != *e.pin
	if changed && change.Refusal != nil {
		p.refusals = append(p.refusals, change.Refusal)
	} else if change.FirstRefusal != nil {
		p.breaches = append(p.breaches, change.FirstRefusal)
		details, _ := problem.Advice(change.FirstRefusal)
		change.Warnings = append(change.Warnings, "the policy refuses it on a new machine: "+strings.Join(details, "; "))
	}
	if !e.handMade {
		p.write.lock.Section(e.section)[e.name] = *e.pin
	}
	if changed {
		p.Entries = append(p.Entries, change)
		return
	}
	for _, warning := range change.Warnings {
		p.Warnings = append(p.Warnings, e.name+": "+warning)
	}
}

func (p *LockPlan) addDropped(old *teamfile.Lock) {
	for _, section := range []string{teamfile.Shared, teamfile.Profiles} {
		for _, name := range slices.Sorted(maps.Keys(old.Section(section))) {
			if _, kept := p.write.lock.Section(section)[name]; kept {
				continue
			}
			pin := old.Section(section)[name]
			from := (&entry{pin: &pin, src: distro.Source{Location: withoutRef(pin.Source)}, sources: &sourceReader{}}).locked()
			p.Entries = append(p.Entries, LockChange{Name: name, Comparison: install.Comparison{
				From: &from, Capabilities: []install.Capability{}, Instructions: []install.Instruction{}, Warnings: []string{},
			}})
		}
	}
}

// Permitted returns an error that wraps [distro.ErrRefused] if the team's policy
// does not allow what a change of the lock brings. A breach that was locked already
// is a warning, so that it holds up no recall.
func (p *LockPlan) Permitted() error { return problem.Join(p.refusals...) }

// Check returns an error that wraps [distro.ErrRefused] if the lock on disk is stale,
// or if the team's policy would refuse any entry on a new machine.
func (p *LockPlan) Check() error {
	if err := problem.Join(slices.Concat(p.refusals, p.breaches)...); err != nil || !p.Changed {
		return err
	}
	return problem.Refused("%s is stale", p.Lock).Hint("run the command without --check, and commit the lock that it writes")
}

// Apply writes the lock if it has changed and is permitted.
func (p *LockPlan) Apply(ctx context.Context) error {
	if err := p.Permitted(); err != nil || !p.Changed {
		return err
	}
	_, err := p.write.Apply(ctx)
	return err
}
