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
	authScheme  = lazy.Regexp(`^` + authSchemes)
	assignment  = lazy.Regexp(`^-{0,2}([A-Za-z][\w.-]*)(?:=|: *)(\S.*)$`)
	urlPassword = lazy.Regexp(`\w://(?:[^\s:/@]*:([^\s/]+)|([^\s:/@]{20,}))@`)
	urlQuery    = lazy.Regexp(`[?&]([\w.-]+)=([^\s&#"']+)`)
)

var (
	keyLikeName = lazy.Regexp(`(?i)(?:^|[_.-])(?:keys?|tokens?|secrets?|passwords?|webhooks?|auth|dsn)(?:$|[_.-])`)
	publicName  = lazy.Regexp(`(?i)public|publishable|(?:^|[_.-])(?:ids?|address|fingerprint|name|path|file|sha\d*)$`)
)

// holdsSecret reports whether a name says that its value is a secret. Names
// such as SENTRY_DSN and TOKEN_FOR_BOT say so of a generated value only.
func holdsSecret(name, value string) bool {
	return secretname.Is(name) || keyLikeName().MatchString(name) && !publicName().MatchString(name) &&
		slices.ContainsFunc(listItems(value), isGenerated)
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
	secret := holdsSecret(lastName(key), value) || (secretname.IsKey(key) || isOpaqueVariable(key, value)) && hasRandomRun(value) ||
		!strings.HasPrefix(value, "-") && holdsSecret(flag, value)
	if !secret && len(key) > 0 && lastName(key) != key[len(key)-1] {
		if m := assignment().FindStringSubmatchIndex(value); m != nil && holdsSecret(value[m[2]:m[3]], value[m[4]:]) {
			start, secret = m[4], slices.ContainsFunc(key, isArguments) || !strings.Contains(value, " ")
		}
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

// isOpaqueVariable reports whether value is one long word that a server gets
// in its environment, under a name that does not say it is public.
func isOpaqueVariable(key keyed.Path, value string) bool {
	return len(key) > 1 && strings.HasSuffix(key[len(key)-2], "env") && !publicName().MatchString(lastName(key)) &&
		keyRun().FindString(value) == value
}

func isArguments(name string) bool { return name == "command" || strings.HasSuffix(name, "args") }

// urlSecrets returns the passwords and the keys in queries of the URLs in s.
func urlSecrets(s string) (found []span) {
	if !strings.Contains(s, "://") {
		return nil
	}
	for _, m := range urlPassword().FindAllStringSubmatchIndex(s, -1) {
		if m[2] >= 0 {
			found = append(found, span{m[2], m[3]})
		} else if hasRandomRun(s[m[4]:m[5]]) {
			found = append(found, span{m[4], m[5]})
		}
	}
	for _, m := range urlQuery().FindAllStringSubmatchIndex(s, -1) {
		if name := s[m[2]:m[3]]; secretname.Is(name) || name == "key" || name == "sig" {
			found = append(found, span{m[4], m[5]})
		}
	}
	return slices.DeleteFunc(found, func(at span) bool { return isPlaceholder(s[at.start:at.end]) })
}

// config reports the literal keys of a config file. One that does not parse is
// left to the patterns.
func (r *report) config(data []byte) {
	root, doc, err := parseConfig(r.place, data)
	if err != nil {
		return
	}
	plain := text.Decode(data)
	for key, value := range literalSecrets(root) {
		line := 0
		if doc != nil {
			line = doc.Line(key...)
		} else if before, _, ok := bytes.Cut(plain, []byte(value)); ok {
			line = 1 + bytes.Count(before, []byte("\n"))
		}
		r.add(hit{value: value, level: block, rule: ruleConfigValue, what: "a literal secret under " + r.scanner.Redact(key.String())}, line)
	}
}
