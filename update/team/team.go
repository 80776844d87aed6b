// Package team keeps a set of profiles, and the files that they share, at the
// versions that a team file asks for and its lock file records.
//
// [Sync] makes every plan before anything is written, and [Plan.Apply] carries
// them out. [Init] describes what is installed as a new team file.
package team

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

const (
	defaultFile = "hermes-team.yaml"
	lockSuffix  = ".lock"
)

// Options adjust [Sync].
type Options struct {
	// Frozen installs exactly the lock and never writes it. If that cannot be
	// done, the error wraps [distro.ErrRefused].
	Frozen bool
	// Bundle, with Frozen, is a file from [Bundle] to take the releases and their
	// registries' records from. No network is used then.
	Bundle string
	// TrustLock, which needs Frozen, takes the lock as reviewed: the signers, moved
	// tags and changed names that it records need no accepting on this machine.
	// An entry is not upgraded to a release that has been yanked; see [Plan.Held].
	TrustLock bool
	// UpgradeAll chooses every version anew, but leaves a rollback in force.
	UpgradeAll bool
	// Upgrade does so for the named entries, and ends a rollback of theirs.
	Upgrade []string
	// Only, if it is not empty, names the entries to sync. A library that one of them
	// uses comes too if it is not installed. The rest of the lock stays as it is.
	Only []string
	// Take names the dotted keys, or "soul", at which the team's value replaces a
	// local edit, this once. The edit is saved in history.
	Take []string
	// AcceptMovedTag allows a tag to name another commit than the one that is
	// installed or, for an entry that is upgraded, than the one that is locked.
	AcceptMovedTag bool
	// Trust says whose signature each release must bear. Its AcceptSigner changes
	// a locked signer only for an entry that is upgraded.
	Trust distro.Trust
}

// Plan is a sync that has not been made yet. Of its fields, only a change to
// Members affects what it does.
type Plan struct {
	// File and Lock are the absolute paths of the team file and its lock.
	File, Lock string
	// LockChanges says that the lock is to be written.
	LockChanges bool
	// Members has a plan for each library and then each profile, by name. Replace
	// one that has conflicts by the result of its Resolve.
	Members []*install.Plan
	// Refused has the plans that are not permitted, if they would otherwise keep a member
	// on a revoked release. Apply carries out Members, and then returns [Plan.Refusal].
	Refused []*install.Plan
	// RolledBack names the entries that stay as they are, so as not to undo a rollback.
	// Such an entry has a plan only for a change of the team's policy.
	RolledBack []string
	// Held names the entries that stay likewise, because TrustLock takes none from a
	// good release up to a yanked one.
	Held []string
	// Unlisted names what is installed from a source but is not in the file. It
	// is left alone.
	Unlisted []string
	// Missing names the hand-made profiles of the file that this machine lacks. None is made.
	Missing []string
	// Warnings are about the team file itself.
	Warnings []string

	home    *distro.Home
	entries entries
	lock    *teamfile.Lock
	writeTo string // the lock's path, or "" if it stays as it is
}

// Sync plans whatever takes the home to the team that file describes. A folder,
// or "", stands for the hermes-team.yaml in it; a relative path starts at
// [distro.Config.Dir]. If any entry cannot be planned, the error names each one
// and there is no plan. Where the lock is current and installed, Sync uses no
// network. The file's registries are laid over those of home for this call only.
func Sync(ctx context.Context, home *distro.Home, file string, opts Options) (*Plan, error) {
	if opts.Frozen && (opts.UpgradeAll || len(opts.Upgrade) > 0) {
		return nil, problem.Usage("--frozen keeps the lock as it is, so it cannot go with --upgrade")
	}
	if opts.TrustLock && !opts.Frozen {
		return nil, problem.Usage("--trust-lock needs --frozen, so that only what was reviewed is installed")
	}
	if opts.Bundle != "" && !opts.Frozen {
		return nil, problem.Usage("a bundle holds only what is locked, so --bundle needs --frozen")
	}
	team, err := readTeam(ctx, home, file, opts)
	if err != nil {
		return nil, err
	}
	at, entries, old, warnings := team.at, team.entries, team.lock, team.warnings
	plan := &Plan{File: at.file, Lock: at.lock, Warnings: warnings, lock: teamfile.NewLock()}
	if plan.Unlisted, err = entries.unlisted(ctx, home); err != nil {
		return nil, err
	}

	if len(opts.Only) > 0 && old != nil {
		maps.Copy(plan.lock.Shared, old.Shared)
		maps.Copy(plan.lock.Profiles, old.Profiles)
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.skipped })

	ctx, warnings, err = entries.useBundle(ctx, home, at, opts)
	if err != nil {
		return nil, err
	}
	plan.Warnings = append(plan.Warnings, warnings...)

	ctx = gitstore.Together(ctx)
	entries.fetchShared(ctx, home, at, opts)
	if err := entries.each(ctx, home, at, opts, func(_ int, e planner) error { return e.makePlan(ctx) }); err != nil {
		return nil, entries.explain(ctx, home, err)
	}
	plan.home, plan.entries = home, entries
	for _, e := range entries {
		plan.add(e)
	}
	plan.setAsideRefused(entries, old)
	plan.LockChanges = old == nil || !plan.lock.Equal(old)
	if plan.LockChanges {
		plan.writeTo = at.lock
	}
	return plan, nil
}

