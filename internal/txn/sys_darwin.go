package txn

import (
	"errors"

	"golang.org/x/sys/unix"
)

const (
	hasSyncFS       = false
	renameExchange  = unix.RENAME_SWAP
	renameExclusive = unix.RENAME_EXCL
)

func renameat(from int, name string, to int, toName string, flag uint32) error {
	return unix.RenameatxNp(from, name, to, toName, flag)
}

func syncFS(*folder) error { return errors.ErrUnsupported }

// flushDrive empties the drive's cache, which fsync does not do on macOS. It is
// slow, so it is done once for many files.
func flushDrive(in *folder) error {
	return withFD(in, func(fd int) error {
		_, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0)
		return ignore(err, unix.EINVAL, unix.ENOTTY, errors.ErrUnsupported)
	})
}

// IsMount finds nothing here: only Linux mounts single files.
func IsMount(string) bool { return false }
