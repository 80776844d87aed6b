package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

const (
	historyDir = "history"
	// historyLength is how many changes are kept, besides those that hold the
	// only copy of an edit.
	historyLength = 10
)

// Entry is one change in a profile's history.
type Entry struct {
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	Action Action    `json:"action"`
	// From and To are the releases before and after; nil where there was none.
	From *distro.Origin `json:"from"`
	To   *distro.Origin `json:"to"`
	// SavedEdits are the paths whose local edit the change displaced. Rolling it
	// back restores them.
	SavedEdits []string `json:"saved_edits,omitempty"`
}

// entry is the stored form. It is also the note in a change's journal.
type entry struct {
	Format int       `json:"format"`
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	Action Action    `json:"action"`
	// Created marks the change that made the profile; it lists no files.
	Created bool         `json:"created,omitempty"`
	Before  *receipt     `json:"before,omitempty"`
	After   *receipt     `json:"after,omitempty"`
	Files   []fileChange `json:"files,omitempty"`
	// ExistingFiles were in a skill's folder before the change added the skill.
	ExistingFiles blob.Tree `json:"bystanders,omitempty"`
	SavedEdits    []string  `json:"saved_edits,omitempty"`
	// Objects are the contents, besides those of Files, that a rollback may need.
	Objects []blob.ID `json:"objects,omitempty"`
}

// fileChange is one path as a change found it and as it left it.
type fileChange struct {
	Path   string      `json:"path"`
	Before blob.File   `json:"before,omitzero"`
	After  blob.File   `json:"after,omitzero"`
	Perm   fs.FileMode `json:"perm,omitempty"` // of Before
}

func entryFile(number int) string { return fmt.Sprintf("%s/%d.json", historyDir, number) }

// records returns the state files of a change, the receipt last.
func (e *entry) records() []txn.Record {
	receipt := txn.Record{Name: receiptFile}
	if e.After != nil {
		receipt.Data = encodeState(e.After)
	}
	return []txn.Record{{Name: entryFile(e.Number), Data: encodeState(e)}, receipt}
}

// History returns the changes that are kept, oldest first.
func (p *Profile) History() ([]Entry, error) {
	entries, err := p.entries()
	if err != nil {
		return nil, err
	}
	history := []Entry{}
	for _, e := range entries {
		history = append(history, Entry{
			Number: e.Number, Time: e.Time, Action: e.Action,
			From: e.Before.origin(), To: e.After.origin(), SavedEdits: e.SavedEdits,
		})
	}
	return history, nil
}

// numbers returns the numbers of the kept changes, in order.
func (p *Profile) numbers() ([]int, error) {
	files, err := os.ReadDir(p.path(stateDir + "/" + historyDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var numbers []int
	for _, f := range files {
		if n, err := strconv.Atoi(strings.TrimSuffix(f.Name(), ".json")); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, nil
}

// entries returns the kept changes, and fails if any is damaged.
func (p *Profile) entries() ([]*entry, error) {
	entries, damage, err := p.soundEntries()
	return entries, cmp.Or(err, damage)
}

// soundEntries returns the changes that can be read. damage names the others.
func (p *Profile) soundEntries() (entries []*entry, damage, err error) {
	numbers, err := p.numbers()
	if err != nil {
		return nil, nil, err
	}
	var faults []error
	for _, n := range numbers {
		e := &entry{}
		err := p.readState(entryFile(n), e)
		if err == nil && e.Number != n {
			err = damaged(p.path(stateDir+"/"+entryFile(n)), fmt.Errorf("it describes change %d", e.Number))
		}
		switch {
		case err == nil:
			entries = append(entries, e)
		case errors.Is(err, blob.ErrDamaged):
			faults = append(faults, problem.New("%s", err.Error()).
				Hint("restore that file from a backup, or delete it: only the undoing of that change needs it"))
		case !errors.Is(err, fs.ErrNotExist): // another process may have pruned it
			return nil, nil, err
		}
	}
	return entries, problem.Join(faults...), nil
}

// prune drops the oldest changes, and then the objects that only they needed.
// A damaged entry may name the only copy of an edit, so while there is one, the
// objects that no sound entry named stay. The error then reports it.
func (p *Profile) prune(dir *txn.Dir) error {
	entries, damage, err := p.soundEntries()
	if err != nil {
		return err
	}
	var drop []txn.Record
	needed := map[blob.ID]bool{} // false for what only dropped changes name
	for i, e := range entries {
		stays := i >= len(entries)-historyLength || len(e.SavedEdits) > 0
		if !stays {
			drop = append(drop, txn.Record{Name: entryFile(e.Number)})
		}
		for _, id := range e.needs() {
			needed[id] = needed[id] || stays
		}
	}
	if err := dir.Write(drop...); err != nil {
		return err
	}
	err = dir.Sweep(func(id blob.ID) bool {
		need, named := needed[id]
		return need || !named && damage != nil
	})
	return cmp.Or(err, damage)
}

func (e *entry) needs() []blob.ID {
	ids := slices.Clone(e.Objects)
	for _, t := range e.Files {
		ids = append(ids, t.Before.ID, t.After.ID)
	}
	for _, r := range []*receipt{e.Before, e.After} {
		if r != nil {
			ids = append(append(ids, r.Bases), r.Objects...)
		}
	}
	return ids
}

// pruneStore drops, from time to time, the fetched releases that no profile,
// library or history entry names. It drops nothing unless it can read them all,
// damaged entries aside.
func pruneStore(ctx context.Context, home *distro.Home, source string) error {
	if !home.Store().PruneIsDue(source) {
		return nil
	}
	names, err := Names(home)
	if err != nil {
		return err
	}
	libraries, err := Libraries(home)
	if err != nil {
		return err
	}
	needed := map[string][]blob.ID{}
	for _, name := range append(names, libraries...) {
		p := locate(home, name)
		current, errReceipt := p.readReceipt()
		entries, _, errHistory := p.soundEntries()
		if err := errors.Join(errReceipt, errHistory); err != nil {
			return err
		}
		receipts := []*receipt{current}
		for _, e := range entries {
			receipts = append(receipts, e.Before, e.After)
		}
		for _, r := range receipts {
			if r == nil {
				continue
			}
			if id, err := blob.ParseID(r.Commit); err == nil {
				needed[r.Source] = append(needed[r.Source], id)
			}
		}
	}
	return home.Store().Prune(ctx, needed)
}
