// Package txn changes the files of a directory so that a kill, a full disk or a
// second process leaves the old set or the new one, and so that nothing is lost
// that another program writes there meanwhile.
//
// A change stages its files in the directory's state folder, syncs them, writes
// a journal, swaps them in and writes its records. Without a journal nothing
// has happened; with one, recovery rolls forward. The state folder holds:
//
//	lock         flocked by whoever changes the directory
//	objects/ID   displaced and kept contents, by git blob id
//	staging/     the files of a change in progress, under numbers
//	journal      that change, once it is certain to happen
//	draft        the journal or record that is being written
//	rescued/     another program's versions that had no path to go back to
//
// and the caller's records.
package txn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// The entries of the state folder.
const (
	lockName    = "lock"
	objectsName = "objects"
	stagingName = "staging"
	journalName = "journal"
	draftName   = "draft"
	// RescuedDir holds what another program wrote during a change, if it had no
	// path to go back to.
	RescuedDir = "rescued"
)

// ErrUnfinished marks a failure after the journal was written: the next Recover
// finishes the change.
var ErrUnfinished = errors.New("the change is unfinished")

// Record is a file under the state folder, or a sub-folder of it, with mode
// 0600. Nil Data removes it.
type Record struct {
	Name string
	Data []byte
}

// Finish gives the records of a change whose files have been swapped and whose
// objects are in place. Recovery calls it again, with the same arguments, when
// some of those records may have been written already. They are written in
// order, each atomically and durably.
type Finish func(note []byte, skipped []string) ([]Record, error)

// Dir is a locked directory. It is not safe for concurrent use.
type Dir struct {
	disk      disk
	root      *folder
	state     *folder
	statePath string // slash-separated, under root
	unlock    func()
	tx        *Tx // the open transaction, if any
	refused   map[string]error
}

// Refused gives the paths that the last change skipped because the system would
// not let it change them, each with the reason.
func (d *Dir) Refused() map[string]error { return d.refused }

// Open locks dir, waiting for whoever holds it as Lock does. The state folder
// is relative to dir, and is made if need be.
func Open(ctx context.Context, dir, state string) (_ *Dir, err error) {
	if err := checkPath(state); err != nil {
		return nil, err
	}
	d := &Dir{statePath: state, disk: diskFor(ctx, dir)}
	defer func() {
		if err != nil {
			d.Close()
		}
	}()
	if d.root, err = openFolder(dir); err != nil {
		return nil, err
	}
	if d.state, err = d.disk.makeState(d.root, state); err != nil {
		return nil, explainLink(d.root, state+"/"+lockName, err)
	}
	if d.unlock, err = lock(ctx, d.state.path(lockName)); err != nil {
		return nil, err
	}
	if !stillAt(d.state.path("."), func() (fs.FileInfo, error) { return d.state.Stat(".") }) {
		return nil, problem.New("%s was replaced while waiting for its lock", dir).Hint("run the command again")
	}
	return d, nil
}

// makeState opens the state folder, making it and its lock file if need be.
func (k disk) makeState(root *folder, state string) (*folder, error) {
	if err := k.mkdirAll(root, path.Dir(state), 0o777); err != nil {
		return nil, err
	}
	if err := k.mkdirAll(root, state, 0o700); err != nil {
		return nil, err
	}
	f, err := root.OpenFile(state+"/"+lockName, os.O_RDONLY|os.O_CREATE, root.withGroup(0o600))
	if err != nil {
		return nil, err
	}
	f.Close()
	root.handOver(state + "/" + lockName)
	return root.sub(state)
}

// explainLink names the link, if there is one, that kept name from being opened.
func explainLink(root *folder, name string, err error) error {
	for p := name; p != "."; p = path.Dir(p) {
		if info, statErr := root.Lstat(p); statErr == nil && IsLink(info) {
			if _, statErr := root.Stat(p); statErr != nil {
				return problem.New("%s is a link that does not stay inside %s", root.path(p), root.Name()).
					Hint("move what it points to into its place: updates are staged and recorded there")
			}
		}
	}
	return err
}

// Close aborts an open transaction and releases the lock.
func (d *Dir) Close() error {
	if d.tx != nil {
		d.tx.Abort()
	}
	if d.unlock != nil {
		d.unlock()
		d.unlock = nil
	}
	return errors.Join(d.state.close(), d.root.close())
}

// Pending reports, without taking the lock, whether a change is in progress or
// has left something for Recover.
func Pending(dir, state string) bool {
	return slices.ContainsFunc([]string{journalName, stagingName, draftName}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, state, name))
		return err == nil
	})
}

// Recover finishes a change that has a journal, and clears away one that has none.
func (d *Dir) Recover(finish Finish) error {
	if d.tx != nil {
		return errTxOpen
	}
	data, err := d.state.ReadFile(journalName)
	if errors.Is(err, fs.ErrNotExist) {
		return d.clear()
	}
	if err != nil {
		return err
	}
	j, err := parseJournal(data, d.statePath)
	if err != nil {
		return fmt.Errorf("%s: %w", d.state.path(journalName), err)
	}
	return d.unfinished(d.roll(j, true, finish))
}

// unfinished marks err, if there is one, as a failure after the journal.
func (d *Dir) unfinished(err error) error {
	if err == nil {
		return nil
	}
	return problem.New("%w in %s: %w", ErrUnfinished, d.root.Name(), err).
		Hint("remove the cause and run the command again, which finishes the change")
}

// settled fails while there is a journal, so that nothing disturbs its files.
func (d *Dir) settled() error {
	_, err := d.state.Lstat(journalName)
	if err == nil {
		return d.unfinished(errors.New("it has not been recovered"))
	}
	return ignore(err, fs.ErrNotExist)
}

// clear removes what a change without a journal has left.
func (d *Dir) clear() error {
	if err := d.settled(); err != nil {
		return err
	}
	return errors.Join(d.disk.removeAll(d.state, draftName), d.disk.removeAll(d.state, stagingName))
}

// Write writes records outside a transaction: in order, each atomically and durably.
func (d *Dir) Write(records ...Record) error {
	if err := d.settled(); err != nil {
		return err
	}
	return d.write(records)
}

func (d *Dir) write(records []Record) error {
	if err := checkRecords(records); err != nil {
		return err
	}
	for _, r := range records {
		if err := d.put(r); err != nil {
			return err
		}
	}
	return nil
}

// put writes or removes one file of the state folder.
func (d *Dir) put(r Record) error {
	changed := folderSet{path.Dir(r.Name): true}
	if r.Data == nil {
		if err := d.disk.remove(d.state, r.Name); err != nil {
			return ignore(err, fs.ErrNotExist)
		}
		return d.disk.sync(d.state, changed)
	}
	if _, err := d.state.Lstat(path.Dir(r.Name)); err != nil {
		if err := d.disk.mkdirAll(d.state, path.Dir(r.Name), 0o700); err != nil {
			return err
		}
		changed.addParents(r.Name)
	}
	if err := d.disk.replace(d.state, draftName, r.Name, d.state.withGroup(0o600), writeBytes(r.Data)); err != nil {
		return err
	}
	return d.disk.sync(d.state, changed)
}

func checkRecords(records []Record) error {
	for _, r := range records {
		if err := checkPath(r.Name); err != nil {
			return err
		}
		top, _, _ := strings.Cut(strings.ToLower(r.Name), "/")
		if slices.Contains([]string{lockName, stagingName, journalName, draftName, RescuedDir}, top) {
			return fmt.Errorf("%q is reserved, and cannot name a record", r.Name)
		}
	}
	return nil
}
