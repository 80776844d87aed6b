package secrets

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
)

const hidden = "***"

var (
	urlOrigin = lazy.Regexp(`^https?://[^/?#@\s]+/`)
)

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
			if i > 0 && isSecretFlag(fmt.Sprint(v[i-1])) && child != nil && !strings.HasPrefix(fmt.Sprint(child), "--") {
				masked[i] = hide(fmt.Sprint(child))
			} else {
				masked[i] = Mask(path.Child(strconv.Itoa(i)), child)
			}
		}
		return masked
	}
	if secretname.IsKey(path) || len(path) > 1 && (path[len(path)-2] == "env" || path[len(path)-2] == "docker_env") {
		if origin := urlOrigin().FindString(fmt.Sprint(v)); len(path) > 0 && secretname.IsWebhook(path[len(path)-1]) {
			return maskText(origin) + hide(fmt.Sprint(v)[len(origin):]) // where data goes is there to be reviewed
		}
		return hide(fmt.Sprint(v))
	}
	if s, ok := v.(string); ok {
		return maskText(s)
	}
	return v
}

func isSecretFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.ContainsAny(arg, "= ") && secretname.Is(arg)
}

// hide replaces all of a secret but its references and authentication scheme.
func hide(secret string) string {
	scheme := authScheme().FindString(secret)
	secret = secret[len(scheme):]
	references := hermes.Reference().FindAllString(secret, -1)
	var out strings.Builder
	out.WriteString(scheme)
	for i, literal := range hermes.Reference().Split(secret, -1) {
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
		if s = s[at[1]:]; secretname.Is(name) {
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
