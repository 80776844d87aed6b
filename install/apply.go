package install

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// Result is what [Plan.Apply] did.
type Result struct {
	// Change is the number of the new history entry, or 0 if there is none.
	Change int `json:"change"`
	// Skipped are the paths that changed after the plan was made, and so were
	// left as they are. The next update merges them.
	Skipped []string `json:"skipped,omitempty"`
}

// Apply carries the plan out, unless it has conflicts. Whatever happens, the
// profile ends as it was or as planned: if Apply is killed, the next [Open]
// finishes or clears the change. It runs nothing from the release, and does not
// use the context with which the plan was made.
func (p *Plan) Apply(ctx context.Context) (*Result, error) {
	if err := p.Conflicts(); err != nil {
		return nil, err
	}
	res := &Result{}
	var err error
	switch {
	case !p.profile.exists:
		res, err = p.create(ctx)
	case p.changesProfile():
		res, err = p.modify(ctx)
	}
	if errors.Is(err, txn.ErrUnfinished) {
		err = problem.New("%w", err).Hint("remove the cause; the next command that opens %s finishes the change", p.profile.Name)
	}
	if err != nil {
		return nil, err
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
		return nil, problem.New("profile %s %w: it was made after this plan", p.profile.Name, ErrExists)
	}
	return &Result{Change: 1}, err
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
		if p.installsRelease && current != nil && current.Origin == p.after.Origin && current.Overrides.Equal(p.after.Overrides) {
			return &Result{}, nil // another process has just made this update
		}
		return nil, problem.New("%s was changed by another process after this plan was made", p.profile.Name).Hint("run the command again")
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
	if len(numbers) >= historyLength || p.profile.scrubbed != nil {
		_ = p.profile.prune(dir) // the change stands if this fails; the next one prunes
	}
	if p.installsRelease {
		_ = pruneStore(ctx, p.profile.home, p.after.Source) // likewise
	}
	return &Result{Change: c.entry.Number, Skipped: skipped}, nil
}

// checkFolders refuses a change that writes in a read-only folder, or in another
// user's: recovery could never finish it.
func (p *Plan) checkFolders() error {
	disk, folders := reconcile.NewDisk(p.profile.Dir), map[string]bool{}
	for _, s := range p.result.Steps {
		if !s.Writes() {
			continue
		}
		for _, name := range []string{s.Path, cmp.Or(s.From, s.Path)} {
			dir := path.Dir(name)
			for dir != "." && !disk.Look(dir).Folder {
				dir = path.Dir(dir)
			}
			folders[p.profile.path(dir)] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if err := writable(folder); err != nil {
			return problem.New("cannot write in %s: %w; nothing was changed", folder, err).
				Hint("make the folder writable for this user, and run the command again")
		}
	}
	return nil
}
