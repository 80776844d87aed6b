package secrets

import (
	"path"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
)

// locate returns a file's path from the root of its distribution, if it is in one.
func (s *Scanner) locate(file string) (place string, inside bool) {
	for _, root := range s.roots {
		if root == "" || root == "." {
			return file, true
		}
		if rest, ok := strings.CutPrefix(file, root+"/"); ok {
			return rest, true
		}
	}
	return file, false
}

// byPath judges a file by its name alone.
func (r *report) byPath(place string, inside bool) {
	name := strings.ToLower(path.Base(place))
	if name == ".gitkeep" || name == ".keep" || name == ".gitignore" {
		return
	}
	if !inside {
		place = "elsewhere/" + place // only the names that count at any depth
	}
	top, _, _ := strings.Cut(strings.ToLower(place), "/")
	switch class := hermes.Classify(place); {
	case class == hermes.Credential:
		r.add(hit{level: forbid, rule: RuleCredentialFile, what: "a file in which Hermes keeps credentials"}, 0)
	case isEnvCopy(name):
		r.add(hit{level: block, rule: RuleEnvFile, what: "a file of variables that is not a template"}, 0)
	case class != hermes.UserOwned, hermes.IsProgramFolder(place), top == "memories" && r.scanner.memories:
	default:
		r.add(hit{level: block, rule: RuleUserData, what: "a file among the user's own data"}, 0)
	}
}

var (
	envCopy     = lazy(`(?i)^\.env(?:[._-].+|~)$`)
	envTemplate = lazy(`(?i)example|sample|template|\.dist$|\.tm?pl$|schema`)
)

// isEnvCopy reports whether name is one such as .env.local or .env.old.
func isEnvCopy(name string) bool {
	return strings.HasPrefix(name, ".") && envCopy().MatchString(name) && !envTemplate().MatchString(name)
}
