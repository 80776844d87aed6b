package distro

import (
	"net/url"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

var (
	schemes = []string{"https", "http", "ssh", "git", "file", "git+ssh", "ssh+git"}

	// cutLogin matches a URL whose password has an unescaped / # or ?, so that
	// its start would be taken for a host and a port.
	cutLogin = lazy.Regexp(`^[^/]+://[^/@]*(:[^/@]*/[^@#]*|[#?][^/@]*)@[^/]+/`)
)

func isHTTP(location string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(location), "://")
	return scheme == "https" || scheme == "http"
}

func parseURL(s string) (Source, error) {
	scheme, rest, _ := strings.Cut(s, "://")
	scheme = strings.ToLower(scheme)
	if !slices.Contains(schemes, scheme) {
		return Source{}, problem.Usage("%s:// is not a kind of URL that releases are fetched from", scheme).
			Hint("use https, ssh or file, or map one of them to it with git's url.<base>.insteadOf")
	}
	prefix := scheme + "://"
	invalid := problem.Usage("the source is not a valid URL of a repository").
		Hint("write a # / or ? in a password as %%23 %%2F or %%3F").Hint(sourceHint)
	if cutLogin().MatchString(prefix+rest) && scheme != "file" {
		return Source{}, invalid
	}
	address, login := secrets.SplitLogin(prefix + rest)
	src := splitSuffixes(address, len(prefix)+1)
	src.login = login
	var query string
	if isHTTP(address) {
		src.Location, query, _ = strings.Cut(src.Location, "?")
	}
	authority, repo, _ := strings.Cut(src.Location[len(prefix):], "/")
	repo = strings.TrimRight(repo, "/ ")
	if scheme != "file" {
		parsed, err := url.Parse(prefix + authority)
		if err != nil || parsed.Hostname() == "" || authority[0] == '-' || parsed.Host[0] == '-' {
			return Source{}, invalid
		}
	}
	if repo == "" {
		return Source{}, problem.Usage("the URL names no repository").Hint(sourceHint)
	}
	if isHTTP(address) {
		authority = strings.ToLower(authority)
	}
	src.Location = prefix + authority + "/" + repo
	if !isHTTP(address) {
		return src, nil
	}
	values, err := url.ParseQuery(query)
	if err != nil {
		return Source{}, problem.Usage("what follows ? in the address cannot be read").Hint(sourceHint)
	}
	return src.fromPage(values)
}

// parseSCP reads [user@]host:path.
func parseSCP(s string) (Source, error) {
	host := scpForm().FindString(s)
	src := splitSuffixes(s, len(host)+1)
	src.Location = strings.TrimRight(src.Location, "/ ")
	if first, _, _ := strings.Cut(s[len(host):], "/"); !strings.Contains(host, "@") && strings.Contains(first, "@") {
		return Source{}, problem.Usage("a source with a password needs a scheme").Hint("start it with https://")
	}
	if len(src.Location) <= len(host) {
		return Source{}, problem.Usage("the address names no repository").Hint(sourceHint)
	}
	return src, nil
}
