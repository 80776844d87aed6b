package txn

import "golang.org/x/sys/unix"

const (
	hasSyncFS       = true
	renameExchange  = unix.RENAME_EXCHANGE
	renameExclusive = unix.RENAME_NOREPLACE
)

func renameat(from int, name string, to int, toName string, flag uint32) error {
	return unix.Renameat2(from, name, to, toName, uint(flag))
}

func syncFS(in *folder) error { return withFD(in, unix.Syncfs) }

func flushDrive(*folder) error { return nil }

// IsMount reports whether something is mounted at a path. Before Linux 5.8 it
// finds nothing.
func IsMount(path string) bool {
	var stat unix.Statx_t
	return unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, 0, &stat) == nil && stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}