// add enters what has become of an entry.
func (p *Plan) add(e *entry) {
	if e.handMade {
		delete(p.lock.Profiles, e.name)
	} else {
		p.lock.Section(e.section)[e.name] = *e.pin
	}
	if e.missing {
		p.Missing = append(p.Missing, e.target)
	}
	if e.spared {
		p.Held = append(p.Held, e.target)
	}
	if e.held {
		p.RolledBack = append(p.RolledBack, e.target)
	}
	if e.plan != nil {
		p.Members = append(p.Members, e.plan)
	}
}

// explainFlags follows a hint that names a flag which sync lacks.
func explainFlags(err error) error {
	if !problem.HasFlagHint(err) {
		return err
	}
	return problem.New("%w", err).Inherit(err).Hint("in the team file, --ref is the entry's ref, and --path is the //FOLDER of its source")
}

// Empty reports whether there is nothing to do.
func (p *Plan) Empty() bool {
	return p.writeTo == "" && !slices.ContainsFunc(p.Members, func(m *install.Plan) bool { return !m.Empty() })
}

// Conflicts returns an error that wraps [install.ErrConflict] if any member has
// a conflict.
func (p *Plan) Conflicts() error { return p.check((*install.Plan).Conflicts) }

// RefuseCapabilities returns an error that wraps [distro.ErrRefused] if any
// member has a capability.
func (p *Plan) RefuseCapabilities() error { return p.check((*install.Plan).RefuseCapabilities) }

func (p *Plan) check(fault func(*install.Plan) error) error {
	var failures []error
	for _, m := range p.Members {
		failures = append(failures, fault(m))
	}
	return problem.Join(failures...)
}

// Apply writes the lock and then carries out each member's plan, unless any has
// a conflict. In that order, the next sync finishes one that was interrupted,
// even an upgrade. There is a result for each member that was dealt with, also
// beside an error; the results are nil if nothing was written, not even the lock.
func (p *Plan) Apply(ctx context.Context) ([]*install.Result, error) {
	if err := cmp.Or(p.Permitted(), p.Conflicts()); err != nil {
		return nil, err
	}
	if p.writeTo != "" {
		if err := txn.WriteFile(p.writeTo, p.lock.Marshal(), 0o644); err != nil {
			return nil, problem.New("cannot write the lock, so nothing was changed: %w", err)
		}
	}
	results := []*install.Result{}
	for _, m := range p.Members {
		result, err := m.Apply(ctx)
		if err != nil {
			return results, problem.New("%s: %w", m.Profile, err).Hint("to finish the rest, run sync again")
		}
		results = append(results, result)
	}
	return results, p.Refusal()
}

// Formats returns the types from which the schemas of the team file and the
// lock are generated. It is not API.
func Formats() (teamfile.Team, teamfile.Lock) { return teamfile.Team{}, teamfile.Lock{} }

// loaded is a team file and its lock, which is nil if there is none.
type loaded struct {
	at       paths
	entries  entries
	lock     *teamfile.Lock
	warnings []string
}

// readTeam reads both files, and gives each entry its pin and what opts ask of it.
func readTeam(ctx context.Context, home *distro.Home, file string, opts Options) (team loaded, err error) {
	if team.at, err = locate(home, file); err != nil {
		return team, err
	}
	if team.entries, team.warnings, err = readEntries(ctx, home, team.at); err != nil {
		return team, err
	}
	if err := team.entries.choose(ctx, home, team.at, opts); err != nil {
		return team, err
	}
	if team.lock, err = readLock(team.at.lock); err != nil {
		return team, err
	}
	return team, team.entries.compare(team.lock, team.at, opts)
}

// paths are the absolute paths of a team file and its lock.
type paths struct{ file, lock string }

func locate(home *distro.Home, file string) (paths, error) {
	file, _ = home.Locate(file)
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		file = filepath.Join(file, defaultFile)
	}
	if strings.EqualFold(filepath.Ext(file), lockSuffix) {
		return paths{}, problem.Usage("%s is a lock", file).Hint("name the team file; its lock is found beside it")
	}
	return paths{file, strings.TrimSuffix(file, filepath.Ext(file)) + lockSuffix}, nil
}

// readLock returns nil if there is none.
func readLock(file string) (*teamfile.Lock, error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return teamfile.ParseLock(file, data)
}
