package install

import (
	"maps"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/share"
)

const reasonNotInRoot = "not written in the default profile"

// profileName returns the name of the profile to install into. Only the user can
// choose the default profile: a manifest cannot.
func profileName(given, declared string) (string, error) {
	switch {
	case given == "":
		return hermes.NormalName(declared)
	case strings.EqualFold(strings.TrimSpace(given), hermes.DefaultProfile):
		return hermes.DefaultProfile, nil
	}
	return hermes.NormalName(given)
}

// spareRoot keeps a release to the entries that make an agent, if the profile is
// the default one. Its folder also holds what serves every profile: Hermes's own
// files, the store, registries and the team file.
func (p *Plan) spareRoot() {
	if p.profile.Name != hermes.DefaultProfile || !p.installsRelease {
		return
	}
	incoming := maps.Clone(p.compare.Incoming)
	var names []string
	for _, name := range incoming.Paths() {
		if share.IsListed(name) || name == hermes.SetAsideConfig {
			continue
		}
		delete(incoming, name)
		if top, _, _ := strings.Cut(name, "/"); top != hermes.CronDir {
			name = top
		}
		if !slices.Contains(names, name) && p.action != ActionSetup { // the installation has reported it
			names = append(names, name)
			p.LeftOut = append(p.LeftOut, Omission{Path: name, Reason: reasonNotInRoot})
		}
	}
	p.compare.Incoming = incoming
	if names != nil {
		p.warn(problem.Finding{
			Rule: "default-profile", Message: "the default profile does not take " + strings.Join(names, ", "),
			Hint: "if the agent needs that, install it as a profile of its own",
		})
	}
}
