//go:build !unix

package install

// writable leaves the question to the change itself, which skips what it may
// not touch: here a folder's mode says nothing about its entries.
func writable(string) error { return nil }
