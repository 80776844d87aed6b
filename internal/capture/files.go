package capture

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/merge"
)

const hasExecBit = runtime.GOOS != "windows"

// isPlain reports whether a file is copied as it is, rather than value by value
// or, like the variable template that installers make and the lock, apart from the rest.
func isPlain(name string) bool {
	return !format.Profile.Of(name).ByValue() && !hermes.IsEnvTemplate(name) && name != hermes.LockFile
}

// takeFiles copies the plain files that the profile changed, and removes those
// that it lost.
func (c *capturer) takeFiles() error {
	for _, name := range c.profile.Files.Paths() {
		if isPlain(name) {
			c.has = append(c.has, name)
			if err := c.takeFile(name); err != nil {
				return err
			}
		}
	}

	// A skill that the profile lacks goes whole or stays whole.
	lost := map[string][]string{}
	for name := range c.now.Files {
		if !isPlain(name) || !c.scope.covers(name) || c.inProfile(name) {
			continue
		}
		unit := name
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if c.now.Files[dir+"/"+hermes.SkillFile].Exists() && !c.inProfile(dir) {
				unit = dir
			}
		}
		lost[unit] = append(lost[unit], name)
	}
	borrowed := c.borrowed()
	for _, unit := range slices.Sorted(maps.Keys(lost)) {
		gone := !slices.ContainsFunc(lost[unit], func(name string) bool { return !c.wasRemoved(name, c.base.Files[name] == c.now.Files[name]) })
		if gone {
			for _, name := range lost[unit] {
				c.files[c.spelling(name)] = blob.File{}
			}
		} else if unit != lost[unit][0] && !borrowed[unit] && (!c.hasBase || c.base.Files[unit+"/"+hermes.SkillFile].Exists()) {
			c.warn("%s is not in the profile, and stays; remove it with git rm if it is retired", unit)
		}
	}
	return nil
}

func (c *capturer) inProfile(name string) bool {
	_, err := os.Lstat(filepath.Join(c.profileDir, filepath.FromSlash(name)))
	return err == nil
}

// wasRemoved reports whether something that the profile lacks was taken out of
// it, rather than never there. asInBase says that the source has it as it was.
func (c *capturer) wasRemoved(what string, asInBase bool) bool {
	if c.had[what] {
		c.has = append(c.has, what) // until the removal is committed, each capture must make it again
	}
	return c.had[what] || c.hasBase && asInBase
}

// spelling returns the source's own name for a path that install gave another
// letter case.
func (c *capturer) spelling(name string) string {
	if _, ok := c.tree[name]; !ok && c.now.Written.Files[name].Exists() {
		return c.findFold(name)
	}
	return name
}

// findFold returns the source's path that equals name in any letter case, or else name.
func (c *capturer) findFold(name string) string {
	for other := range c.tree {
		if strings.EqualFold(other, name) {
			return other
		}
	}
	return name
}

func (c *capturer) takeFile(name string) error {
	live, now := c.profile.Files[name], c.now.Written.Files[name]
	base := cmp.Or(c.base.Files[name], c.base.Written.Files[name])
	if !hasExecBit || base.Exists() && live.Exec == base.Exec {
		live.Exec = now.Exec
	}
	unedited := live.ID == base.ID || live.ID == c.base.Written.Files[name].ID || live.ID == c.answered.Files[name].ID
	switch {
	case live == now, unedited && (!now.Exists() || live.Exec == now.Exec):
		return nil
	case max(live.Size, base.Size, now.Size) > merge.MaxText, !base.Exists() && name != hermes.SoulFile && name != hermes.MCPFile:
		c.files[c.spelling(name)] = live
		return nil
	}

	data, err := c.profile.Read(name)
	if name == hermes.SoulFile {
		data, _ = soul.Split(data) // the team's section is not the author's
	}
	if err != nil || name == hermes.SoulFile && soul.IsStock(data) {
		return err
	}
	if data, err = c.unanswerFile(name, data); err != nil {
		return err
	}
	if name == hermes.MCPFile {
		servers, _ := hermes.ParseMCP(data) // check reports a fault
		c.uses = append(c.uses, servers)
	}
	if base.Exists() && now.Exists() {
		before, err := blob.Read(c.base, base.ID)
		if err != nil {
			return err
		}
		current, err := c.now.Written.Read(name)
		if err != nil {
			return err
		}
		if merge.IsText(before) && merge.IsText(current) && merge.IsText(data) {
			var conflicts int
			data, conflicts = merge.Text(before, current, endingsLike(before, data), merge.Theirs)
			if conflicts > 0 {
				c.warnBothChanged(name)
			}
		} else if base.ID != now.ID {
			c.warnBothChanged(name)
		}
	}
	merged := c.made.Add(data)
	merged.Exec = live.Exec
	if merged != now {
		c.files[c.spelling(name)] = merged
	}
	return nil
}

// endingsLike gives data the line endings of model, if the two differ in having CRLF.
func endingsLike(model, data []byte) []byte {
	crlf, lf := []byte("\r\n"), []byte("\n")
	switch want, has := bytes.Contains(model, crlf), bytes.Contains(data, crlf); {
	case want && !has:
		return bytes.ReplaceAll(data, lf, crlf)
	case has && !want:
		return bytes.ReplaceAll(data, crlf, lf)
	}
	return data
}

func (c *capturer) warnBothChanged(what string) {
	c.warn("%s was changed in the source too since the profile was installed; the profile's side was taken", what)
}
