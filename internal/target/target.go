// Package target tells apart the two kinds of folder that a plan can change.
package target

import (
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
)

// Kind is a kind of target.
type Kind int

// The kinds.
const (
	Profile Kind = iota
	// Library is a team's folder of shared files. It is installed, merged and rolled
	// back like a profile, but Hermes only reads it as more skills. Its name is its
	// path from the Hermes root, such as "team/libraries/house-skills".
	Library
)

// LibraryRoot is the folder, in the Hermes root, that holds every library.
const LibraryRoot = "team"

// KindOf returns the kind of target that a name spells.
func KindOf(name string) Kind {
	if strings.HasPrefix(name, LibraryRoot+"/") {
		return Library
	}
	return Profile
}

// Valid reports whether a profile or a library can have that name.
func Valid(name string) bool {
	if KindOf(name) == Profile {
		return hermes.ValidName(name)
	}
	return !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return !hermes.ValidName(part) })
}
