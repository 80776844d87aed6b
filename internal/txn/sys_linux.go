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
