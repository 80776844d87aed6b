package secrets

import (
	"bytes"
	"fmt"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// isConfig reports whether the file holds settings that can carry keys.
func isConfig(file string) bool {
	return slices.Contains([]string{hermes.ConfigFile, hermes.MCPFile, "." + hermes.MCPFile}, strings.ToLower(path.Base(file)))
}

// hasSettings reports whether the file is scanned by its keys as well as its text.
func hasSettings(file string) bool { return isConfig(file) || isManifest(file) }

func isManifest(file string) bool { return strings.EqualFold(path.Base(file), hermes.ManifestFile) }

// parseConfig returns a config file's values and, for YAML, its document.
func parseConfig(name string, data []byte) (any, *yamldoc.Doc, error) {
	if strings.HasSuffix(strings.ToLower(name), ".json") {
		root, err := keyed.ParseJSON(data)
		return root, nil, err
	}
	doc, err := yamldoc.Parse(data)
	if err != nil {
		return nil, nil, err
	}
	return doc.Root(), doc, nil
}

// stringsIn yields the text of every string and whole number below v.
func stringsIn(v any) iter.Seq2[keyed.Path, string] {
	return func(yield func(keyed.Path, string) bool) {
		more := true
		keyed.Walk(v, func(at keyed.Path, v any) bool {
			switch v.(type) {
			case string, int64, keyed.BigInt:
				more = more && yield(at, fmt.Sprint(v))
			}
			return more
		})
	}
}

// lastName returns the last element of key that is no list index.
func lastName(key keyed.Path) string {
	for _, name := range slices.Backward(key) {
		if _, index := keyed.Index(name); !index {
			return name
		}
	}
	return ""
}

// flagBefore returns the name of the option that the list item at key is the
// argument of, or "".
func flagBefore(root any, key keyed.Path) string {
	if len(key) == 0 {
		return ""
	}
	i, ok := keyed.Index(key[len(key)-1])
	if !ok || i == 0 {
		return ""
	}
	for _, name := range key[:len(key)-1].Child(strconv.Itoa(i - 1)) {
		switch parent := root.(type) {
		case *keyed.Map:
			root = parent.At(name)
		case []any:
			n, _ := keyed.Index(name)
			root = parent[n]
		}
	}
	return flagName(root)
}

// flagName returns the name of the option that arg is, or "".
func flagName(arg any) string {
	if flag, _ := arg.(string); strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, "= ") {
		return strings.TrimLeft(flag, "-")
	}
	return ""
}

const authSchemes = `(?i:bearer|basic|token|bot|apikey) +`

var (
	authScheme = lazy.Regexp(`^` + authSchemes)
	assignment = lazy.Regexp(`^-{0,2}([A-Za-z][\w.-]*)(?:=|: *)(\S.*)$`)
)

var (
	keyLikeName = lazy.Regexp(`(?i)(?:^|[_.-])(?:keys?|tokens?|secrets?|passwords?|webhooks?|auth|dsn)(?:$|[_.-])`)
	sureKeyName = lazy.Regexp(`(?i)api|access|secret|private|sign|crypt|master|admin|auth|licen[cs]e|app|client|server|recovery`)
	labelValue  = lazy.Regexp(`^[A-Za-z]+-\d{1,6}$|^[a-z]+(?::[a-z]+)+$`)
	publicName  = lazy.Regexp(`(?i)public|publishable|(?:^|[_.-])(?:ids?|address|fingerprint|name|path|file|sha\d*)$`)
)

// holdsSecret reports whether a name says that its value is a secret. Names
// such as SENTRY_DSN and TOKEN_FOR_BOT say so of a generated value only.
func holdsSecret(name, value string) bool {
	return secretname.Is(name) || keyLikeName().MatchString(name) && !publicName().MatchString(name) &&
		slices.ContainsFunc(listItems(value), isGenerated)
}

// setsSecret is holdsSecret for a setting, where a "key" that reads like a label
// is that of a project, a session or a table.
func setsSecret(name, value string) bool {
	isLabel := secretname.LastWord(name) == "key" && !sureKeyName().MatchString(name) &&
		(len(value) < 8 || isWordy(value) || labelValue().MatchString(value))
	return !isLabel && holdsSecret(name, value)
}

