package txn

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// PrivateDir is a folder of the state to which the caller may Move objects, under
// their ObjectName, to keep them from programs that pack all but such a name.
// Objects finds them there, and Sweep leaves them to the caller.
const PrivateDir = ".env"

// ObjectName is the Record.Name under which Objects finds id.
func ObjectName(id blob.ID) string { return objectsName + "/" + id.String() }

// Objects reads the contents that changes have displaced or kept. It takes no
// lock. A file that no longer has its id gives blob.ErrDamaged.
func Objects(dir, state string) blob.Source {
	// An object moves in this order, so a reader misses none.
	return blob.Sources{objects{dir, state}, objects{dir, state + "/" + PrivateDir}}
}

type objects struct{ dir, state string }

func (o objects) Open(id blob.ID) (io.ReadCloser, error) {
	name := o.state + "/" + ObjectName(id)
	f, err := os.OpenInRoot(o.dir, name)
	if err != nil {
		return nil, err
	}
	got, err := blob.Describe(f)
	if err == nil && got.ID != id {
		err = problem.New("%s is %w: its content does not have that id", filepath.Join(o.dir, name), blob.ErrDamaged).
			Hint("restore that file from a backup, or delete it: an update that needs it then asks which side to keep")
	}
	if err == nil {
		_, err = f.Seek(0, io.SeekStart)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// CheckObjects reads every object, and returns an error for each that is damaged
// or cannot be read. It takes no lock.
func CheckObjects(dir, state string) []error {
	return append(checkObjectsIn(dir, state), checkObjectsIn(dir, state+"/"+PrivateDir)...)
}

func checkObjectsIn(dir, state string) (faults []error) {
	entries, err := os.ReadDir(filepath.Join(dir, state, objectsName))
	if ignore(err, fs.ErrNotExist) != nil {
		return []error{err}
	}
	for _, e := range entries {
		id, err := blob.ParseID(e.Name())
		if err != nil {
			continue // not ours
		}
		if content, err := (objects{dir, state}).Open(id); err == nil {
			content.Close()
		} else if !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, err)
		}
	}
	return faults
}

// Sweep drops the objects that keep does not want.
func (d *Dir) Sweep(keep func(blob.ID) bool) error {
	if d.tx != nil {
		return errTxOpen
	}
	if err := d.settled(); err != nil {
		return err
	}
	entries, err := fs.ReadDir(d.state.FS(), objectsName)
	if err != nil {
		return ignore(err, fs.ErrNotExist)
	}
	for _, e := range entries {
		if id, err := blob.ParseID(e.Name()); err == nil && !keep(id) {
			if err := d.disk.remove(d.state, objectsName+"/"+e.Name()); err != nil {
				return err
			}
		}
	}
	return nil
}
