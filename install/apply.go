package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// Result is what [Plan.Apply] did.
type Result struct {
	// Change is the number of the new history entry, or 0 if there is none.
	Change int `json:"change"`
	// Skipped are the paths that changed after the plan was made, and so were
	// left as they are. The next update merges them.
	Skipped []string `json:"skipped,omitempty"`
	// Warnings are single lines about what went wrong beside the change, which stands.
	Warnings []string `json:"warnings,omitempty"`
}

// Apply carries the plan out, unless a policy refuses it or it has conflicts. Whatever
// happens, the profile ends as it was or as planned: if Apply is killed, the next [Open]
// finishes or clears the change. It runs nothing from the release, and does not
// use the context with which the plan was made.
//
// The exceptions are single paths. One that changed meanwhile is in the result.
// If the system refuses to change one, the rest stands and Apply returns both a
// result and an error.
func (p *Plan) Apply(ctx context.Context) (*Result, error) {
	if err := cmp.Or(p.Permitted(), p.Conflicts()); err != nil {
		return nil, err
	}
	ctx = p.profile.home.Store().Waiting(ctx)
	res := &Result{}
	var err error
	switch {
	case !p.profile.exists:
		res, err = p.create(ctx)
	case p.changesProfile():
		res, err = p.modify(ctx)
	}
	if res != nil {
		res.warn("in keeping saved keys out of Hermes's exports", p.profile.hideNewKeys(ctx))
	}
	if errors.Is(err, txn.ErrUnfinished) {
		err = problem.New("%w", err).Hint("remove the cause; the next command that opens %s finishes the change", p.profile.Name)
	}
	if err != nil {
		return res, err
	}

	if p.profile.tombstoned() {
		if err := os.Remove(p.profile.home.Hermes().Tombstone(p.profile.Name)); err != nil {
			return nil, problem.New("%s is installed, but Hermes still takes it for deleted: %w", p.profile.Name, err)
		}
	}
	if p.aliasScript != nil {
		if err := txn.WriteFile(p.aliasPath, p.aliasScript, 0o755); err != nil {
			return nil, problem.New("%s is installed, but its alias is not: %w", p.profile.Name, err)
		}
	}
	return res, nil
}

// create makes a new profile, which appears whole or not at all.
func (p *Plan) create(ctx context.Context) (*Result, error) {
	c := p.newChange(ctx, 1)
	seed, err := c.seed(ctx)
	if err != nil {
		return nil, err
	}
	err = txn.Create(ctx, p.profile.Dir, seed, c.source)
	if errors.Is(err, fs.ErrExist) {
		if current, _ := p.profile.readReceipt(); p.fromTeam && p.isMade(current) {
			return &Result{}, nil // by another sync
		}
		return nil, problem.New("profile %s %w: it was made after this plan", p.profile.Name, ErrExists)
	}
	if err != nil {
		return nil, err
	}
	return &Result{Change: 1}, nil
}

// isMade reports whether a receipt, which may be nil, shows all that the plan would do.
func (p *Plan) isMade(current *receipt) bool {
	return p.installsRelease && p.action != ActionSetup && p.after.Overrides.Take == nil &&
		current != nil && current.Origin == p.after.Origin && current.sameLayers(p.after)
}

// modify changes an existing profile in one transaction.
func (p *Plan) modify(ctx context.Context) (*Result, error) {
	if err := p.checkFolders(); err != nil {
		return nil, err
	}
	dir, err := p.profile.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer dir.Close()

	current, err := p.profile.readReceipt()
	if err != nil {
		return nil, err
	}
	if current.changeNumber() != p.profile.stored.changeNumber() {
		if p.isMade(current) {
			return &Result{}, nil // another process has just made this update
		}
		return nil, p.profile.overtaken()
	}
	numbers, err := p.profile.numbers()
	if err != nil {
		return nil, err
	}
	c := p.newChange(ctx, slices.Max(append(numbers, current.changeNumber()))+1)

	skipped, err := c.commit(ctx, dir)
	if err != nil {
		return nil, err
	}
	refused := dir.Refused()
	res := &Result{Change: c.entry.Number, Skipped: slices.DeleteFunc(skipped, func(path string) bool { return refused[path] != nil })}
	if len(numbers) >= historyLength || p.profile.scrubbed != nil {
		res.warn("in tidying the history", p.profile.prune(dir))
	}
	if p.installsRelease && !p.after.HandMade {
		res.warn("in tidying the store", pruneStore(ctx, p.profile.home, p.after.Source))
	}
	return res, p.partlyDone(refused)
}

func (r *Result) warn(when string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		_, hints := problem.Advice(err)
		r.Warnings = append(r.Warnings, strings.Join(append([]string{when + ": " + err.Error()}, hints...), "; "))
	}
}

// partlyDone reports the paths that the system would not change, if there are any.
func (p *Plan) partlyDone(refused map[string]error) error {
	if len(refused) == 0 {
		return nil
	}
	err := problem.New("the %s of %s is incomplete: the system refused to change some files", p.action, p.profile.Name)
	for _, path := range slices.Sorted(maps.Keys(refused)) {
		err = err.Detail(fmt.Sprintf("%s: %v", p.profile.path(path), cmp.Or(errors.Unwrap(refused[path]), refused[path])))
	}
	if p.after.handMade() && p.installsRelease {
		return err.Hint("remove the cause, then run sync again")
	}
	if p.installsRelease {
		return err.Hint("remove the cause, then run: hermes-distro update %s", p.profile.Name)
	}
	return err.Hint("remove the cause, then run hermes-distro rollback %s and this command again", p.profile.Name)
}

// overtaken is the error of a plan whose profile another process has changed.
func (p *Profile) overtaken() error {
	return problem.New("%s was %w after this plan was made", p.Name, problem.ErrOvertaken).Hint("run the command again")
}
