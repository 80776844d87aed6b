package capture

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/source"
)

// scope holds the files and folders of a profile that a capture is kept to,
// in slash form. An empty one covers everything.
type scope []string

func (s scope) covers(name string) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(chosen string) bool { return blob.Within(name, chosen) })
}

// setScope reads paths as a user types them, and refuses those that are private.
func (c *capturer) setScope(typed []string) error {
	for _, arg := range typed {
		name, err := c.inProfileForm(arg)
		if err != nil {
			return err
		}
		if err := Refusal(c.profileDir, name); err != nil {
			return err
		}
		c.scope = append(c.scope, name)
	}
	if slices.Contains(c.scope, ".") {
		c.scope = nil
	}
	return nil
}

// Refusal says why a path of a profile cannot be named for a capture, or is nil.
func Refusal(profileDir, name string) error {
	class := hermes.Classify(name)
	if secrets.IsEnvCopy(path.Base(name)) || secrets.IsCredentialFile(name, filepath.Join(profileDir, name)) {
		class = hermes.Credential
	}
	switch {
	case class != hermes.Shippable:
		return problem.Refused("%s is never captured (%s)", name, class).Hint("nothing was written; leave out that path")
	case name == hermes.ManifestFile, name == hermes.LockFile, hermes.IsEnvTemplate(name):
		return problem.Usage("%s is written by the installer, and is not captured by itself", name).Hint("leave out that path")
	}
	return nil
}

// inProfileForm returns a path clean, in slash form, and relative to the profile.
func (c *capturer) inProfileForm(typed string) (string, error) {
	name := typed
	if rel, inside := source.RelativeTo(c.profileDir, typed); inside {
		name = rel
	}
	if !filepath.IsLocal(name) {
		return "", problem.Usage("%q is not in the profile", typed).Hint("give a path in %s, such as SOUL.md or skills/NAME", c.profileDir)
	}
	return filepath.ToSlash(filepath.Clean(name)), nil
}

// narrow drops what lies outside the scope from the profile, and fails if a
// path of the scope gives nothing to copy or to remove.
func (c *capturer) narrow() error {
	for _, name := range c.scope {
		if len(c.profile.Files.Under(name))+len(c.now.Files.Under(name)) == 0 {
			return c.nothingAt(name)
		}
	}
	for name := range c.profile.Files {
		if !c.scope.covers(name) {
			delete(c.profile.Files, name)
		}
	}
	c.profile.LeftOut = slices.DeleteFunc(c.profile.LeftOut, func(o problem.Omission) bool { return !c.scope.covers(o.Path) })

	// The record keeps what it knew of the rest.
	for what := range c.had {
		if !c.scope.covers(c.holder(what)) {
			c.has = append(c.has, what)
		}
	}
	return nil
}

// holder returns the profile's file that stands for an entry of the record, or
// for a file of the source.
func (c *capturer) holder(what string) string {
	switch {
	case strings.HasPrefix(what, serverPrefix), what == hermes.MCPFile && !c.inProfile(what):
		return hermes.ConfigFile
	case strings.HasPrefix(what, jobPrefix), slices.Contains(c.now.JobFiles(), what) && !c.inProfile(what):
		return hermes.JobsFile
	}
	return what
}

func (c *capturer) nothingAt(name string) error {
	if !c.inProfile(name) {
		return problem.New("the profile has no %s%s", name, c.nearest(name)).Hint("paths are relative to %s", c.profileDir)
	}
	err := problem.New("%s holds nothing that can be captured", name)
	var reasons []string
	for _, o := range c.profile.LeftOut {
		if blob.Within(o.Path, name) || blob.Within(name, o.Path) {
			reasons = append(reasons, o.Path+": "+o.Reason)
		}
	}
	return err.Detail(problem.Abridge(reasons)...).Hint("leave out that path")
}

// nearest offers the shareable path that name was probably meant for, going by
// the whole of it and then by its last part.
func (c *capturer) nearest(name string) string {
	whole, last := map[string]string{}, map[string]string{}
	for _, file := range slices.Backward(c.profile.Files.Paths()) {
		for at := file; at != "."; at = path.Dir(at) {
			whole[strings.ToLower(at)], last[strings.ToLower(path.Base(at))] = at, at
		}
	}
	name = strings.ToLower(name)
	meant := whole[problem.Closest(name, slices.Sorted(maps.Keys(whole)))]
	if meant == "" {
		meant = last[problem.Closest(path.Base(name), slices.Sorted(maps.Keys(last)))]
	}
	return problem.DidYouMean(meant, []string{meant})
}
