package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// checkRenamed finds the renames that would not help a recipient, such as one
// that is written the wrong way round.
func (c *checker) checkRenamed(line func(...string) int) {
	m := c.Manifest
	declared := func(name string) bool {
		return slices.ContainsFunc(m.EnvRequires, func(v manifest.Variable) bool { return v.Name == name })
	}
	const hint = "write the old name, then the new one"
	for from, to := range m.Renamed.Env {
		if !declared(to) && m.Renamed.Env[to] == "" {
			c.add("manifest-renamed", hermes.ManifestFile, line("renamed", "env", from),
				fmt.Sprintf("%s is renamed to %s, which env_requires does not declare", from, to), hint)
		}
	}
	for from, to := range m.Renamed.Config {
		if _, shipped := c.Config().Get(strings.Split(from, ".")...); shipped && !strings.HasPrefix(to, from+".") {
			c.add("manifest-renamed", hermes.ManifestFile, line("renamed", "config", from),
				fmt.Sprintf("%s is renamed to %s, but config.yaml still sets it", from, to), hint)
		}
	}
}
