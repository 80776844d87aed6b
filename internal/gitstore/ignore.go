package gitstore

import (
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/text"
)

// ignoreRule is one line of a .gitignore. go-git's matcher is not used because
// it lets a rule for a folder decide the files in it: with the allow-list
// "*", "!*/", "!*.md" it ignores nothing below the top.
type ignoreRule struct {
	depth      int      // of the folder that holds the .gitignore
	patterns   []string // one for each name from there down, or "**"
	anywhere   bool     // the one pattern is for the last name
	negated    bool
	folderOnly bool
}

func parseIgnore(data []byte, depth int) []ignoreRule {
	var rules []ignoreRule
	for line := range strings.Lines(string(text.Decode(data))) {
		line = strings.TrimRight(line, "\r\n")
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{depth: depth}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.folderOnly = strings.CutSuffix(line, "/")
		rule.anywhere = !strings.Contains(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // what is in the folder, but not the folder
		}
		rule.patterns = strings.Split(strings.ReplaceAll(strings.TrimPrefix(line, "/"), "[!", "[^"), "/")
		rules = append(rules, rule)
	}
	return rules
}

// ignored applies the last rule that matches. Like git, the caller does not ask
// about what is in an ignored folder.
func ignored(rules []ignoreRule, name string, isDir bool) bool {
	if len(rules) == 0 {
		return false
	}
	names := strings.Split(name, "/")
	for _, rule := range slices.Backward(rules) {
		from := rule.depth
		if rule.anywhere {
			from = len(names) - 1
		}
		if (isDir || !rule.folderOnly) && matchNames(rule.patterns, names[from:]) {
			return !rule.negated
		}
	}
	return false
}

// matchNames goes back only to the latest "**" when a name does not match, so
// that many of them cost no more than one.
func matchNames(patterns, names []string) bool {
	p, afterStars, firstAfter := 0, 0, 0
	for n := 0; n < len(names); {
		switch {
		case p < len(patterns)-1 && patterns[p] == "**":
			p++
			afterStars, firstAfter = p, n
		case p < len(patterns) && matchName(patterns[p], names[n]):
			p, n = p+1, n+1
		case afterStars > 0:
			firstAfter++
			p, n = afterStars, firstAfter
		default:
			return false
		}
	}
	return p == len(patterns)
}

func matchName(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // as in git, a malformed pattern matches nothing
	return matched
}
