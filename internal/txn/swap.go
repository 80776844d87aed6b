package txn

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// swapper moves the files of a journalled change into and out of the directory.
//
// It never overwrites or deletes there. Whatever is at a path moves to staging
// in one step, is checked where nobody else can replace it, and goes back if it
// is not Old. So staging also shows how far an interrupted op got, whatever has
// happened to its path since:
//
//	new-N holds New         not swapped yet
//	new-N holds other data  exchanged; this is the displaced file
//	new-N is absent         moved into place
//	old-N                   the displaced file, if it was moved aside
//	gone-N                  a removal found no file
//	copy-N                  the file on another mount, which is changed by copying
type swapper struct {
	*Dir
	staging *folder
	cursor  cursor
	resumed bool // an earlier attempt may have done some of the work
	copied  bool // some path lies on another mount
}

// swap carries out ops durably, removals first, and returns the skipped paths.
func (d *Dir) swap(staging *folder, ops []Op, resumed bool) (skipped []string, err error) {
	s := &swapper{Dir: d, staging: staging, cursor: cursor{disk: d.disk, root: d.root}, resumed: resumed}
	defer s.cursor.close()
	d.refused = map[string]error{}
	var removals, writes []int
	emptied, filled := folderSet{}, folderSet{}
	for _, i := range byPath(ops) {
		if ops[i].New.Exists() {
			writes = append(writes, i)
			filled.addParents(ops[i].Path)
		} else {
			removals = append(removals, i)
		}
	}
	for _, i := range removals {
		done, err := s.remove(i, ops[i])
		if err != nil {
			return nil, err
		}
		if done {
			emptied.addParents(ops[i].Path)
		} else {
			skipped = append(skipped, ops[i].Path)
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(emptied))) {
		if strings.Contains(dir, "/") && !filled[dir] {
			if err := s.prune(dir); err != nil {
				return nil, err
			}
		}
	}
	for _, i := range writes {
		done, err := s.write(i, ops[i])
		if err != nil {
			return nil, err
		}
		if !done {
			skipped = append(skipped, ops[i].Path)
		}
	}
	slices.Sort(skipped)

	changed := folderSet{d.statePath + "/" + stagingName: true}
	for _, op := range ops {
		changed.addParents(op.Path)
	}
	return skipped, d.disk.syncAll(d.root, changed, d.disk.isBulk(len(changed)) && !s.copied)
}

// unlessBlocked drops an error that only says that a path cannot be changed as
// planned. Trying again would not help, so it must not hold up the change.
func unlessBlocked(err error) error {
	return ignore(ignore(err, errLink, errNotFolder, fs.ErrNotExist, fs.ErrExist, fs.ErrPermission), immovable...)
}

// unlessRefused is unlessBlocked for the step that decides an op. It notes an
// error that is the system's refusal, and not the trace of another program.
func (s *swapper) unlessRefused(op Op, err error) error {
	if err != nil && ignore(ignore(err, fs.ErrPermission), immovable...) == nil {
		s.refused[op.Path] = err
	}
	return unlessBlocked(err)
}

// spot is a path's place in the directory, and what was found there.
type spot struct {
	in   *folder
	name string
	entry
}

func (s *swapper) find(p string, makeParents bool) (at spot, err error) {
	at.name = path.Base(p)
	at.in, err = s.cursor.enter(path.Dir(p), makeParents)
	if err == nil {
		at.entry, err = at.in.look(at.name)
	}
	return at, err
}

// left returns what an earlier attempt left in staging under name.
func (s *swapper) left(name string) (entry, error) {
	if !s.resumed {
		return entry{}, nil
	}
	return s.staging.look(name)
}

func (s *swapper) remove(i int, op Op) (done bool, err error) {
	if gone, err := s.left(goneName(i)); err != nil || gone.kind != absent {
		return true, err
	}
	old, err := s.left(oldName(i))
	if err != nil {
		return false, err
	}
	if old.kind == absent {
		at, err := s.find(op.Path, false)
		if ignore(err, fs.ErrNotExist, errNotFolder) != nil {
			return false, s.unlessRefused(op, err)
		}
		if at.kind == absent || at.kind == directory {
			// Recovery must not remove what a later op puts under this name in
			// another letter case.
			return true, s.disk.create(s.staging, goneName(i), 0o600, true, writeBytes(nil))
		}
		if !at.holds(op.Old) {
			return false, nil
		}
		err = s.disk.move(at.in, at.name, s.staging, oldName(i))
		if acrossMount(err) {
			return s.byCopy(i, op, at)
		}
		if err != nil {
			return false, s.unlessRefused(op, err)
		}
		if old, err = s.staging.look(oldName(i)); err != nil {
			return false, err
		}
	}
	if old.holds(op.Old) {
		return true, nil
	}
	return false, s.putBack(i, op)
}

