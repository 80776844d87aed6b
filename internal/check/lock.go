package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/deps"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
	"github.com/hermesdistro/hermes-distro/internal/strict"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// copyAgain makes a new lock. Without one, earlier copies pass for the author's own skills.
const copyAgain = "move away any skills that were copied, and run: hermes-distro deps update"

// checkLock compares distribution.lock with the manifest. The copied files are
// the author's to edit or delete, so it does not look at them.
func (c *checker) checkLock() {
	lock, err := deplock.Read(c.Written.Files, c.Written)
	declares := len(deps.Declared(c.Manifest)) > 0
	at := &problem.Located{Err: err}
	errors.As(err, &at)
	switch {
	case err != nil && declares:
		hint := "restore it from git; or remove it, " + copyAgain
		if errors.Is(err, strict.ErrNewer) {
			hint = "upgrade hermes-distro"
		}
		c.add("lock-unreadable", hermes.LockFile, at.Line, at.Err.Error(), hint)
	case err != nil:
		c.add("lock-foreign", hermes.LockFile, at.Line, "cannot be read, so recipients are told that origins are unknown: "+at.Err.Error(),
			"rename it if it is another tool's, or else delete it")
	case lock == nil && declares:
		c.add("lock-missing", hermes.LockFile, 0, "is missing or ignored by git, but the manifest has a base or dependencies",
			"restore it, and see that .gitignore lets it in; or "+copyAgain)
	case lock != nil:
		c.Found = append(c.Found, LockFaults(c.Manifest, lock)...)
	}
}

// LockFaults returns a finding for each entry on which a lock and a manifest
// disagree, or that has a login in its source.
func LockFaults(m *manifest.Manifest, lock *deplock.Lock) (found []problem.Finding) {
	add := func(rule, file, message, hint string) {
		found = append(found, problem.Finding{Rule: rule, Path: file, Message: message, Hint: hint})
	}
	wanted, pins := deps.Declared(m), lock.ByName()
	names := slices.Concat(slices.Collect(maps.Keys(wanted)), slices.Collect(maps.Keys(pins)))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		want, isWanted := wanted[name]
		pin, isPinned := pins[name]
		what, word := fmt.Sprintf("dependency %q", name), shell.Line(cmp.Or(name, "extends"))
		if name == "" {
			what = "the base"
		}
		const loginHint = "take it out, revoke it if it was pushed, and let git's credential helper sign in"
		switch {
		case secrets.HasLogin(want.Source):
			add("lock-login", hermes.ManifestFile, "the source of "+what+" holds a login", loginHint)
		case slices.ContainsFunc(addresses(pin), secrets.HasLogin):
			add("lock-login", hermes.LockFile, "the source of "+what+" holds a login", loginHint)
		case !isWanted:
			add("lock-mismatch", hermes.LockFile, "has "+what+", which the manifest lacks", "put it back in the manifest, or run: hermes-distro deps remove "+word)
		case !isPinned:
			add("lock-mismatch", hermes.LockFile, "lacks "+what+", which the manifest has", "run: hermes-distro deps update "+word)
		case deps.Disagreement(want, pin) != "":
			add("lock-mismatch", hermes.LockFile, what+" "+deps.Disagreement(want, pin), "run: hermes-distro deps update "+word)
		case !allows(refOf(want), pin): // without --ref, an update would refuse to go down
			add("lock-mismatch", hermes.LockFile, fmt.Sprintf("%s is locked at %s, which is outside the ref %q", what, cmp.Or(pin.Version, pin.Commit), refOf(want)),
				"run: hermes-distro deps update "+word+" --ref "+shell.Line(refOf(want)))
		}
	}
	return found
}

func addresses(pin deplock.Pin) []string {
	all := []string{pin.Source, pin.Location, pin.Registry}
	for _, s := range pin.Skills {
		all = append(all, s.From.Source)
	}
	return all
}

// refOf returns a dependency's ref, which its source may carry after "#".
func refOf(d manifest.Dependency) string {
	_, inSource, _ := strings.Cut(d.Source, "#")
	return cmp.Or(d.Ref, inSource)
}

// allows reports whether a ref can have given a pin. Only the source could say
// what a branch or a tag holds, and either may be named like a range.
func allows(ref string, pin deplock.Pin) bool {
	if _, err := blob.ParseID(strings.ToLower(ref)); err == nil {
		return strings.EqualFold(ref, pin.Commit)
	}
	wanted, err := semver.NewConstraint(ref)
	mayBeBranch := pin.Tag == "" && !strings.ContainsAny(ref, "^~<>=*| ")
	if err != nil || mayBeBranch || ref == pin.Tag || strings.HasPrefix(pin.Commit, ref) {
		return true
	}
	version := spelling.Version(pin.Version)
	return version != nil && wanted.Check(version)
}