// listItems splits a value that may be a list. Of name:token and name=token
// it keeps the token.
func listItems(value string) []string {
	items := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(",;|\"'[]{} \t\r\n", r) })
	for i, item := range items {
		if at := strings.IndexAny(strings.TrimRight(item, "="), ":="); at >= 0 && !urlStart().MatchString(item) {
			items[i] = item[at+1:]
		}
	}
	return items
}

// inlineSecrets returns the parts of a config value that its place shows to be
// secret: all of it, what follows "Bearer" or "--token=", or keys in a URL.
// flag is the option that the value is the argument of, if any.
func inlineSecrets(key keyed.Path, flag, value string) []span {
	if found := urlSecrets(value); len(found) > 0 {
		return found
	}
	start := 0
	secret := setsSecret(lastName(key), value) || (secretname.IsKey(key) || isOpaqueVariable(key, value)) && hasRandomRun(value) ||
		!strings.HasPrefix(value, "-") && setsSecret(flag, value)
	if !secret && len(key) > 0 && lastName(key) != key[len(key)-1] {
		if m := assignment().FindStringSubmatchIndex(value); m != nil && setsSecret(value[m[2]:m[3]], value[m[4]:]) {
			start, secret = m[4], slices.ContainsFunc(key, isArguments) || !strings.Contains(value, " ")
		}
	}
	if at := strings.Index(value, "://"); !secret && at >= 0 {
		return keysInURL(value, at, func() bool { return isServerAddress(key) })
	}
	if !secret {
		return nil
	}
	start += len(authScheme().FindString(value[start:]))
	literal := strings.TrimRight(value[start:], " \r\n")
	if isHarmless(literal) {
		return nil
	}
	return []span{{start, start + len(literal)}}
}

// literalSecrets yields the inlineSecrets of a whole config, each with its key.
func literalSecrets(root any) iter.Seq2[keyed.Path, string] {
	return func(yield func(keyed.Path, string) bool) {
		for key, value := range stringsIn(root) {
			for _, at := range inlineSecrets(key, flagBefore(root, key), value) {
				if !yield(key, value[at.start:at.end]) {
					return
				}
			}
		}
	}
}

// settingSecrets yields what blocks in a file that hasSettings, each with its key.
func settingSecrets(file string, root any) iter.Seq2[keyed.Path, string] {
	if !isManifest(file) {
		return literalSecrets(root)
	}
	return func(yield func(keyed.Path, string) bool) {
		names := map[string]string{} // by the entry that declares the variable
		for key, value := range stringsIn(root) {
			if lastName(key) == "name" {
				names[key[:len(key)-1].String()] = value
			}
		}
		for key, value := range stringsIn(root) {
			if lastName(key) == "default" && kindOfName(names[key[:len(key)-1].String()]).takes(value) && !yield(key, value) {
				return
			}
		}
	}
}

// isOpaqueVariable reports whether value is one long word that a server gets
// in its environment, under a name that does not say it is public.
func isOpaqueVariable(key keyed.Path, value string) bool {
	return len(key) > 1 && strings.HasSuffix(key[len(key)-2], "env") && !publicName().MatchString(lastName(key)) &&
		keyRun().FindString(value) == value
}

// isServerAddress reports whether key is that of an MCP server's address, or of an argument that may be one.
func isServerAddress(key keyed.Path) bool {
	return len(key) > 2 && slices.Contains([]string{"mcp_servers", "mcpServers", "servers"}, key[0]) && (key[2] == "url" || key[2] == "args")
}

func isArguments(name string) bool { return name == "command" || strings.HasSuffix(name, "args") }

// config reports the literal keys of a config file. One that does not parse is
// left to the patterns.
func (r *report) config(data []byte) {
	root, doc, err := parseConfig(r.member.name, data)
	if err != nil {
		return
	}
	plain := text.Decode(data)
	rule := ruleConfigValue
	if isManifest(r.member.name) {
		rule = ruleDefault
	}
	for key, value := range settingSecrets(r.member.name, root) {
		line := 0
		if doc != nil {
			line = doc.Line(key...)
		} else if before, _, ok := bytes.Cut(plain, []byte(value)); ok {
			line = 1 + bytes.Count(before, []byte("\n"))
		}
		r.add(hit{value: value, level: block, rule: rule, what: "a literal secret under " + r.scanner.Redact(key.String())}, line)
	}
}
