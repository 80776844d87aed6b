package policy

import (
	"errors"
	"regexp"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// Addresses are read by a narrow grammar and not by net/url, because it is git or
// Python that connects. What parsers could read differently matches no pattern.
const (
	hostSyntax  = `((?:[\w-]+\.)*[\w-]+|\[[0-9A-Fa-f:]+\])`
	loginSyntax = `(?:[\w.~%+=:-]*@)?`
)

var (
	urlSyntax         = lazy.Regexp(`(?s)^([A-Za-z+]+)://` + loginSyntax + hostSyntax + `(?::(\d+))?([/?#].*)?$`)
	hostPatternSyntax = lazy.Regexp(`^((?:[\w*-]+\.)*[\w*-]+|\[[0-9A-Fa-f:]+\])(?::(\d+|\*))?$`)
	// looseEnd matches a pattern that leaves the domain itself open, as *example.com and 10.0.*.* do.
	looseEnd = lazy.Regexp(`\*[^.]*$|([^.*]\*+|\*[^.*])[^.]*\.[^.]+$`)

	usualPorts = map[string]string{"https": "443", "http": "80", "ssh": "22", "git+ssh": "22", "ssh+git": "22", "git": "9418"}
)

// host is where an address leads. Its name is in lower case, and its port is ""
// for the scheme's own, which is usualPort.
type host struct{ name, port, usualPort string }

func (h host) String() string { return strings.TrimSuffix(h.name+":"+h.port, ":") }

// splitURL returns a URL's host and all that follows it.
func splitURL(address string) (h host, rest string, ok bool) {
	m := urlSyntax().FindStringSubmatch(address)
	if m == nil {
		return h, "", false
	}
	h = host{name: strings.ToLower(m[2]), usualPort: usualPorts[strings.ToLower(m[1])]}
	if m[3] != h.usualPort {
		h.port = m[3]
	}
	return h, m[4], h.usualPort != ""
}

type hostPattern struct {
	name *regexp.Regexp
	port string // "" for the scheme's own, or "*" for any
}

func parseHostPattern(text string) (p hostPattern, err error) {
	m := hostPatternSyntax().FindStringSubmatch(text)
	switch {
	case m == nil:
		return p, errors.New("a host is written as in mcp.example.com or *.example.com:8443, in ASCII and with no scheme, login or path")
	case m[1] == "*" || m[1] == "**":
		return hostPattern{regexp.MustCompile(""), m[2]}, nil
	case looseEnd().MatchString(m[1]):
		return p, errors.New("a * at the end of a host would match the domains of others; put it first, as in *.example.com")
	}
	p.port = m[2]
	p.name, err = compile(strings.ToLower(m[1]), `[\w-]*`, `[\w.-]+`)
	return p, err
}

func (p hostPattern) matches(h host) bool {
	return p.name.MatchString(h.name) && (p.port == "*" || p.port == h.port || h.port == "" && p.port == h.usualPort)
}

// compile makes a whole-text expression of a pattern, given what * and ** stand for.
func compile(pattern, one, many string) (*regexp.Regexp, error) {
	return regexp.Compile("^" + strings.NewReplacer(`\*\*`, many, `\*`, one).Replace(regexp.QuoteMeta(pattern)) + "$")
}
