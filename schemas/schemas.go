// Package schemas holds the JSON Schemas of the files that people write for
// hermes-distro. They are generated from the Go types, and describe the strict
// form of each file, which editors can check and complete.
package schemas

//go:generate go run ../cmd/genschemas

import (
	"embed"
	"slices"
	"strings"
)

const suffix = ".schema.json"

//go:embed *.schema.json
var files embed.FS

// Names returns the names of all schemas, sorted.
func Names() []string {
	entries, _ := files.ReadDir(".") // an embedded root always exists
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), suffix)
	}
	slices.Sort(names) // as file names, team-lock comes before team
	return names
}

// Get returns the schema of that name as JSON, and whether there is one.
func Get(name string) ([]byte, bool) {
	data, err := files.ReadFile(name + suffix)
	return data, err == nil
}
