package txn

import (
	"context"
	"errors"
	"io/fs"
	"strconv"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
)

// Op takes one path from Old to New. A zero File means absent.
type Op struct {
	// Path is slash-separated and under the directory.
	Path string `json:"path"`
	// Old is what the plan saw. ID is compared, and Exec too except on Windows.
	Old blob.File `json:"old,omitzero"`
	// New must carry its true Size, which is part of its id.
	New blob.File `json:"new,omitzero"`
	// Perm is the file's permission bits, whatever the umask. If it is 0 a replaced
	// file keeps its own and a new one gets the usual ones. The x bits follow New.Exec.
	Perm fs.FileMode `json:"perm,omitempty"`
}

// Names in the staging folder. They say nothing of what the files are, so that
// no program that searches the directory takes them for its own.
func newName(op int) string      { return "new-" + strconv.Itoa(op) }
func oldName(op int) string      { return "old-" + strconv.Itoa(op) }
func goneName(op int) string     { return "gone-" + strconv.Itoa(op) }
func keptName(id blob.ID) string { return "kept-" + id.String() }

var (
	errTxOpen  = errors.New("a transaction is still open")
	errTxEnded = errors.New("the transaction has ended")
)

// Tx is a change that is being prepared. A method that fails aborts it.
type Tx struct {
	dir     *Dir
	staging *folder
	journal journal
	paths   map[string]bool
	kept    map[blob.ID]bool
	bulk    bool // some files were left for one sync of the file system
}

// Begin starts a change. It fails with ErrUnfinished if one awaits Recover.
func (d *Dir) Begin() (*Tx, error) {
	if d.tx != nil {
		return nil, errTxOpen
	}
	if err := d.clear(); err != nil {
		return nil, err
	}
	if err := d.disk.mkdir(d.state, stagingName, 0o700); err != nil {
		return nil, err
	}
	staging, err := d.state.sub(stagingName)
	if err != nil {
		return nil, errors.Join(err, d.clear())
	}
	d.tx = &Tx{
		dir: d, staging: staging, journal: journal{Version: journalVersion},
		paths: map[string]bool{}, kept: map[blob.ID]bool{},
	}
	return d.tx, nil
}

// prepare runs one step before the journal, and aborts if it fails.
func (t *Tx) prepare(step func() error) error {
	if t.dir.tx != t {
		return errTxEnded
	}
	err := step()
	if err != nil {
		t.Abort()
	}
	return err
}

// Stage adds ops to the change and copies their new contents from src, checking
// them against their ids. A change names each path once.
func (t *Tx) Stage(ctx context.Context, ops []Op, src blob.Source) error {
	return t.prepare(func() error {
		if err := checkOps(ops, t.dir.statePath, t.paths); err != nil {
			return err
		}
		first := len(t.journal.Ops)
		t.journal.Ops = append(t.journal.Ops, ops...)
		bulk := t.dir.disk.isBulk(len(ops))
		t.bulk = t.bulk || bulk
		return parallel.Each(ctx, workers(bulk), len(ops), func(i int) error {
			if !ops[i].New.Exists() {
				return nil
			}
			return t.dir.disk.createNew(ctx, t.staging, newName(first+i), ops[i], src, bulk)
		})
	})
}

// Keep copies contents from src, to be among the objects when Finish is called.
// It replaces a damaged object.
func (t *Tx) Keep(ctx context.Context, ids []blob.ID, src blob.Source) error {
	return t.prepare(func() error {
		first := len(t.journal.Keep)
		for _, id := range ids {
			if t.kept[id] {
				continue
			}
			t.kept[id] = true
			if have, err := t.dir.state.look(ObjectName(id)); err != nil || have.ID != id {
				t.journal.Keep = append(t.journal.Keep, id)
			}
		}
		ids := t.journal.Keep[first:]
		bulk := t.dir.disk.isBulk(len(ids))
		t.bulk = t.bulk || bulk
		return parallel.Each(ctx, workers(bulk), len(ids), func(i int) error {
			return t.keep(ctx, ids[i], src, bulk)
		})
	})
}

func (t *Tx) keep(ctx context.Context, id blob.ID, src blob.Source, bulk bool) error {
	r, err := src.Open(id)
	if err != nil {
		return err
	}
	defer r.Close()
	err = t.dir.disk.create(t.staging, keptName(id), t.staging.withGroup(0o600), bulk, func(w *output) error {
		_, err := blob.Copy(w, input{ctx, r})
		return err
	})
	if err != nil {
		return err
	}
	// An id covers the length, which is known only now.
	got, err := t.staging.look(keptName(id))
	if err == nil && got.ID != id {
		return mismatch(id)
	}
	return err
}

// Commit carries the change out and returns the paths that it left alone, in
// byte order: those that are no longer Old, are at or under a link, are blocked
// by a file or a folder with something in it, or that the system will not let
// it change (see Dir.Refused). A path that already holds New counts as done, and
// displaces nothing. Every displaced file ends among the objects.
//
// Until the journal is written, a failure or cancellation leaves nothing
// behind. From then on ctx is ignored, and an error wraps ErrUnfinished.
func (t *Tx) Commit(ctx context.Context, note []byte, finish Finish) (skipped []string, err error) {
	d, j := t.dir, &t.journal
	j.Note = note
	err = t.prepare(func() error {
		if err := ctx.Err(); err != nil {
			return err
		}
		staged := folderSet{}
		staged.addParents(d.statePath + "/" + stagingName + "/")
		if err := d.disk.syncAll(d.root, staged, t.bulk); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return d.writeJournal(j)
	})
	if err != nil {
		return nil, err
	}
	t.end()
	if err := d.roll(j, false, finish); err != nil {
		return nil, d.unfinished(err)
	}
	return j.Skipped, nil
}

// Abort drops a change that has not been committed.
func (t *Tx) Abort() {
	if t.dir.tx == t {
		t.end()
		_ = t.dir.clear() // Recover clears whatever this cannot.
	}
}

func (t *Tx) end() {
	t.dir.tx = nil
	_ = t.staging.close()
}
