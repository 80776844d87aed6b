//go:build unix

package install

import "golang.org/x/sys/unix"

// writable says why this process may not change the entries of a folder.
func writable(dir string) error { return unix.Access(dir, unix.W_OK) }
