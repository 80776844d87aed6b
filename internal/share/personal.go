package share

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// change is an edit of a setting, with what to tell the user about it.
type change struct {
	keyed.Edit
	what string
}

const shortened = "replaced the path of your home or profile"

var (
	// chatKey matches the names of settings and variables that identify chats or people.
	chatKey = regexp.MustCompile(`(?i)(?:^|_)(?:` +
		`home_(?:channel|room|address)(?:_name|_thread_id)?|(?:chat|channel|thread|topic|room|guild|user|group|admin|owner)_?ids?|` +
		`(?:allowed|ignored|blocked|admin|free_response|no_thread|require_mention)_(?:chats|channels|rooms|users|roles|groups|threads|topics|guilds)|` +
		`allow_(?:admin_)?from|channel_(?:prompts|overrides|skill_bindings)|(?:dm|group)_topics|auth_guild|phone_number)$`)
	// machineKey matches the dotted paths of settings that describe one installation.
	machineKey = regexp.MustCompile(`^(?:onboarding\.seen|terminal\.ssh_(?:host|user|port|key)|dashboard\.basic_auth)$`)
	// placeKey matches those of settings that name a place on the host.
	placeKey = regexp.MustCompile(`(?:^terminal\.(?:cwd|docker_volumes)|_(?:dir|file|path)s?)(?:\.\d+)?$`)
	// commandKey matches those of commands, which would break without a part.
	commandKey = regexp.MustCompile(`^(?:mcp_servers|hooks|quick_commands|lsp)\.|(?:^|[._])(?:command|args|prompt)(?:\.\d+)?$`)

	absolute  = regexp.MustCompile(`^(?:/|[A-Za-z]:[/\\]|\\\\)`)
	reference = regexp.MustCompile(`^\$\{[^}]+\}$`)
	anyHome   = regexp.MustCompile(`(^|[\s"'=:,(]|file://)(?:/home|/Users|[A-Za-z]:[/\\]Users)[/\\][\w.@-]+`)
)

// personal lists, in the order of the file, the changes that take one user and
// machine out of a file's values.
func (p *Profile) personal(file string, root *keyed.Map) (changes []change) {
	drop := func(key keyed.Path, why string) {
		changes = append(changes, change{keyed.Edit{Path: key, Delete: true}, "left out, as " + why})
	}
	switch file {
	case hermes.ProfileFile:
		for _, key := range []string{"role", "previous_names"} {
			if _, ok := root.Get(key); ok {
				drop(keyed.Path{key}, "it belongs to this installation")
			}
		}
		return changes
	case hermes.ManifestFile:
		if absolute.MatchString(strings.TrimPrefix(keyed.As[string](root, "source"), "file://")) {
			drop(keyed.Path{"source"}, "it is a path on this machine")
		}
		return changes
	}

	var visit func(key keyed.Path, v any)
	visit = func(key keyed.Path, v any) {
		dotted := key.String()
		if len(key) > 0 && isSet(v) && chatKey.MatchString(key[len(key)-1]) {
			drop(key, "it names your chats or contacts")
			return
		}
		if isSet(v) && machineKey.MatchString(dotted) {
			drop(key, "it belongs to this installation")
			return
		}
		switch v := v.(type) {
		case *keyed.Map:
			for name, child := range v.All() {
				visit(key.Child(name), child)
			}
		case []any:
			for i, child := range v {
				visit(key.Child(strconv.Itoa(i)), child)
			}
		case string:
			// Hermes expands both variables in every setting.
			short := p.shorten(v, "${HERMES_HOME}", "${HOME}")
			isPlace := absolute.MatchString(v) && !commandKey.MatchString(dotted) && (short != v || placeKey.MatchString(dotted))
			if isPlace && !strings.HasPrefix(short, "${HERMES_HOME}") {
				drop(key, "it is a path on this machine")
			} else if short != v {
				changes = append(changes, change{keyed.Edit{Path: key, Value: short}, shortened})
			}
		}
	}
	visit(nil, root)
	return changes
}

// isSet reports whether a value says anything that a reference or a switch does not.
func isSet(v any) bool {
	switch v := v.(type) {
	case nil, bool:
		return false
	case string:
		return v != "" && v != "*" && !reference.MatchString(v)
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
	return anyHome.ReplaceAllString(text, "${1}"+strings.ReplaceAll(home, "$", "$$"))
}
