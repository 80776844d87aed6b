package check

import (
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/deps"
)

// checkLicenses warns of what the release passes on without an open licence.
func (c *checker) checkLicenses() {
	lock, _ := deplock.Read(c.Written.Files, c.Written) // checkLock reports its faults
	if lock == nil {
		return
	}
	deleted := func(s deplock.Skill) bool { return len(c.Written.Files.Under(s.Folder)) == 0 }
	lock.Extends.Skills = slices.DeleteFunc(lock.Extends.Skills, deleted)
	for name, pin := range lock.Dependencies {
		pin.Skills = slices.DeleteFunc(pin.Skills, deleted)
		lock.Dependencies[name] = pin
	}
	c.Found = append(c.Found, deps.LicenseWarnings(lock, c.address)...)
}
