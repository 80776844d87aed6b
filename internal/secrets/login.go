package secrets

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

var (
	// The second alternative is a password with an unescaped slash, whose start
	// looks like a port.
	loginInURL  = lazy.Regexp(`^([^/]+://)(?:([^/]*)@|([^/@]*:[^/@]*/[^@#]*[^@#/])@([^/]+/))`)
	loginInText = lazy.Regexp(`[\w+]+://[^\s"/]*@`)
)

// SplitLogin takes the login out of a URL. That includes the user name, which
// is often a token, except for SSH, which needs the name and has no use for a
// password. The login is nil if there is none to use.
func SplitLogin(address string) (string, *url.Userinfo) {
	m := loginInURL().FindStringSubmatch(address)
	if m == nil || strings.EqualFold(m[1], "file://") {
		return address, nil
	}
	scheme, rest := m[1], m[4]+address[len(m[0]):]
	name, password, hasPassword := strings.Cut(m[2]+m[3], ":")
	switch {
	case strings.Contains(strings.ToLower(scheme), "ssh"):
		return scheme + name + "@" + rest, nil
	case hasPassword:
		return scheme + rest, url.UserPassword(Unescape(name), Unescape(password))
	case name != "":
		return scheme + rest, url.User(Unescape(name))
	}
	return scheme + rest, nil
}

// HasLogin reports whether [WithoutLogin] would take anything out of a source.
func HasLogin(source string) bool { return WithoutLogin(source) != source }

// WithoutLogin returns a source without its login, and without its query, which
// may hold a token.
func WithoutLogin(source string) string {
	source, _ = SplitLogin(source)
	if strings.Contains(source, "://") && !strings.HasPrefix(source, "file://") {
		source, _, _ = strings.Cut(source, "?")
	}
	return source
}

// WithoutLogins takes the login out of each URL in a text.
func WithoutLogins(text string) string {
	return loginInText().ReplaceAllStringFunc(text, func(start string) string {
		start, _ = SplitLogin(start)
		return start
	})
}

// Unescape decodes %XX, unless that is impossible or gives a control character.
func Unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil && !strings.ContainsFunc(plain, unicode.IsControl) {
		return plain
	}
	return s
}