// prune removes dir if it is an empty folder.
func (s *swapper) prune(dir string) error {
	at, err := s.find(dir, false)
	if err == nil && at.kind == directory {
		err = s.disk.rmdir(at.in, at.name)
	}
	return unlessBlocked(err)
}

func (s *swapper) write(i int, op Op) (done bool, err error) {
	if s.resumed {
		staged, err := s.left(newName(i))
		if err != nil {
			return false, err
		}
		old, err := s.left(oldName(i))
		switch {
		case err != nil:
			return false, err
		case staged.isNew(op) && old.kind != absent:
			return s.fill(i, op)
		case staged.isNew(op): // Not begun, or undone.
		case old.kind != absent || !op.Old.Exists():
			return true, nil
		case staged.kind == absent: // Rescued.
			return false, nil
		default:
			return s.confirm(i, op)
		}
	}

	at, err := s.find(op.Path, !op.Old.Exists())
	if err != nil {
		return false, s.unlessRefused(op, err)
	}
	if s.resumed {
		s.dropDraft(i, at)
	}
	switch {
	case at.holds(op.New):
		return true, nil
	case !op.Old.Exists():
		if at.kind == directory {
			err = s.disk.rmdir(at.in, at.name)
		}
		if err == nil {
			err = s.disk.place(s.staging, newName(i), at.in, at.name)
		}
		if errors.Is(err, errOtherMount) {
			return s.byCopy(i, op, at)
		}
		return err == nil, s.unlessRefused(op, err)
	case !at.holds(op.Old):
		if s.cutShort(i, at) {
			return s.writeInto(i, op, at)
		}
		return false, nil
	}
	if op.Perm == 0 {
		if err := s.disk.chmod(s.staging, newName(i), withExec(at.perm, op.New.Exec)); err != nil {
			return false, err
		}
	}
	err = s.disk.exchange(s.staging, newName(i), at.in, at.name)
	if err == nil {
		return s.confirm(i, op)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		// The path is absent for a moment. Renaming over it would avoid that, but
		// could destroy a file that another program has just renamed there.
		err = s.disk.move(at.in, at.name, s.staging, oldName(i))
		if err == nil {
			return s.fill(i, op)
		}
	}
	if acrossMount(err) {
		return s.byCopy(i, op, at)
	}
	return false, s.unlessRefused(op, err)
}

// confirm checks the file that an exchange displaced, and exchanges it back if
// it is not Old.
func (s *swapper) confirm(i int, op Op) (done bool, err error) {
	old, err := s.staging.look(newName(i))
	if err != nil || old.holds(op.Old) {
		return true, err
	}
	at, err := s.find(op.Path, false)
	if unlessBlocked(err) != nil {
		return false, err
	}
	if at.isNew(op) {
		if err := s.disk.exchange(s.staging, newName(i), at.in, at.name); unlessBlocked(err) != nil {
			return false, err
		}
		if back, err := s.staging.look(newName(i)); err != nil || back.isNew(op) {
			return false, err
		}
	}
	return false, s.rescue(newName(i))
}

// fill checks the file that was moved aside, and puts the new one in its place
// if it is Old.
func (s *swapper) fill(i int, op Op) (done bool, err error) {
	old, err := s.staging.look(oldName(i))
	if err != nil {
		return false, err
	}
	if old.holds(op.Old) {
		at, err := s.find(op.Path, false)
		if err == nil && !at.isNew(op) {
			err = s.disk.place(s.staging, newName(i), at.in, at.name)
		}
		if err == nil || s.unlessRefused(op, err) != nil {
			return true, err
		}
	}
	return false, s.putBack(i, op)
}

// putBack returns a file that was moved aside to its path.
func (s *swapper) putBack(i int, op Op) error {
	at, err := s.find(op.Path, true)
	if err == nil {
		err = s.disk.place(s.staging, oldName(i), at.in, at.name)
	}
	if err == nil || unlessBlocked(err) != nil {
		return err
	}
	return s.rescue(oldName(i))
}

// withExec gives perm an x bit for the owner and for every reader, or none.
func withExec(perm fs.FileMode, exec bool) fs.FileMode {
	switch {
	case exec == (perm&0o100 != 0):
		return perm
	case exec:
		return perm | 0o100 | perm&0o044>>2
	}
	return perm &^ 0o111
}

// byPath returns the indexes of ops in the order of their paths, in which a
// cursor opens each folder once.
func byPath(ops []Op) []int {
	order := make([]int, len(ops))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(ops[a].Path, ops[b].Path) })
	return order
}
