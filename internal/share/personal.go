package share

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// change is an edit of a setting, with what to tell the user about it.
type change struct {
	keyed.Edit
	what string
}

const shortened = "replaced the path of your home or profile"

var (
	absolute  = lazy.Regexp(`^(?:/|[A-Za-z]:[/\\]|\\\\)`)
	reference = lazy.Regexp(`^\$\{[^}]+\}$`)
	anyHome   = lazy.Regexp(`(^|[\s"'=:,(]|file://)(?:/home|/Users|[A-Za-z]:[/\\]Users)[/\\][\w.@-]+`)
)

// personal lists, in the order of the file, the changes that take one user and
// machine out of a file's values.
func (p *Profile) personal(file string, root *keyed.Map) (changes []change) {
	drop := func(key keyed.Path, why string) {
		changes = append(changes, change{keyed.Edit{Path: key, Delete: true}, "left out, as " + why})
	}
	switch file {
	case hermes.ProfileFile:
		for _, key := range hermes.LocalProfileKeys() {
			if _, ok := root.Get(key); ok {
				drop(keyed.Path{key}, "it belongs to this installation")
			}
		}
		return changes
	case hermes.ManifestFile:
		if absolute().MatchString(strings.TrimPrefix(keyed.As[string](root, "source"), "file://")) {
			drop(keyed.Path{"source"}, "it is a path on this machine")
		}
		return changes
	}

	keyed.Walk(root, func(key keyed.Path, v any) bool {
		if isSet(v) && hermes.IsChatKey(key) {
			drop(key, "it names your chats or contacts")
			return false
		}
		if isSet(v) && hermes.IsMachineKey(key) {
			drop(key, "it belongs to this installation")
			return false
		}
		if v, ok := v.(string); ok {
			// Hermes expands both variables in every setting.
			short := p.shorten(v, "${HERMES_HOME}", "${HOME}")
			isPlace := absolute().MatchString(v) && !hermes.IsCommandKey(key) && (short != v || hermes.IsPlaceKey(key))
			isPlace = isPlace || hermes.IsPlaceKey(key) && strings.HasPrefix(v, "../") // such as a team's library
			if isPlace && !strings.HasPrefix(short, "${HERMES_HOME}") {
				drop(key, "it is a path on this machine")
			} else if short != v {
				changes = append(changes, change{keyed.Edit{Path: key, Value: short}, shortened})
			}
		}
		return true
	})
	return changes
}

// isSet reports whether a value says anything that a reference or a switch does not.
func isSet(v any) bool {
	switch v := v.(type) {
	case nil, bool:
		return false
	case string:
		return v != "" && v != "*" && !reference().MatchString(v)
	case []any:
		return slices.ContainsFunc(v, isSet)
	case *keyed.Map:
		return v.Len() > 0
	}
	return true
}

// shorten puts the given names in place of the profile's folder and of any
// user's home, wherever a path starts with one.
func (p *Profile) shorten(text, profile, home string) string {
	for _, pair := range [][2]string{{p.dir, profile}, {p.home.UserHome, home}} {
		for _, dir := range []string{pair[0], filepath.ToSlash(pair[0])} {
			if len(dir) > 1 && strings.Contains(text, dir) {
				whole := regexp.MustCompile(`(^|[^\w./-]|file://)` + regexp.QuoteMeta(dir) + `([^\w.-]|\.?$|\.\s)`)
				text = whole.ReplaceAllString(text, "${1}"+strings.ReplaceAll(pair[1], "$", "$$")+"${2}")
			}
		}
	}
	return anyHome().ReplaceAllString(text, "${1}"+strings.ReplaceAll(home, "$", "$$"))
}
