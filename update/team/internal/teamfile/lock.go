package teamfile

import (
	"maps"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/strict"
)

// Lock records the exact release of each entry of a team file.
type Lock struct {
	// The version of this file's format.
	Format int `json:"format" jsonschema:"required,enum=1"`
	// The releases of the shared files, by name.
	Shared map[string]Pin `json:"shared,omitempty"`
	// The releases of the profiles, by name.
	Profiles map[string]Pin `json:"profiles,omitempty"`
}

// Pin is the release that one entry is locked to.
type Pin struct {
	// What the team file asked for, as SOURCE[//FOLDER][#REF], without a password.
	Source string `json:"source" jsonschema:"required"`
	// The registry in which the name was found.
	Registry string `json:"registry,omitempty"`
	// The folder in which the files were found; absent for the top.
	Path string `json:"path,omitempty"`
	// The ref that an update follows; absent for the latest version.
	Ref string `json:"ref,omitempty"`
	// What an update does.
	Follows string `json:"follows" jsonschema:"required,enum=tags,enum=range,enum=branch,enum=pinned,enum=directory"`
	// The name in the author's manifest.
	Name string `json:"name,omitempty"`
	// The version: that of the tag, or else the manifest's.
	Version string `json:"version,omitempty"`
	// The tag that named the commit.
	Tag string `json:"tag,omitempty"`
	// The branch whose tip the commit was.
	Branch string `json:"branch,omitempty"`
	// The commit's id. For a directory, that of a commit made of its files alone.
	Commit string `json:"commit" jsonschema:"required,pattern=^[0-9a-f]{40}$"`
	// The SHA256 fingerprint of the SSH key that signed the tag.
	Signer string `json:"signer,omitempty"`
	// The fingerprints, separated by spaces, of the keys that may sign an upgrade.
	Trusted string `json:"trusted,omitempty"`
}

// NewLock returns a lock without entries.
func NewLock() *Lock {
	return &Lock{Format: Format, Shared: map[string]Pin{}, Profiles: map[string]Pin{}}
}

// Section returns the pins of Shared or of Profiles.
func (l *Lock) Section(name string) map[string]Pin {
	if name == Shared {
		return l.Shared
	}
	return l.Profiles
}

// Equal reports whether both hold the same pins.
func (l *Lock) Equal(other *Lock) bool {
	return maps.Equal(l.Shared, other.Shared) && maps.Equal(l.Profiles, other.Profiles)
}

// ParseLock reads a lock file, whose name is only for messages.
func ParseLock(name string, data []byte) (*Lock, error) {
	const remedy = "restore the lock from version control, or delete it to choose every version anew"
	l := NewLock()
	file, err := strict.Kind{Format: Format, Noun: "the lock", SyntaxHint: remedy}.Decode(name, data, l)
	if err != nil {
		return nil, err
	}
	for _, section := range []string{Shared, Profiles} {
		for _, name := range slices.Sorted(maps.Keys(l.Section(section))) {
			at, pin := keyed.Path{section, name}, l.Section(section)[name]
			if id, err := blob.ParseID(pin.Commit); err != nil || id.String() != pin.Commit {
				return nil, file.At(at.Child("commit"), "%s is not locked to a whole commit id", name).Hint(remedy)
			}
			if !slices.Contains([]string{"tags", "range", "branch", "pinned", "directory"}, pin.Follows) {
				return nil, file.At(at.Child("follows"), "the lock does not say what %s follows", name).Hint(remedy)
			}
		}
	}
	return l, nil
}

// Marshal returns the lock as YAML. The same pins always give the same bytes.
func (l *Lock) Marshal() []byte {
	return strict.Encode("# Written by hermes-distro sync. Commit this file, and do not edit it.\n", l)
}
