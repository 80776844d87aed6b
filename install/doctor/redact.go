package doctor

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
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
		add(secretname.Is(name), s.owner.env.Getenv(name))
	}
	for name, value := range s.launch.Env {
		add(secretname.Is(name), value)
	}
	for name, value := range s.launch.Headers {
		if secretname.IsKey(keyed.Path{"headers", name}) {
			add(false, value)
			add(secretname.Is(name), value[strings.LastIndex(value, " ")+1:]) // without "Bearer"
		}
	}
	for i, arg := range s.launch.Args {
		if name, value, ok := strings.Cut(arg, "="); ok && secretname.Is(name) {
			add(true, value)
		} else if i > 0 && strings.HasPrefix(s.Args[i-1], "-") && secretname.Is(s.Args[i-1]) {
			add(false, arg)
		}
	}
	for _, text := range append([]string{s.launch.URL}, s.launch.Args...) {
		if address, err := url.Parse(text); err == nil && address.Host != "" {
			password, _ := address.User.Password()
			add(true, password)
			for name, list := range address.Query() {
				add(secretname.Is(name), list[0])
			}
			for part := range strings.SplitSeq(address.Path, "/") {
				if secrets.Mask(nil, part) != part {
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
