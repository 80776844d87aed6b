package doctor

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // something does not work
	Warning Severity = "warning" // it works, but probably not as meant
	Advice  Severity = "advice"  // worth a look
)

// Finding is one piece of trouble. Profiles that have the same trouble share one.
type Finding struct {
	// Rule is a stable id, such as "cron-collision". Later versions may add more.
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Profiles []string `json:"profiles"`
	// Path is relative to each profile, and empty if no one file is at fault.
	Path    string   `json:"path,omitempty"`
	Line    int      `json:"line,omitempty"`
	Message string   `json:"message"`
	Details []string `json:"details,omitempty"`
	// Hint says what to do, and Remedy holds the shell commands for it.
	Hint   string   `json:"hint"`
	Remedy []string `json:"remedy"`
}

type report []Finding

func (r *report) add(f Finding) { *r = append(*r, f) }

// merged makes one finding of those that say the same, and sorts them.
func (r report) merged() []Finding {
	type key struct {
		rule, path, message, hint string
		line                      int
	}
	all, index := []Finding{}, map[key]int{}
	for _, f := range r {
		k := key{f.Rule, f.Path, f.Message, f.Hint, f.Line}
		if _, ok := index[k]; !ok {
			index[k] = len(all)
			all = append(all, f)
		}
		first := &all[index[k]]
		first.Profiles = union(first.Profiles, f.Profiles)
		first.Details = union(first.Details, f.Details)
		first.Remedy = union(first.Remedy, f.Remedy)
	}
	rank := func(f Finding) int { return slices.Index([]Severity{Error, Warning, Advice}, f.Severity) }
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Rule, b.Rule)) })
	return all
}

// union returns each item once, in order of appearance.
func union[T comparable](lists ...[]T) (all []T) {
	seen := map[T]bool{}
	for _, item := range slices.Concat(lists...) {
		if !seen[item] {
			seen[item] = true
			all = append(all, item)
		}
	}
	return all
}

func editCommand(path string) string {
	if runtime.GOOS == "windows" {
		return shell.Line("notepad", path)
	}
	return "${EDITOR:-vi} " + shell.Line(path)
}

// accessCommand shows who may use a path.
func accessCommand(path string) string {
	if runtime.GOOS == "windows" {
		return shell.Line("icacls", path)
	}
	return shell.Line("ls", "-ld", path)
}
