package hermes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

const hidden = "***"

var (
	nameWord    = lazy.Regexp(`[A-Z]?[a-z0-9]+|[A-Z0-9]+`)
	secretWords = strings.Fields(`key apikey token authtoken secret password passwd pass passphrase pat
		credential credentials authorization cookie`)
	// Words before "key" or "token" that make it something else.
	harmlessQualifiers = strings.Fields("public record sort cache primary ssh max per")
	// Words before "keys" or "tokens" that make them a list of secrets, not a count.
	listQualifiers = strings.Fields("api peer access auth bearer bot client secret refresh")
	numbered       = lazy.Regexp(`([_-][A-Za-z]+|[a-z][A-Z][a-z]+)[_-]?\d{1,2}$`) // API_KEY_2, but not key1
	webhookName    = lazy.Regexp(`(?i)webhook[_-]?urls?(?:[_-]?\d+)?$`)
	urlOrigin      = lazy.Regexp(`^https?://[^/?#@\s]+/`)

	headerValues    = keys("**.*headers.*")
	harmlessHeaders = strings.Fields("accept content-type user-agent referer http-referer x-title")
	variableValues  = keys("**.env.* **.docker_env.*")
)

func lastWord(name string) string {
	words := nameWord().FindAllString(name, -1)
	if len(words) == 0 {
		return ""
	}
	return strings.ToLower(words[len(words)-1])
}

// IsSecretName reports whether a variable, key, header or flag of this name
// holds a secret, as API_KEY_2, botToken, PEER_TOKENS, WEBHOOK_URL and --password
// do and max_tokens does not.
func IsSecretName(name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.Trim(name, `"'=: `), "_hash"), "_HASH")
	words := nameWord().FindAllString(numbered().ReplaceAllString(name, "$1"), -1)
	if len(words) == 0 {
		return false
	}
	last, before := strings.ToLower(words[len(words)-1]), ""
	if len(words) > 1 {
		before = strings.ToLower(words[len(words)-2])
	}
	return slices.Contains(secretWords, last) && !slices.Contains(harmlessQualifiers, before) ||
		slices.Contains(secretWords, strings.TrimSuffix(last, "s")) && slices.Contains(listQualifiers, before) ||
		webhookName().MatchString(name)
}

// IsSecretKey reports whether the config value at path is a secret by its place
// alone. Other values, such as URLs and arguments, can still contain one.
func IsSecretKey(path keyed.Path) bool {
	for i, key := range slices.Backward(path) {
		if _, err := strconv.Atoi(key); err == nil {
			continue // the items of a list go by its name
		}
		return IsSecretName(key) || headerValues.match(path[:i+1]) && !slices.Contains(harmlessHeaders, strings.ToLower(key))
	}
	return false
}

var reference = lazy.Regexp(`\$\{(?:env:)?(` + envName + `)\}`)

// References returns the variables that the strings in v name as ${NAME} or
// ${env:NAME}, each once, in order of appearance.
func References(v any) (names []string) {
	seen := map[string]bool{}
	keyed.Walk(v, func(_ keyed.Path, v any) bool {
		for _, m := range reference().FindAllStringSubmatch(scalarText(v), -1) {
			if !seen[m[1]] {
				seen[m[1]] = true
				names = append(names, m[1])
			}
		}
		return true
	})
	return names
}

// Mask returns a copy of v, the config value at path, that is fit to show:
// literal secrets are replaced and references to variables stay. It errs towards
// hiding, so it hides all values handed to a server's environment.
func Mask(path keyed.Path, v any) any {
	switch v := v.(type) {
	case nil, bool:
		return v
	case *keyed.Map:
		masked := &keyed.Map{}
		for key, child := range v.All() {
			masked.Set(key, Mask(path.Child(key), child))
		}
		return masked
	case []any:
		masked := make([]any, len(v))
		for i, child := range v {
			if i > 0 && isSecretFlag(scalarText(v[i-1])) && !strings.HasPrefix(scalarText(child), "--") {
				masked[i] = hide(scalarText(child))
			} else {
				masked[i] = Mask(path.Child(strconv.Itoa(i)), child)
			}
		}
		return masked
	}
	if IsSecretKey(path) || variableValues.match(path) {
		if origin := urlOrigin().FindString(scalarText(v)); len(path) > 0 && webhookName().MatchString(path[len(path)-1]) {
			return maskText(origin) + hide(scalarText(v)[len(origin):]) // where data goes is there to be reviewed
		}
		return hide(scalarText(v))
	}
	if s, ok := v.(string); ok {
		return maskText(s)
	}
	return v
}

func isSecretFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.ContainsAny(arg, "= ") && IsSecretName(arg)
}

// hide replaces all of a secret but its references and authentication scheme.
func hide(secret string) string {
	scheme := authScheme().FindString(secret)
	secret = secret[len(scheme):]
	references := reference().FindAllString(secret, -1)
	var out strings.Builder
	out.WriteString(scheme)
	for i, literal := range reference().Split(secret, -1) {
		if strings.Trim(literal, " :") != "" {
			literal = hidden
		}
		out.WriteString(literal)
		if i < len(references) {
			out.WriteString(references[i])
		}
	}
	return out.String()
}

var (
	authScheme = lazy.Regexp(`^(?i:bearer|basic|token|bot|apikey) +`)
	urlLogin   = lazy.Regexp(`://[^/?#\s]+@`)
	// What introduces a value: name=, "name": or --name and a space.
	label      = lazy.Regexp(`[\w-]+["']?[=:] *|-[\w-]+ +`)
	labelled   = lazy.Regexp(`^(?:"[^"]*"|'[^']*'|(?:(?i:bearer|basic|token|bot|apikey) +)?[^\s&"']+)`)
	longWord   = lazy.Regexp(`\$\{[^}]*\}|[\w-]{16,}`)
	randomPart = lazy.Regexp(`[A-Za-z0-9]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}`)
)

// maskText hides the secrets inside a URL, an argument or a command line.
func maskText(s string) string {
	s = urlLogin().ReplaceAllStringFunc(s, func(login string) string {
		return "://" + hide(login[len("://"):len(login)-1]) + "@"
	})
	var out strings.Builder
	for at := label().FindStringIndex(s); at != nil; at = label().FindStringIndex(s) {
		name := s[at[0]:at[1]]
		out.WriteString(s[:at[1]])
		if s = s[at[1]:]; IsSecretName(name) {
			value := labelled().FindString(s)
			out.WriteString(hide(value))
			s = s[len(value):]
		}
	}
	out.WriteString(s)
	return longWord().ReplaceAllStringFunc(out.String(), func(word string) string {
		random := slices.ContainsFunc(randomPart().FindAllString(word, -1), func(part string) bool {
			return strings.ContainsAny(part, "0123456789")
		})
		if random {
			return hide(word)
		}
		return word
	})
}
