//go:build unix && !linux && !darwin

package txn

import "errors"

const (
	hasSyncFS       = false
	renameExchange  = 0
	renameExclusive = 0
)

func renameat(int, string, int, string, uint32) error { return errors.ErrUnsupported }

func syncFS(*folder) error { return errors.ErrUnsupported }

func flushDrive(*folder) error { return nil }

// IsMount finds nothing here: only Linux mounts single files.
func IsMount(string) bool { return false }
