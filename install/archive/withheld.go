package archive

import (
	"slices"
	"sort"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
)

// The reasons for leaving a path out of an import, besides a class's name.
const (
	reasonLink     = "link"
	reasonSpecial  = "not a regular file"
	reasonLocal    = "belongs to the machine it came from"
	reasonGit      = "git repository"
	reasonCache    = "cache"
	reasonUnparsed = "does not parse"
)

const stateDir = "local/hermes-distro"

// carried is what an import keeps although no release may ship it: the user's
// own writing and conversations, and the records of where skills came from.
// Logs, backups and the tools' home can hold keys, and bin/ holds programs.
var carried = strings.Fields(`memories sessions plans workspace local
	state.db state.db-wal state.db-shm state.db-journal hermes_state.db hermes_state.db-wal
	skills/.bundled_manifest skills/.hub skills/.archive skills/.usage.json skills/.curator_suppressed`)

// withheld says why an import leaves a path out, and names the highest folder
// that is left out with it. The reason is "" for a path that is kept.
func withheld(name string) (folder, reason string) {
	if reasonFor(name) == "" {
		return "", ""
	}
	names := strings.Split(name, "/")
	prefix := func(last int) string { return strings.Join(names[:last+1], "/") }
	folder = prefix(sort.Search(len(names)-1, func(i int) bool { return reasonFor(prefix(i)) != "" }))
	return folder, reasonFor(folder)
}

// reasonFor has a reason for all that lies in a folder for which it has one.
func reasonFor(name string) string {
	names := "/" + strings.ToLower(name) + "/"
	within := func(folder string) bool { return strings.HasPrefix(names[1:], folder+"/") }
	switch class := hermes.Classify(name); {
	case class == hermes.Credential, class == hermes.Control:
		return class.String()
	case within(stateDir):
		return reasonLocal
	case strings.Contains(names, "/.git/"): // its settings can run programs
		return reasonGit
	case strings.Contains(names, "/__pycache__/"), slices.ContainsFunc(strings.Split(name, "/"), isFinderFile):
		return reasonCache
	case class == hermes.Shippable, slices.ContainsFunc(carried, within):
		return ""
	case class == hermes.Runtime:
		return class.String()
	}
	return reasonLocal
}

// isFinderFile knows what macOS and its tar add to a folder.
func isFinderFile(name string) bool { return name == ".DS_Store" || strings.HasPrefix(name, "._") }
