package deps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// Declared returns a manifest's dependencies as Lock.ByName does a lock's.
func Declared(m *manifest.Manifest) map[string]manifest.Dependency {
	all := map[string]manifest.Dependency{}
	for name, d := range m.Dependencies {
		all[strings.ToLower(name)] = d // as the lock reads its names
	}
	if m.Extends.Source != "" {
		all[""] = m.Extends
	}
	return all
}

// Disagreement says how a pin differs from what the manifest asks for, or returns "".
func Disagreement(want manifest.Dependency, pin deplock.Pin) string {
	switch {
	case pin.Source != want.Source:
		return fmt.Sprintf("is locked to the source %q, but the manifest has %q", pin.Source, want.Source)
	case pin.Ref != want.Ref:
		return fmt.Sprintf("is locked for the ref %q, but the manifest has %q", pin.Ref, want.Ref)
	}
	for _, chosen := range want.Skills {
		if !slices.ContainsFunc(pin.Skills, func(s deplock.Skill) bool { return s.SelectedBy(chosen) }) {
			return fmt.Sprintf("is locked without the skill %q, which the manifest lists", chosen)
		}
	}
	for _, s := range pin.Skills {
		// A base lists no skills, and comes with all that it has.
		if len(want.Skills) > 0 && !slices.ContainsFunc(want.Skills, s.SelectedBy) {
			return fmt.Sprintf("is locked with the skill %q, which the manifest does not list", s.Name)
		}
	}
	return ""
}
