package deps

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/manifest"
)

func lockOf(pins map[string]deplock.Pin) *deplock.Lock {
	lock := &deplock.Lock{Format: deplock.Format, Extends: pins[baseKey], Dependencies: maps.Clone(pins)}
	delete(lock.Dependencies, baseKey)
	return lock
}

// filesOf returns the files that a pin lists, without sizes. An update may remove
// them, so it refuses any that the pin could not have copied.
func filesOf(key string, pin deplock.Pin) (blob.Tree, error) {
	for _, s := range pin.Skills {
		if !mayCopy(s.Folder) || !below(s.Folder, hermes.SkillsDir) {
			return nil, fmt.Errorf("%q is not a folder under %s/", s.Folder, hermes.SkillsDir)
		}
	}
	files, err := pin.Tree()
	if err != nil {
		return nil, err
	}
	for _, name := range files.Paths() {
		if !mayCopy(name) || key != baseKey && skillAt(pin, name) == nil {
			return nil, fmt.Errorf("%q is outside the folders that it may change", name)
		}
	}
	return files, nil
}

// mayCopy reports whether a path of the author's folder can come from elsewhere.
func mayCopy(name string) bool {
	if !fs.ValidPath(name) || name == "." || strings.Contains(name, `\`) || !filepath.IsLocal(name) || hermes.Classify(name) != hermes.Shippable {
		return false
	}
	names := hermes.FoldedNames(name)
	return !slices.Contains(names, ".git") && !strings.HasPrefix(names[0], ".git") &&
		!slices.Contains([]string{hermes.ManifestFile, hermes.LockFile, secrets.WaiverFile, stateDir}, names[0])
}

// below reports whether name lies below the folder dir, which is "" for the top.
func below(name, dir string) bool { return dir == "" || strings.HasPrefix(name, dir+"/") }

// skillAt returns the innermost of a pin's skills that is or holds a path, or nil.
func skillAt(pin deplock.Pin, name string) (found *deplock.Skill) {
	for i, s := range pin.Skills {
		if blob.Within(name, s.Folder) && (found == nil || len(s.Folder) > len(found.Folder)) {
			found = &pin.Skills[i]
		}
	}
	return found
}

// pinOf records how a release was chosen.
func pinOf(want manifest.Dependency, o distro.Origin) deplock.Pin {
	pin := deplock.Pin{
		Source: want.Source, Ref: want.Ref, Path: o.Path, Name: o.Name, Follows: string(o.Follows), Branch: o.Branch,
		Version: o.Version, Tag: o.Tag, Commit: o.Commit, Signer: o.Signer, Trusted: o.Trusted,
	}
	if o.Entry != "" {
		pin.Location, pin.Registry = o.Source, o.RegistryURL
	}
	return pin
}

// originOf is the inverse of pinOf.
func (p *Project) originOf(pin deplock.Pin) distro.Origin {
	src, _ := p.parse(pin.Source) // a directory that is gone keeps the name that the lock has
	o := distro.Origin{
		Source: cmp.Or(pin.Location, src.Location, pin.Source), Path: pin.Path, Ref: cmp.Or(pin.Ref, src.Ref), Follows: distro.Follows(pin.Follows),
		Name: pin.Name, Version: pin.Version, Tag: pin.Tag, Branch: pin.Branch, Commit: pin.Commit,
		Tagged: pin.Tag != "" && pin.Version != "", Snapshot: pin.Follows == string(distro.FollowsDirectory),
		Registry: src.Registry, RegistryURL: pin.Registry, Entry: src.Name, Signer: pin.Signer, Trusted: pin.Trusted,
	}
	if o.Ref == latest {
		o.Ref = ""
	}
	if o.Signer != "" {
		o.Signature = "ssh"
	}
	return o
}
