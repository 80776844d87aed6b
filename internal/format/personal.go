package format

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Machine is where a profile lies, which its exported files must not give away.
type Machine struct {
	ProfileDir, UserHome string
	// IsOwnSkillDir says whether to take out an entry of skills.external_dirs that
	// is under ~. If it is nil they stay, which suits the same user's next machine.
	IsOwnSkillDir func(entry string) bool
}

// change is an edit of a setting, with what to tell the user about it.
type change struct {
	keyed.Edit
	what string
}

const shortened = "replaced the path of your home or profile"

var (
	absolute  = lazy.Regexp(`^(?:/|[A-Za-z]:[/\\]|\\\\)`)
	inHome    = lazy.Regexp(`^(?:~|\$HOME|\$\{HOME\})(?:[/\\]|$)`)
	reference = lazy.Regexp(`^\$\{[^}]+\}$`)
	anyHome   = lazy.Regexp(`(^|[\s"'=:,(]|file://)(?:/home|/Users|[A-Za-z]:[/\\]Users)[/\\][\w.@-]+`)
)

func drop(key keyed.Path, why string) change {
	return change{keyed.Edit{Path: key, Delete: true}, "left out, as " + why}
}

// editsOf returns the edits in an order in which no removal shifts a list under
// a later one, and a note on each. The first depth keys of a path are not in the file.
func editsOf(changes []change, depth int) (edits []keyed.Edit, notes []string) {
	for _, c := range changes {
		edits = append(edits, c.Edit)
		notes = append(notes, c.Path[depth:].String()+": "+c.what)
	}
	slices.Reverse(edits)
	return edits, notes
}

// exportYAML returns an Export that makes the changes of find, and keeps comments.
func exportYAML(path string, find func(Machine, *keyed.Map) []change) func([]byte, Machine) ([]byte, []string, error) {
	return func(data []byte, from Machine) ([]byte, []string, error) {
		doc, err := yamldoc.Parse(data)
		if err == nil && len(doc.Duplicates()) > 0 { // a shadowed value would travel unseen
			if data, err = doc.WithoutDuplicates(); err == nil {
				doc, err = yamldoc.Parse(data)
			}
		}
		if err != nil {
			return nil, nil, errUnparsed(path, err)
		}
		edits, notes := editsOf(find(from, doc.Root()), 0)
		data, err = doc.Edit(nil, edits...)
		return data, notes, err
	}
}

func errUnparsed(path string, err error) error {
	line, message := keyed.Explain(err)
	return problem.At(path, line, "does not parse, so what is private cannot be taken out: %s", message).
		Hint("correct the file in the profile, and try again")
}

// Portable returns the values of a config.yaml without what Export takes out.
func (m Machine) Portable(config *keyed.Map) *keyed.Map {
	config = config.Clone()
	edits, _ := editsOf(m.personalSettings(config), 0)
	config.Apply(edits...)
	return config
}

// personalSettings lists, in the order of the file, the changes that take one
// user and machine out of a config.
func (m Machine) personalSettings(root *keyed.Map) (changes []change) {
	keyed.Walk(root, func(key keyed.Path, v any) bool {
		if isSet(v) && hermes.IsChatKey(key) {
			changes = append(changes, drop(key, "it names your chats or contacts"))
			return false
		}
		if (isSet(v) || v == true) && hermes.IsMachineKey(key) {
			changes = append(changes, drop(key, "it belongs to this installation"))
			return false
		}
		if v, ok := v.(string); ok {
			// Hermes expands both variables in every setting.
			short := m.shorten(v, "${HERMES_HOME}", "${HOME}")
			isPlace := absolute().MatchString(v) && !hermes.IsCommandKey(key) && (short != v || hermes.IsPlaceKey(key))
			isPlace = isPlace || hermes.IsPlaceKey(key) && strings.HasPrefix(v, "../") // such as a team's library
			if m.IsOwnSkillDir != nil && hermes.IsSkillDirKey(key) && inHome().MatchString(v) {
				isPlace = m.IsOwnSkillDir(v)
			}
			if isPlace && !strings.HasPrefix(short, "${HERMES_HOME}") {
				changes = append(changes, drop(key, "it is a path on this machine"))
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
func (m Machine) shorten(text, profile, home string) string {
	for _, pair := range [][2]string{{m.ProfileDir, profile}, {m.UserHome, home}} {
		for _, dir := range []string{pair[0], filepath.ToSlash(pair[0])} {
			if len(dir) > 1 && strings.Contains(text, dir) {
				whole := regexp.MustCompile(`(^|[^\w./-]|file://)` + regexp.QuoteMeta(dir) + `([^\w.-]|\.?$|\.\s)`)
				text = whole.ReplaceAllString(text, "${1}"+strings.ReplaceAll(pair[1], "$", "$$")+"${2}")
			}
		}
	}
	return anyHome().ReplaceAllString(text, "${1}"+strings.ReplaceAll(home, "$", "$$"))
}
