// Package mounttest gives a test on Linux mounts of its own, and file systems
// that lack features.
package mounttest
