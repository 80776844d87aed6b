package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/spelling"
	"github.com/hermesdistro/hermes-distro/internal/strict"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// checkLock compares distribution.lock with the manifest. The copied files are
// the author's to edit or delete, so it does not look at them.
func (c *checker) checkLock() {
	lock, err := deplock.Read(c.Written.Files, c.Written)
	declares := len(declared(c.Manifest)) > 0
	at := &problem.Located{Err: err}
	errors.As(err, &at)
	switch {
	case err != nil && declares:
		hint := "restore it from git; or delete it, and run: hermes-distro deps update"
		if errors.Is(err, strict.ErrNewer) {
			hint = "upgrade hermes-distro"
		}
		c.add("lock-unreadable", hermes.LockFile, at.Line, at.Err.Error(), hint)
	case err != nil:
		c.add("lock-foreign", hermes.LockFile, at.Line, "cannot be read, so recipients are told that origins are unknown: "+at.Err.Error(),
			"rename it if it is another tool's, or else delete it")
	case lock == nil && declares:
		c.add("lock-missing", hermes.LockFile, 0, "is missing or ignored by git, but the manifest has a base or dependencies",
			"restore it, and see that .gitignore lets it in; or make it with: hermes-distro deps update")
	case lock != nil:
		c.Found = append(c.Found, LockFaults(c.Manifest, lock)...)
	}
}

// declared returns a manifest's dependencies as Lock.ByName does a lock's.
func declared(m *manifest.Manifest) map[string]manifest.Dependency {
	all := map[string]manifest.Dependency{}
	for name, d := range m.Dependencies {
		all[strings.ToLower(name)] = d // as the lock reads its names
	}
	if m.Extends.Source != "" {
		all[""] = m.Extends
	}
	return all
}

// LockFaults returns a finding for each entry on which a lock and a manifest
// disagree, or that has a login in its source.
func LockFaults(m *manifest.Manifest, lock *deplock.Lock) (found []problem.Finding) {
	add := func(rule, file, message, hint string) {
		found = append(found, problem.Finding{Rule: rule, Path: file, Message: message, Hint: hint})
	}
	wanted, pins := declared(m), lock.ByName()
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
		case hasLogin(want.Source):
			add("lock-login", hermes.ManifestFile, "the source of "+what+" holds a login", loginHint)
		case hasLogin(pin.Source), hasLogin(pin.Location):
			add("lock-login", hermes.LockFile, "the source of "+what+" holds a login", loginHint)
		case !isWanted:
			add("lock-mismatch", hermes.LockFile, "has "+what+", which the manifest lacks", "put it back in the manifest, or run: hermes-distro deps remove "+word)
		case !isPinned:
			add("lock-mismatch", hermes.LockFile, "lacks "+what+", which the manifest has", "run: hermes-distro deps update "+word)
		default:
			if how := disagreement(want, pin); how != "" {
				add("lock-mismatch", hermes.LockFile, what+" "+how, "run: hermes-distro deps update "+word)
			}
		}
	}
	return found
}

func hasLogin(source string) bool { return secrets.WithoutLogin(source) != source }

// disagreement says how a pin differs from what the manifest asks for, or returns "".
func disagreement(want manifest.Dependency, pin deplock.Pin) string {
	// A source may carry its ref after "#".
	_, inSource, _ := strings.Cut(want.Source, "#")
	ref := cmp.Or(want.Ref, inSource)
	switch {
	case pin.Source != want.Source:
		return fmt.Sprintf("is locked to the source %q, but the manifest has %q", pin.Source, want.Source)
	case pin.Ref != want.Ref:
		return fmt.Sprintf("is locked for the ref %q, but the manifest has %q", pin.Ref, want.Ref)
	case !allows(ref, pin):
		return fmt.Sprintf("is locked at %s, which is outside the ref %q", cmp.Or(pin.Version, pin.Commit), ref)
	}
	for _, chosen := range want.Skills {
		if !slices.ContainsFunc(pin.Skills, func(s deplock.Skill) bool { return chooses(chosen, s) }) {
			return fmt.Sprintf("is locked without the skill %q, which the manifest lists", chosen)
		}
	}
	for _, s := range pin.Skills {
		// A base lists no skills, and comes with all that it has.
		if len(want.Skills) > 0 && !slices.ContainsFunc(want.Skills, func(chosen string) bool { return chooses(chosen, s) }) {
			return fmt.Sprintf("is locked with the skill %q, which the manifest does not list", s.Name)
		}
	}
	return ""
}

// chooses reports whether an entry of a manifest's skills stands for a locked skill.
func chooses(entry string, s deplock.Skill) bool {
	return strings.EqualFold(entry, s.Name) || path.Clean(entry) == path.Clean(s.Path)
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
