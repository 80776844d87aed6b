package signing

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Allowed is the keys that an allowed-signers file lets sign git tags.
type Allowed []grant

type grant struct {
	fingerprint   string
	after, before time.Time // zero for no bound
}

// Permits reports whether a key may have signed at the given time, which is
// zero for any time.
func (a Allowed) Permits(fingerprint string, at time.Time) bool {
	return slices.ContainsFunc(a, func(g grant) bool {
		return g.fingerprint == fingerprint && (at.IsZero() || !at.Before(g.after) && (g.before.IsZero() || !at.After(g.before)))
	})
}

var principals = lazy.Regexp(`^("[^"]*"|\S+)\s+`)

// ParseAllowed reads the format of git's gpg.ssh.allowedSignersFile. A line for
// a certificate authority or for another namespace permits nothing.
func ParseAllowed(file string, data []byte) (Allowed, error) {
	const hint = "write each line as: someone@example.com ssh-ed25519 AAAA..."
	var allowed Allowed
	for i, line := range text.Lines(data) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		public, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line[len(principals().FindString(line)):]))
		if err != nil {
			return nil, problem.At(file, i+1, "the line is not a name followed by an SSH public key").Hint(hint)
		}
		g := grant{fingerprint: keyOf(public).Fingerprint}
		applies, err := g.restrict(options)
		if err != nil {
			return nil, problem.At(file, i+1, "%w", err).Hint(`see "ALLOWED SIGNERS" in the manual of ssh-keygen`)
		}
		if applies {
			allowed = append(allowed, g)
		}
	}
	if len(allowed) == 0 {
		return nil, problem.At(file, 0, "the file names no key that may sign git tags").Hint(hint).
			Hint("certificate authorities are not supported: list the keys themselves")
	}
	return allowed, nil
}

func (g *grant) restrict(options []string) (applies bool, err error) {
	applies = true
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		value = strings.Trim(value, `"`)
		switch strings.ToLower(name) {
		case "cert-authority":
			applies = false
		case "namespaces":
			applies = applies && coversGit(value)
		case "valid-after":
			g.after, err = parseTime(value)
		case "valid-before":
			g.before, err = parseTime(value)
		default:
			err = fmt.Errorf("unknown option %q", name)
		}
		if err != nil {
			return false, err
		}
	}
	return applies, nil
}

// coversGit applies one of ssh's pattern lists, where "!" excludes.
func coversGit(patterns string) (covered bool) {
	for pattern := range strings.SplitSeq(patterns, ",") {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if matches, _ := path.Match(pattern, namespace); matches && excludes {
			return false
		} else if matches {
			covered = true
		}
	}
	return covered
}

func parseTime(value string) (time.Time, error) {
	const layout = "20060102150405"
	zone := time.Local
	value, utc := strings.CutSuffix(strings.ToUpper(value), "Z")
	if utc {
		zone = time.UTC
	}
	if n := len(value); n == 8 || n == 12 || n == 14 {
		if t, err := time.ParseInLocation(layout[:n], value, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("a time is written YYYYMMDD or YYYYMMDDHHMM[SS], with Z for UTC")
}
