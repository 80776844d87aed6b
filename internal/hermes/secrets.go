package hermes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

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

	headerValues    = keys("**.*headers.*")
	harmlessHeaders = strings.Fields("accept content-type user-agent referer http-referer x-title")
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
