package capture

import (
	"github.com/hermesdistro/hermes-distro/internal/check"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// takeLock gives a new distribution the profile's lock, and returns the edits
// that put the same base and dependencies in its manifest. One that exists keeps
// its own, which only deps changes.
func (c *capturer) takeLock(installed *manifest.Manifest) ([]keyed.Edit, error) {
	if !c.profile.Files[hermes.LockFile].Exists() {
		return nil, nil
	}
	lock, err := deplock.Read(c.profile.Files, c.profile)
	if err != nil || len(check.LockFaults(installed, lock)) > 0 {
		c.result.LeftOut = append(c.result.LeftOut, problem.Omission{Path: hermes.LockFile, Reason: "cannot be read, or disagrees with the profile's manifest"})
		return nil, nil //nolint:nilerr // the copied skills become the new distribution's own
	}
	c.files[hermes.LockFile] = c.profile.Files[hermes.LockFile]
	doc, err := yamldoc.Parse(installed.Marshal())
	if err != nil {
		return nil, err
	}
	var edits []keyed.Edit
	for _, key := range []string{"extends", "dependencies"} {
		if value, ok := doc.Root().Get(key); ok {
			edits = append(edits, keyed.Edit{Path: keyed.Path{key}, Value: value})
		}
	}
	return edits, nil
}

// borrowed returns the folders of the skills that the source has from its base
// and dependencies.
func (c *capturer) borrowed() map[string]bool {
	lock, _ := deplock.Read(c.now.Files, c.now) // check reports a fault
	if lock == nil {
		return nil
	}
	folders := map[string]bool{}
	for _, pin := range lock.ByName() {
		for _, s := range pin.Skills {
			folders[s.Folder] = true
		}
	}
	return folders
}
