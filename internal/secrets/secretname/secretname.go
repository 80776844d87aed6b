// Package secretname says which names and config keys hold a secret. It is apart
// from package secrets so that package hermes, which that imports, can use it.
package secretname

import (
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

var (
	nameWord    = lazy.Regexp(`[A-Z]?[a-z0-9]+|[A-Z0-9]+`)
	acronym     = lazy.Regexp(`([A-Z])([A-Z][a-z])`)
	secretWords = strings.Fields(`key apikey token authtoken secret password passwd pass passphrase pat
		credential credentials authorization cookie`)
	// Words before "key" or "token" that make it something else.
	harmlessQualifiers = strings.Fields("public record sort cache primary ssh max per")
	// Words before "keys" or "tokens" that make them a list of secrets, not a count.
	listQualifiers = strings.Fields("api peer access auth bearer bot client secret refresh")
	numbered       = lazy.Regexp(`([_-][A-Za-z]+|[a-z][A-Z][a-z]+)[_-]?\d{1,2}$`) // API_KEY_2, but not key1
	webhookName    = lazy.Regexp(`(?i)webhook[_-]?urls?(?:[_-]?\d+)?$`)

	harmlessHeaders = strings.Fields("accept content-type user-agent referer http-referer x-title")
)

// IsWebhook reports whether name is that of a webhook's URL, an address that is its own key.
func IsWebhook(name string) bool { return webhookName().MatchString(name) }

// LastWord returns the last word of a name, in lower case.
func LastWord(name string) string {
	_, last := lastTwoWords(name)
	return last
}

// Words returns the words of a name, in lower case.
func Words(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWord().FindAllString(acronym().ReplaceAllString(name, "$1 $2"), -1), " ")))
}

func lastTwoWords(name string) (before, last string) {
	for _, word := range nameWord().FindAllString(name, -1) {
		before, last = last, strings.ToLower(word)
	}
	return before, last
}

// Is reports whether a variable, key, header or flag of this name
// holds a secret, as API_KEY_2, botToken, PEER_TOKENS, WEBHOOK_URL and --password
// do and max_tokens does not.
func Is(name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.Trim(name, `"'=: `), "_hash"), "_HASH")
	before, last := lastTwoWords(numbered().ReplaceAllString(name, "$1"))
	return slices.Contains(secretWords, last) && !slices.Contains(harmlessQualifiers, before) ||
		slices.Contains(secretWords, strings.TrimSuffix(last, "s")) && slices.Contains(listQualifiers, before) ||
		IsWebhook(name)
}

// IsKey reports whether the config value at path is a secret by its place
// alone. Other values, such as URLs and arguments, can still contain one.
func IsKey(path keyed.Path) bool {
	for i, key := range slices.Backward(path) {
		if _, isIndex := keyed.Index(key); isIndex {
			continue // the items of a list go by its name
		}
		return Is(key) || i > 0 && strings.HasSuffix(path[i-1], "headers") && !slices.Contains(harmlessHeaders, strings.ToLower(key))
	}
	return false
}
