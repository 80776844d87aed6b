package txn

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// writeJournal puts j in place. Syncing the folder is left to the caller, for
// whom a failure before the rename and one after it differ.
func (d *Dir) writeJournal(j *journal) error {
	return d.disk.replace(d.state, draftName, journalName, d.state.withGroup(0o600), func(w *output) error {
		return json.NewEncoder(w).Encode(j)
	})
}

// roll takes a journalled change to its end. Every step may be repeated.
func (d *Dir) roll(j *journal, resumed bool, finish Finish) error {
	staging, err := d.state.sub(stagingName)
	if errors.Is(err, fs.ErrNotExist) {
		return damaged(errors.New("its staging folder is gone"))
	}
	if err != nil {
		return err
	}
	defer staging.close()
	top := folderSet{".": true}
	if err := d.disk.sync(d.state, top); err != nil {
		return err
	}
	if !j.Swapped {
		if j.Skipped, err = d.swap(staging, j.Ops, resumed); err != nil {
			return err
		}
		// The staging folder is the only evidence of what was done, so the
		// outcome is fixed before anything is taken out of it.
		j.Swapped = true
		if err := d.writeJournal(j); err != nil {
			return err
		}
		if err := d.disk.sync(d.state, top); err != nil {
			return err
		}
	}
	if err := d.store(staging, j); err != nil {
		return err
	}
	records, err := finish(j.Note, slices.Clone(j.Skipped))
	if err != nil {
		return err
	}
	if err := d.write(records); err != nil {
		return err
	}
	if err := d.put(Record{Name: journalName}); err != nil {
		return err
	}
	_ = staging.close()
	_ = d.clear() // The change is complete, and Recover clears whatever this cannot.
	return nil
}

// store moves kept and displaced files from staging to the objects.
func (d *Dir) store(staging *folder, j *journal) error {
	if err := d.disk.mkdirAll(d.state, objectsName, 0o700); err != nil {
		return err
	}
	for _, id := range j.Keep {
		if err := d.storeAs(keptName(id), id); ignore(err, fs.ErrNotExist) != nil {
			return err
		}
	}
	for i, op := range j.Ops {
		if _, skipped := slices.BinarySearch(j.Skipped, op.Path); !skipped && op.Old.Exists() {
			if err := d.storeDisplaced(staging, i, op); err != nil {
				return err
			}
		}
	}
	return d.disk.sync(d.state, folderSet{".": true, objectsName: true})
}

func (d *Dir) storeAs(staged string, id blob.ID) error {
	return d.disk.rename(d.state, stagingName+"/"+staged, ObjectName(id))
}

func (d *Dir) storeDisplaced(staging *folder, i int, op Op) error {
	name := oldName(i)
	// An exchange leaves the old file under the new one's name.
	for _, next := range []string{copyName(i), newName(i)} {
		if _, err := staging.Lstat(name); err != nil {
			name = next
		}
	}
	got, err := staging.look(name)
	switch {
	case err != nil || got.kind == absent:
		return err
	case got.ID != op.Old.ID && got.kind == regular && got.ID == op.New.ID:
		return nil // The path held New already.
	case got.ID != op.Old.ID:
		return d.rescue(name) // Written late, through a descriptor or a hard link.
	case got.shared:
		// An edit under its other name would change the object.
		return d.disk.replace(d.state, draftName, ObjectName(got.ID), 0o600, copyOf(staging, name, got.File))
	case got.perm&0o200 == 0:
		// Windows could not replace a read-only object.
		if err := d.disk.chmod(staging, name, 0o600); err != nil {
			return err
		}
	}
	return d.storeAs(name, got.ID)
}

// rescue keeps, out of Sweep's reach, a staged file that another program wrote
// and whose path has been written again since.
func (d *Dir) rescue(staged string) error {
	if err := d.disk.mkdirAll(d.state, RescuedDir, 0o700); err != nil {
		return err
	}
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s/%d", RescuedDir, n)
		_, err := d.state.Lstat(name)
		if err == nil {
			continue
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := d.disk.rename(d.state, stagingName+"/"+staged, name); err != nil {
			return err
		}
		return d.disk.sync(d.state, folderSet{".": true, RescuedDir: true})
	}
}
