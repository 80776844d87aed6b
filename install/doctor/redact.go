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

// A value shorter than this is hidden only under a name that marks it as a
// secret, for hiding "1" or "true" would leave nothing to read.
const shortestValue = 8

// redactor returns the function that all text from the server or about it goes
// through. It hides what the server was given, and then what scanner knows.
func (s server) redactor(scanner *secrets.Scanner) func(string) string {
	var values []string
	add := func(secret bool, value string) {
		if len(value) >= shortestValue || secret && value != "" {
			values = append(values, value, url.QueryEscape(value), url.PathEscape(value), strings.Trim(strconv.Quote(value), `"`))
		}
	}
	for _, name := range hermes.References(s.Raw) {
		add(hermes.IsSecretName(name), s.owner.env.Getenv(name))
	}
	for name, value := range s.launch.Env {
		add(hermes.IsSecretName(name), value)
	}
	for name, value := range s.launch.Headers {
		if hermes.IsSecretKey(keyed.Path{"headers", name}) {
			add(false, value)
			add(hermes.IsSecretName(name), value[strings.LastIndex(value, " ")+1:]) // without "Bearer"
		}
	}
	for i, arg := range s.launch.Args {
		if name, value, ok := strings.Cut(arg, "="); ok && hermes.IsSecretName(name) {
			add(true, value)
		} else if i > 0 && strings.HasPrefix(s.Args[i-1], "-") && hermes.IsSecretName(s.Args[i-1]) {
			add(false, arg)
		}
	}
	for _, text := range append([]string{s.launch.URL}, s.launch.Args...) {
		if address, err := url.Parse(text); err == nil && address.Host != "" {
			password, _ := address.User.Password()
			add(true, password)
			for name, list := range address.Query() {
				add(hermes.IsSecretName(name), list[0])
			}
			for part := range strings.SplitSeq(address.Path, "/") {
				if hermes.Mask(nil, part) != part {
					add(true, part)
				}
			}
		}
	}
	// The longest first, for one value can start another.
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, "[redacted]")
	}
	given := strings.NewReplacer(pairs...)
	return func(text string) string { return scanner.Redact(given.Replace(text)) }
}
