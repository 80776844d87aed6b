package doctor

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// redactor returns the function that all text from the server or about it goes
// through. It hides the secrets that the server was given, and then what scanner knows.
func (s server) redactor(scanner *secrets.Scanner) func(string) string {
	given := []any{s.launch.URL}
	for _, arg := range s.launch.Args {
		given = append(given, arg)
	}
	for _, name := range hermes.References(s.Raw) {
		given = append(given, keyed.Of("env", keyed.Of(name, s.owner.env.Getenv(name))))
	}
	for section, values := range map[string]map[string]string{"env": s.launch.Env, "headers": s.launch.Headers} {
		for name, value := range values {
			given = append(given, keyed.Of(section, keyed.Of(name, value)))
		}
	}
	var forms []string
	for _, value := range secrets.Masked(given) {
		forms = append(forms, value, secrets.Unescape(value), url.QueryEscape(value), url.PathEscape(value), strings.Trim(strconv.Quote(value), `"`))
	}
	// The longest first, since one value can start another.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, "[redacted]")
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string { return scanner.Redact(replacer.Replace(text)) }
}
