package txn

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/wait"
)

// disk makes every change to the file system. The zero disk is the real one.
type disk struct {
	// before, if set, is told of each step and its path, and may fail it.
	before func(step, path string) error
	// portable does without the system calls that only some systems have.
	portable bool
	// noModes, if set, is told that the file system did not take a mode.
	noModes func()
}

// diskFor returns the real disk, for work in dir.
func diskFor(ctx context.Context, dir string) disk {
	return disk{noModes: func() {
		wait.Warn(ctx, "modes", "cannot set permissions in "+dir+"; limit who may read it, .env above all, by the options of its mount")
	}}
}

// unlessModeless drops the error of a chmod on a file system that has none.
func (k disk) unlessModeless(err error) error {
	if err == nil || ignore(err, errors.ErrUnsupported, fs.ErrPermission) != nil {
		return err
	}
	if k.noModes != nil {
		k.noModes()
	}
	return nil
}

// do runs one step, and reports a failure with the whole path.
func (k disk) do(step string, in *folder, name string, run func() error) error {
	var err error
	if k.before != nil {
		err = k.before(step, in.path(name))
	}
	if err == nil {
		err = run()
	}
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: step, Path: in.path(name), Err: cmp.Or(errors.Unwrap(err), err)}
}

func (k disk) mkdir(in *folder, name string, perm fs.FileMode) error {
	defer in.handOver(name)
	return k.do("mkdir", in, name, func() error { return in.Mkdir(name, in.withGroup(perm)) })
}

func (k disk) mkdirAll(in *folder, name string, perm fs.FileMode) error {
	defer in.handOver(name)
	return k.do("mkdir", in, name, func() error { return in.MkdirAll(name, in.withGroup(perm)) })
}

func (k disk) remove(in *folder, name string) error {
	return k.do("remove", in, name, func() error { return in.Remove(name) })
}

func (k disk) removeAll(in *folder, name string) error {
	return k.do("remove", in, name, func() error { return in.RemoveAll(name) })
}

// rmdir removes an empty folder, and never a file that has taken its place.
func (k disk) rmdir(in *folder, name string) error {
	return k.do("rmdir", in, name, func() error { return rmdir(in, name) })
}

// chmod durably sets a file's permission bits, if they differ.
func (k disk) chmod(in *folder, name string, perm fs.FileMode) error {
	return k.do("chmod", in, name, func() error {
		if info, err := in.Lstat(name); err != nil || info.Mode().Perm() == perm {
			return err
		}
		if err := in.Chmod(name, perm); err != nil {
			return k.unlessModeless(err)
		}
		return syncName(in, name)
	})
}

// rename moves a file within one folder's tree, over any that is there.
func (k disk) rename(in *folder, from, to string) error {
	return k.do("rename", in, to, func() error { return in.Rename(from, to) })
}

// move renames an entry of one folder to a name in another that is known to be free.
func (k disk) move(from *folder, name string, to *folder, toName string) error {
	return k.do("move", from, name, func() error { return move(from, name, to, toName) })
}

// exchange swaps two entries in one step, or fails with errors.ErrUnsupported.
func (k disk) exchange(from *folder, name string, to *folder, toName string) error {
	if k.portable {
		return errors.ErrUnsupported
	}
	return k.do("exchange", to, toName, func() error { return exchange(from, name, to, toName) })
}

// place is move to a name that may be taken, which fails with fs.ErrExist.
func (k disk) place(from *folder, name string, to *folder, toName string) error {
	if !k.portable {
		err := k.do("place", to, toName, func() error { return moveExclusive(from, name, to, toName) })
		if !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	err := k.do("place", to, toName, func() error { return link(from, name, to, toName) })
	if err == nil {
		return k.remove(from, name)
	}
	if ignore(err, errors.ErrUnsupported, fs.ErrPermission) != nil {
		return err
	}
	// A folder, or a file system without hard links: check, then move.
	return k.do("place", to, toName, func() error {
		if _, err := to.Lstat(toName); err == nil {
			return fs.ErrExist
		}
		return move(from, name, to, toName)
	})
}

// output is a file that is being created.
type output struct {
	disk disk
	in   *folder
	name string
	file *os.File
}

func (o *output) Write(p []byte) (n int, err error) {
	err = o.disk.do("write", o.in, o.name, func() (err error) {
		n, err = o.file.Write(p)
		return err
	})
	return n, err
}

// setPerm sets the permission bits, whatever the umask.
func (o *output) setPerm(perm fs.FileMode) error {
	return o.disk.do("chmod", o.in, o.name, func() error { return o.disk.unlessModeless(o.file.Chmod(perm)) })
}

// create makes a file that does not exist yet, and syncs it unless it is part of
// a bulk change.
func (k disk) create(in *folder, name string, perm fs.FileMode, bulk bool, fill func(*output) error) error {
	o := &output{disk: k, in: in, name: name}
	err := k.do("create", in, name, func() (err error) {
		o.file, err = in.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|noBlock, perm)
		return err
	})
	if err != nil {
		return err
	}
	in.handOver(name)
	err = fill(o)
	if err == nil && !bulk {
		err = k.do("sync", in, name, func() error { return syncFile(o.file) })
	}
	return cmp.Or(err, o.file.Close())
}

// replace writes name atomically, by way of draft. Its folder is still to be synced.
func (k disk) replace(in *folder, draft, name string, perm fs.FileMode, fill func(*output) error) error {
	err := k.create(in, draft, perm, false, fill)
	if errors.Is(err, fs.ErrExist) { // Left by a crash.
		err = k.remove(in, draft)
		if err == nil {
			err = k.create(in, draft, perm, false, fill)
		}
	}
	if err == nil {
		err = flushDrive(in)
	}
	if err == nil {
		err = k.rename(in, draft, name)
	}
	if err != nil {
		_ = k.remove(in, draft)
	}
	return err
}

// bulkSize is the number of files above which one sync of the whole file system
// is faster, although it also waits for other programs' writes.
const bulkSize = 100

func (k disk) isBulk(syncs int) bool { return hasSyncFS && !k.portable && syncs > bulkSize }

// syncAll is sync for a change that may be in bulk.
func (k disk) syncAll(in *folder, folders folderSet, bulk bool) error {
	if bulk {
		return k.do("sync", in, ".", func() error { return syncFS(in) })
	}
	return k.sync(in, folders)
}

// sync makes the entries of folders durable, passing over any that is gone.
func (k disk) sync(in *folder, folders folderSet) error {
	names := slices.Collect(maps.Keys(folders))
	err := parallel.Each(context.Background(), maxWorkers, len(names), func(i int) error {
		return k.do("sync", in, names[i], func() error { return syncName(in, names[i]) })
	})
	if err != nil {
		return err
	}
	return flushDrive(in)
}
