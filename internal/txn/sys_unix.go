//go:build unix

package txn

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"

	"golang.org/x/sys/unix"
)

// noBlock keeps an open from waiting on a pipe, and spares package os four
// system calls for each file.
const noBlock = unix.O_NONBLOCK

const (
	errOtherMount = unix.EXDEV
	errMountPoint = unix.EBUSY
	errNoLocks    = unix.ENOLCK
)

// immovable are the errors of a path that no further attempt can change, such as
// a name that the file system does not take.
var immovable = []error{errOtherMount, errMountPoint, unix.EROFS, unix.ENAMETOOLONG, unix.EILSEQ, unix.ENOTDIR}

func isJunction(fs.FileInfo) bool { return false }

func isShared(_ *os.File, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || stat.Nlink > 1
}

// fd returns the folder's descriptor. It is not safe for concurrent use.
func (f *folder) fd() (fd int, err error) {
	if f.file == nil {
		if f.file, err = f.OpenFile(".", os.O_RDONLY|noBlock, 0); err != nil {
			return 0, err
		}
	}
	return int(f.file.Fd()), nil
}

// retry repeats a system call that a signal interrupted.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func withFD(f *folder, call func(fd int) error) error {
	fd, err := f.fd()
	if err != nil {
		return err
	}
	return retry(func() error { return call(fd) })
}

func between(from, to *folder, call func(from, to int) error) error {
	return withFD(from, func(from int) error { return withFD(to, func(to int) error { return call(from, to) }) })
}

func move(from *folder, name string, to *folder, toName string) error {
	return between(from, to, func(from, to int) error { return unix.Renameat(from, name, to, toName) })
}

func link(from *folder, name string, to *folder, toName string) error {
	return between(from, to, func(from, to int) error { return unix.Linkat(from, name, to, toName, 0) })
}

func exchange(from *folder, name string, to *folder, toName string) error {
	return renameWith(renameExchange, from, name, to, toName)
}

func moveExclusive(from *folder, name string, to *folder, toName string) error {
	return renameWith(renameExclusive, from, name, to, toName)
}

func renameWith(flag uint32, from *folder, name string, to *folder, toName string) error {
	err := between(from, to, func(from, to int) error { return renameat(from, name, to, toName, flag) })
	if errors.Is(err, unix.EINVAL) { // The file system does not know the flag.
		return errors.ErrUnsupported
	}
	return err
}

func rmdir(in *folder, name string) error {
	return withFD(in, func(fd int) error { return unix.Unlinkat(fd, name, unix.AT_REMOVEDIR) })
}

// syncFile hands a file to the drive; flushDrive does the rest, where there is any.
func syncFile(f *os.File) error {
	return retry(func() error { return unix.Fsync(int(f.Fd())) })
}

// syncName syncs a file or folder, unless it cannot be opened or the file system
// does not support syncing.
func syncName(in *folder, name string) error {
	f, err := in.OpenFile(name, os.O_RDONLY|noBlock, 0)
	if err != nil {
		if _, statErr := in.Stat(name); statErr == nil {
			return ignore(err, fs.ErrPermission)
		}
		return nil
	}
	defer f.Close()
	return ignore(syncFile(f), unix.EINVAL, errors.ErrUnsupported)
}

// Root often works in another user's folders, as through sudo or docker exec.
// What it makes there goes to that user, who could otherwise not read it. A
// failure is ignored, because some file systems have no owners.

func ownerOf(info fs.FileInfo, err error) (uid, gid int) {
	if err != nil {
		return -1, -1
	}
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}

// handOver gives the folder's owner a name that was just made in it, and the
// folders that were made on the way.
func (f *folder) handOver(name string) {
	if os.Geteuid() != 0 {
		return
	}
	f.owner.Do(func() { f.uid, f.gid = ownerOf(f.Stat(".")) })
	if f.uid > 0 {
		for ; name != "."; name = path.Dir(name) {
			info, err := f.Lstat(name)
			if owner, _ := ownerOf(info, err); owner == 0 && (info.IsDir() || !isShared(nil, info)) {
				_ = f.Lchown(name, f.uid, f.gid)
			}
		}
	}
}

// HandOver gives the owner of dir all that root has made under its entry name by
// other means than this package.
func HandOver(dir, name string) {
	if uid, _ := ownerOf(os.Stat(dir)); os.Geteuid() != 0 || uid <= 0 {
		return
	}
	if f, err := openFolder(dir); err == nil {
		defer f.close()
		_ = fs.WalkDir(f.FS(), name, func(p string, _ fs.DirEntry, err error) error {
			f.handOver(p)
			return err
		})
	}
}
