package signing

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Allowed is the lines of an allowed-signers file.
type Allowed []grant

type grant struct {
	line                   int
	principals, namespaces string // pattern lists
	key                    ssh.PublicKey
	authority              bool      // key signs certificates, not tags
	after, before          time.Time // zero for no bound
}

// Permits reports whether key may have signed a tag at the given time. It decides
// as git verify-tag does: the first line that fits the key gives the signer's
// names, and then any line may admit one of them.
func (a Allowed) Permits(key Key, at time.Time) bool {
	var names []string
	for _, g := range a {
		if g.fits(key, at) {
			names = g.names(key)
			if !g.authority || len(names) > 0 {
				break
			}
		}
	}
	return slices.ContainsFunc(a, func(g grant) bool {
		return g.fits(key, at) && matchesList(g.namespaces, namespace) &&
			slices.ContainsFunc(names, func(name string) bool { return matchesList(g.principals, name) })
	})
}

// Objections says, of each line that has key or its authority, why it does not admit
// a tag of the given time. It is for a key that Permits has refused.
func (a Allowed) Objections(key Key, at time.Time) (lines []string) {
	c := key.certificate()
	for _, g := range a {
		listed := keyOf(g.key)
		issuer := c != nil && listed.Fingerprint == keyOf(c.SignatureKey).Fingerprint
		if listed.Fingerprint != key.Fingerprint && !issuer {
			continue
		}
		var why string
		switch {
		case issuer && !g.authority && listed.wire != key.wire:
			why = "has the authority of the tag's certificate, but lacks the option cert-authority"
		case g.authority && !issuer:
			why = "has the key as a cert-authority, which signs certificates and not tags"
		case !g.authority && listed.wire != key.wire && c != nil:
			why = "has the key, but the tag was signed with a certificate; git needs that certificate, or its authority with cert-authority"
		case !g.authority && listed.wire != key.wire:
			why = "has a certificate, but the tag was signed with the bare key; git needs that key"
		case !g.current(at):
			why = "is not valid at the tag's date, " + at.UTC().Format(time.RFC3339)
		case !g.fits(key, at):
			why = "has the authority, but the certificate is not a user's that is valid at the tag's date"
		case !matchesList(g.namespaces, namespace):
			why = "has namespaces that leave out " + namespace
		default:
			why = "has names that do not admit the signer"
		}
		lines = append(lines, fmt.Sprintf("line %d %s", g.line, why))
	}
	return lines
}

func (g grant) current(at time.Time) bool {
	return !at.Before(g.after) && (g.before.IsZero() || !at.After(g.before))
}

// fits reports whether the line is about key, and both are valid at that time.
func (g grant) fits(key Key, at time.Time) bool {
	if !g.current(at) {
		return false
	}
	if !g.authority {
		return string(g.key.Marshal()) == key.wire
	}
	c := key.certificate()
	if c == nil || c.CertType != ssh.UserCert || len(c.ValidPrincipals) == 0 || !bytes.Equal(c.SignatureKey.Marshal(), g.key.Marshal()) {
		return false
	}
	// Critical options restrict logins, and have no bearing on a signature.
	checker := ssh.CertChecker{Clock: func() time.Time { return at }, SupportedCriticalOptions: slices.Collect(maps.Keys(c.CriticalOptions))}
	return checker.CheckCert(c.ValidPrincipals[0], c) == nil
}

// names returns what a line that fits key calls its owner.
func (g grant) names(key Key) []string {
	patterns := strings.Split(g.principals, ",")
	if end := slices.Index(patterns, ""); end >= 0 {
		patterns = patterns[:end]
	}
	if !g.authority {
		return patterns
	}
	return slices.DeleteFunc(key.certificate().ValidPrincipals, func(name string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name) })
	})
}

// matchesList applies one of ssh's pattern lists, where "!" excludes.
func matchesList(patterns, name string) (found bool) {
	for pattern := range strings.SplitSeq(patterns, ",") {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if matches(pattern, name) {
			if excludes {
				return false
			}
			found = true
		}
	}
	return found
}

// matches applies one of ssh's patterns, in which only * and ? are special.
func matches(pattern, name string) bool {
	expr := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	found, _ := regexp.MatchString("^"+expr+"$", name) // a pattern that is not UTF-8 matches nothing
	return found
}

var principals = lazy.Regexp(`^[^\s"]*("[^"]*"\s*|\s+)`)

// ParseAllowed reads the format of git's gpg.ssh.allowedSignersFile. Like git, it
// passes over a line that it cannot read. The error is about the first such line,
// or says that there is no line at all.
func ParseAllowed(file string, data []byte) (allowed Allowed, flaw error) {
	const hint = `write each line as: someone@example.com ssh-ed25519 AAAA...; see "ALLOWED SIGNERS" in the manual of ssh-keygen`
	for i, line := range text.Lines(data) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		g, err := parseGrant(line)
		if err == nil {
			g.line = i + 1
			allowed = append(allowed, g)
		} else if flaw == nil {
			flaw = problem.At(file, i+1, "%w", err).Hint(hint)
		}
	}
	if len(allowed) == 0 && flaw == nil {
		flaw = problem.At(file, 0, "the file names no key").Hint(hint)
	}
	return allowed, flaw
}

func parseGrant(line string) (grant, error) {
	first := principals().FindString(line)
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line[len(first):]))
	if err != nil || first == "" {
		return grant{}, errors.New("the line is not a name followed by an SSH public key")
	}
	g := grant{principals: strings.ReplaceAll(strings.TrimSpace(first), `"`, ""), namespaces: "*", key: key}
	seen := map[string]bool{}
	for _, option := range options {
		if strings.EqualFold(option, "cert-authority") {
			g.authority = true
			continue
		}
		name, quoted, _ := strings.Cut(option, "=")
		name = strings.ToLower(name)
		value := strings.Trim(quoted, `"`)
		switch name {
		case "namespaces":
			g.namespaces = value
		case "valid-after":
			g.after, err = parseTime(value)
		case "valid-before":
			g.before, err = parseTime(value)
		default:
			err = fmt.Errorf("unknown option %q", name)
		}
		if err != nil {
			return grant{}, err
		}
		if seen[name] {
			return grant{}, fmt.Errorf("%s is given twice", name)
		}
		if quoted != `"`+value+`"` {
			return grant{}, fmt.Errorf("git needs the value in double quotes, as in %s=%q", name, value)
		}
		seen[name] = true
	}
	if !g.before.IsZero() && !g.before.After(g.after) {
		return grant{}, errors.New("valid-before is not later than valid-after")
	}
	return g, nil
}

var timeForm = lazy.Regexp(`^(?i)(\d{8}|\d{12}|\d{14})(Z|UTC)?$`)

func parseTime(value string) (time.Time, error) {
	const layout = "20060102150405"
	if parts := timeForm().FindStringSubmatch(value); parts != nil {
		zone := time.Local
		if parts[2] != "" {
			zone = time.UTC
		}
		if t, err := time.ParseInLocation(layout[:len(parts[1])], parts[1], zone); err == nil && t.Unix() > 0 {
			return t, nil
		}
	}
	return time.Time{}, errors.New("a time is written YYYYMMDD or YYYYMMDDHHMM[SS], with Z for UTC, and is after the start of 1970")
}
