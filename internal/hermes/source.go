package hermes

import "strings"

// WithoutLogin returns a manifest's source without the password or token that
// Hermes records along with a URL, before the host or in a query.
func WithoutLogin(source string) string {
	scheme, rest, isURL := strings.Cut(source, "://")
	if !isURL || scheme == "file" {
		return source
	}
	authority, path, _ := strings.Cut(rest, "/")
	if strings.Contains(authority, ":") && !strings.Contains(authority, "@") && !strings.Contains(rest, "/@") {
		authority += "/" + path // if an @ follows, that was no port but a password with a slash in it
	}
	if at := strings.LastIndex(authority, "@"); at >= 0 && strings.Contains(scheme, "ssh") {
		user, _, _ := strings.Cut(rest[:at], ":") // needed, and no secret
		rest = user + rest[at:]
	} else {
		rest = rest[at+1:]
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + "://" + rest
}
