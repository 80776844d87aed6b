// Package bundlefile reads and writes the file that carries locked releases
// across an air gap.
//
// The file is a line with its format number, a zip archive of one git pack for
// each repository and an index, and a line with the SHA-256 of all before it.
package bundlefile

import "github.com/hermesdistro/hermes-distro/internal/blob"

// Index says what a bundle holds.
type Index struct {
	Releases []Release `json:"releases"`
	Listings []Listing `json:"listings,omitempty"`
}

// Release is one locked release.
type Release struct {
	// Source is as the lock has it, without the ref. A relative path or a
	// registry's name thus means the same on both machines.
	Source string  `json:"source"`
	Path   string  `json:"path,omitempty"`
	Commit blob.ID `json:"commit"`
	// Tags maps names of the commit to their tag objects or, for a lightweight
	// tag, to the commit.
	Tags map[string]blob.ID `json:"tags,omitempty"`
	// Pack is the number of the pack with its objects.
	Pack int `json:"pack"`
}

// Listing is what a registry recorded of one distribution.
type Listing struct {
	Registry string   `json:"registry"`
	URL      string   `json:"url"`
	Name     string   `json:"name"`
	Source   string   `json:"source"`
	Path     string   `json:"path,omitempty"`
	Signers  []string `json:"signers,omitempty"`
	Releases []Listed `json:"releases"`
}

// Listed is one version in a Listing.
type Listed struct {
	Tag     string  `json:"tag"`
	Commit  blob.ID `json:"commit"`
	Yanked  bool    `json:"yanked,omitempty"`
	Revoked string  `json:"revoked,omitempty"`
}
