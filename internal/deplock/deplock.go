// Package deplock reads and writes distribution.lock, which says where a
// distribution's base and borrowed skills came from.
package deplock

import (
	"github.com/hermesdistro/hermes-distro/internal/strict"
)

// Format is the version of the file that this package reads and writes.
const Format = 1

// Lock records the exact origin of everything that a distribution copied from elsewhere.
type Lock struct {
	// The version of this file's format.
	Format int `json:"format" jsonschema:"required,enum=1"`
	// The base distribution.
	Extends Pin `json:"extends,omitzero"`
	// The sources of skills, by their names in the manifest.
	Dependencies map[string]Pin `json:"dependencies,omitempty"`
}

// Pin is one commit of another repository, and what was copied from it.
type Pin struct {
	// The source as the manifest has it, without a password.
	Source string `json:"source" jsonschema:"required"`
	// The ref as the manifest has it; absent for the latest version.
	Ref string `json:"ref,omitempty"`
	// The repository that a registry's name stood for.
	Location string `json:"location,omitempty"`
	// That registry's location, which is where updates ask.
	Registry string `json:"registry,omitempty"`
	// The folder of the source that is used; absent for the top.
	Path string `json:"path,omitempty"`
	// The name in a base's manifest.
	Name string `json:"name,omitempty"`
	// What an update does.
	Follows string `json:"follows,omitempty" jsonschema:"enum=tags,enum=range,enum=branch,enum=pinned,enum=directory"`
	// The branch whose tip the commit was.
	Branch string `json:"branch,omitempty"`
	// The version, if the commit has one.
	Version string `json:"version,omitempty"`
	// The tag that named the commit.
	Tag string `json:"tag,omitempty"`
	// The commit's id.
	Commit string `json:"commit" jsonschema:"required,pattern=^[0-9a-f]{40}$"`
	// The SHA256 fingerprint of the SSH key that signed the tag.
	Signer string `json:"signer,omitempty"`
	// The fingerprints, separated by spaces, of the keys that may sign the next version.
	Trusted string `json:"trusted,omitempty"`
	// The names of the distributions that a base itself extends, nearest first.
	Ancestors []string `json:"ancestors,omitempty"`
	// A base's licence, as in Skill.
	License string `json:"license,omitempty"`
	// The skills that were copied, in the order of their names.
	Skills []Skill `json:"skills,omitempty"`
	// Each file that was copied, as "ID PATH": its git blob id and its path here.
	Files []string `json:"files,omitempty"`
	// The paths of those files that have the execute bit.
	Executables []string `json:"executables,omitempty"`
	// Each entry of a base's manifest that was merged into ours, as "DIGEST KEY".
	Inherited []string `json:"inherited,omitempty"`
	// The settings and jobs of a base that were not copied because we have our own, by file.
	Overridden map[string][]string `json:"overridden,omitempty"`
}

// Skill is one copied skill.
type Skill struct {
	// The name in its frontmatter.
	Name string `json:"name" jsonschema:"required"`
	// Its folder in the source.
	Path string `json:"path" jsonschema:"required"`
	// Its folder here.
	Folder string `json:"folder" jsonschema:"required"`
	// The SPDX id of its licence, or "other" for terms that are not a known open
	// licence; absent if it has none.
	License string `json:"license,omitempty"`
	// Where a base copied the skill from, if it is not the base's own.
	From Borrowed `json:"from,omitzero"`
}

// Borrowed is the first origin of a skill that came by way of a base.
type Borrowed struct {
	// The repository, or a registry's name for it.
	Source string `json:"source" jsonschema:"required"`
	// The version, if the commit has one.
	Version string `json:"version,omitempty"`
	// The commit's id.
	Commit string `json:"commit" jsonschema:"required,pattern=^[0-9a-f]{40}$"`
	// The skill's folder in that commit.
	Path string `json:"path" jsonschema:"required"`
	// The SHA256 fingerprint of the SSH key that signed the tag.
	Signer string `json:"signer,omitempty"`
}

// Parse reads a lock, whose name is only for messages.
func Parse(name string, data []byte) (*Lock, error) {
	l := &Lock{}
	if _, err := (strict.Kind{Format: Format, Noun: "the lock"}).Decode(name, data, l); err != nil {
		return nil, err
	}
	return l, nil
}

// Marshal returns the lock as YAML. The same pins always give the same bytes.
func (l *Lock) Marshal() []byte {
	return strict.Encode("# Written by hermes-distro deps. Commit this file, and do not edit it.\n", l)
}
