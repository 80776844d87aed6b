package txn

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

const (
	hasSyncFS = false
	noBlock   = 0

	errOtherMount = windows.ERROR_NOT_SAME_DEVICE
	errMountPoint = errOtherMount
	errNoLocks    = windows.ERROR_INVALID_FUNCTION
)

// immovable are the errors of a path that no rename from staging can change. A
// file that is merely open is not among them: recovery tries it again.
var immovable = []error{errOtherMount, windows.ERROR_INVALID_NAME, windows.ERROR_FILENAME_EXCED_RANGE}

// isJunction finds the reparse points that stand for another folder, which
// package os reports as irregular and not as folders.
func isJunction(info fs.FileInfo) bool {
	data, ok := info.Sys().(*syscall.Win32FileAttributeData)
	return ok && !info.IsDir() && data.FileAttributes&syscall.FILE_ATTRIBUTE_DIRECTORY != 0
}

func isShared(f *os.File, _ fs.FileInfo) bool {
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(f.Fd()), &info) != nil || info.NumberOfLinks > 1
}

// moveExclusive moves read-only files too. It goes by path, as os.Root has no
// rename that spares an existing file.
func moveExclusive(from *folder, name string, to *folder, toName string) error {
	source, err := windows.UTF16PtrFromString(from.path(name))
	if err != nil {
		return err
	}
	target, err := windows.UTF16PtrFromString(to.path(toName))
	if err != nil {
		return err
	}
	return windows.MoveFileEx(source, target, windows.MOVEFILE_WRITE_THROUGH)
}

func move(from *folder, name string, to *folder, toName string) error {
	return moveExclusive(from, name, to, toName)
}

func link(*folder, string, *folder, string) error { return errors.ErrUnsupported }

func exchange(*folder, string, *folder, string) error { return errors.ErrUnsupported }

func rmdir(in *folder, name string) error { return syscall.Rmdir(in.path(name)) }

func syncFile(f *os.File) error { return f.Sync() }

// syncName has nothing to do: NTFS logs changes to names and attributes in order.
func syncName(*folder, string) error { return nil }

func syncFS(*folder) error { return errors.ErrUnsupported }

func flushDrive(*folder) error { return nil }

// On Windows a new file takes its folder's access rights.

func (*folder) handOver(string) {}

// HandOver does nothing on Windows.
func HandOver(_, _ string) {}

// IsMount finds nothing here: only Linux mounts single files.
func IsMount(string) bool { return false }
