package txn

import "path"

// Move renames a file within the state folder, atomically and durably, and
// replaces any file that has the new name.
func (d *Dir) Move(from, to string) error {
	if err := d.settled(); err != nil {
		return err
	}
	if err := d.disk.mkdirAll(d.state, path.Dir(to), 0o700); err != nil {
		return err
	}
	if err := d.disk.rename(d.state, from, to); err != nil {
		return err
	}
	changed := folderSet{path.Dir(from): true}
	changed.addParents(to)
	return d.disk.sync(d.state, changed)
}
