package secrets

import (
	"path"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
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

// byPath reports a file that its path, or its path and first bytes, mark as private.
func (r *report) byPath(head []byte) {
	place, inside := r.member.name, r.inside && r.member.depth == 0
	name := strings.ToLower(path.Base(place))
	if name == ".gitkeep" || name == ".keep" || name == ".gitignore" {
		return
	}
	if r.member.depth == 0 && !strings.Contains(place, "/") && archiveName().MatchString(name) {
		r.add(hit{level: block, rule: ruleArchive, what: "an archive at the top, where exports and backups land"}, 0)
	}
	if !inside {
		place = "elsewhere/" + place // only the names that count at any depth
	}
	top, _, _ := strings.Cut(strings.ToLower(place), "/")
	switch class := hermes.Classify(place); {
	case class == hermes.Credential && !hermes.IsBuildFile(place):
		r.add(hit{level: forbid, rule: ruleCredentialFile, what: "a file in which Hermes keeps credentials, which is never installed, whatever it holds"}, 0)
	case IsEnvCopy(name):
		r.add(hit{level: block, rule: ruleEnvFile, what: "a file of variables that is not a template"}, 0)
	case isCredential(place, func() []byte { return head }):
		r.add(hit{level: block, rule: ruleLoginFile, what: "a file in which a program keeps logins or keys"}, 0)
	case class != hermes.UserOwned, hermes.IsProgramFolder(place), top == hermes.MemoriesDir && r.scanner.memories:
	default:
		r.add(hit{level: block, rule: ruleUserData, what: "a file among the user's own data"}, 0)
	}
}

// isPrivate reports whether the file is one in which personal data belongs.
func (r *report) isPrivate() bool {
	return r.member.depth == 0 && hermes.Classify(r.place) != hermes.Shippable && !hermes.IsBuildFile(r.place)
}

var (
	archiveName = lazy.Regexp(`(?i)\.(?:zip|7z|rar|tgz|tar\.(?:gz|bz2|xz|zst))$`)
	envCopy     = lazy.Regexp(`(?i)^\.env(?:[._-].+|~)$`)
	envTemplate = lazy.Regexp(`(?i)example|sample|template|\.dist$|\.tm?pl$|schema`)
)

// IsEnvCopy reports whether name is one such as .env.local or .env.old.
func IsEnvCopy(name string) bool {
	return strings.HasPrefix(name, ".") && envCopy().MatchString(name) && !envTemplate().MatchString(name)
}
