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

// reasonFor says why a path is left out. If a folder has a reason, so does
// everything in it; the binary search in withheld relies on that.
func reasonFor(name string) string {
	names := "/" + strings.ToLower(name) + "/"
	switch class := hermes.Classify(name); {
	case class == hermes.Credential, class == hermes.Control:
		return class.String()
	case strings.HasPrefix(names, "/"+hermes.DistroState+"/"):
		return reasonLocal
	case strings.Contains(names, "/.git/"): // its settings can run programs
		return reasonGit
	case strings.Contains(names, "/__pycache__/"), slices.ContainsFunc(strings.Split(name, "/"), isFinderFile):
		return reasonCache
	case class == hermes.Shippable, hermes.IsPersonal(name):
		return ""
	case class == hermes.Runtime:
		return class.String()
	}
	return reasonLocal
}

// isFinderFile knows what macOS and its tar add to a folder.
func isFinderFile(name string) bool { return name == ".DS_Store" || strings.HasPrefix(name, "._") }
