package policy

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// Archive is the source of an imported profile, for Release and in a policy.
const Archive = "archive"

// Release judges where a release comes from and who signed it. source is its real
// address, also if a registry led to it, and signer is a fingerprint or "".
func (s Set) Release(source, folder, signer string) (found []Breach) {
	shown := secrets.WithoutLogin(source)
	if folder != "" {
		shown += "//" + folder
	}
	name := cmp.Or(shown, "the profile")
	if source == Archive {
		name = "an archive"
	}
	at, plain := parseSource(source)
	for _, p := range s {
		allows := func(pattern sourcePattern) bool { return plain && pattern.matches(at, folder) }
		if p.sources != nil && !slices.ContainsFunc(p.sources, allows) {
			found = append(found, p.breach(Sources, shown, "", "%s is not an allowed source", name))
		}
		switch {
		case p.signers == nil || slices.Contains(p.signers, cmp.Or(signer, unsigned)):
		case signer == "":
			found = append(found, p.breach(Signers, unsigned, "", "%s has no verified SSH signature", name))
		default:
			found = append(found, p.breach(Signers, signer, "", "%s is signed by %s, which is not an allowed key", name, signer))
		}
	}
	return found
}

// location is a source as patterns see it. One on this machine has no host.
type location struct {
	host host
	path string // with a leading slash; or Archive
}

var (
	scpSyntax   = lazy.Regexp(`^(?:[\w.-]+@)?` + hostSyntax + `:/?([^/:].*)$`)
	localSyntax = lazy.Regexp(`^(/|[A-Za-z]:[/\\])`)
	// plainPath leaves out all that a server may decode or cut off, such as %2e or ";".
	plainPath = lazy.Regexp(`^(/[\w.~+-]+)+$`)
)

// parseSource reports false for an address that could lead elsewhere than it reads.
func parseSource(source string) (at location, plain bool) {
	file, isFile := strings.CutPrefix(source, "file://")
	switch m := scpSyntax().FindStringSubmatch(source); {
	case source == Archive:
		return location{path: Archive}, true
	case localSyntax().MatchString(file):
		at.path = repository(localPath(file))
		return at, !climbs(at.path) && (!isFile || !strings.Contains(file, "%"))
	case m != nil:
		at, plain = location{host{name: strings.ToLower(m[1]), usualPort: usualPorts["ssh"]}, "/" + m[2]}, true
	default:
		at.host, at.path, plain = splitURL(source)
	}
	at.path = repository(at.path)
	return at, plain && plainPath().MatchString(at.path) && !climbs(at.path)
}

// localPath gives an absolute path with slashes, and one before a drive.
func localPath(name string) string {
	return "/" + strings.TrimPrefix(filepath.ToSlash(name), "/")
}

func repository(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(path, "/"), ".git"), "/")
}

// climbs reports whether a path has a segment of dots alone.
func climbs(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return name != "" && strings.Trim(name, ".") == "" })
}

type sourcePattern struct {
	host         *hostPattern // nil for this machine
	path, folder *regexp.Regexp
}

func parseSourcePattern(text string) (p sourcePattern, err error) {
	path, folder, _ := strings.Cut(text, "//")
	misspelt := errors.New("a source is written as in git.example.com/agents/** or /srv/agents/*, with no scheme, user, .. or #REF")
	switch {
	case strings.EqualFold(text, Archive):
		path = Archive
	case strings.Contains(text, "://") || strings.Contains(text, "#") || climbs(text):
		return p, misspelt
	case localSyntax().MatchString(text):
		path = localPath(path)
	case text == "**":
		return parseSourcePattern("**:*/**")
	default:
		name, rest, _ := strings.Cut(path, "/")
		path = "/" + strings.TrimRight(rest, "/")
		if strings.Contains(name, "@") || !plainPath().MatchString(strings.ReplaceAll(path, "*", "x")) {
			return p, misspelt
		}
		h, err := parseHostPattern(name)
		if err != nil {
			return p, err
		}
		p.host = &h
	}
	if p.path, err = compilePath(repository(path)); err != nil {
		return p, err
	}
	p.folder, err = compilePath("/" + cmp.Or(strings.Trim(folder, "/"), "**"))
	return p, err
}

// compilePath lets a whole segment of ** stand for no segment too.
func compilePath(pattern string) (*regexp.Regexp, error) {
	var expression strings.Builder
	for i, name := range strings.Split(pattern, "/") {
		switch {
		case name == "**":
			expression.WriteString(`(?:/[^/]+)*`)
			continue
		case strings.Contains(name, "**"):
			return nil, errors.New("** stands for whole segments, as in agents/**")
		case i > 0:
			expression.WriteString("/")
		}
		expression.WriteString(strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, `[^/]*`))
	}
	return regexp.Compile("^" + expression.String() + "$")
}

func (p sourcePattern) matches(at location, folder string) bool {
	sameHost := at.host.name == ""
	if p.host != nil {
		sameHost = at.host.name != "" && p.host.matches(at.host)
	}
	return sameHost && p.path.MatchString(at.path) && !climbs(folder) && p.folder.MatchString(strings.TrimSuffix("/"+folder, "/"))
}
