package install

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// Gateway says how a running Hermes gateway takes a plan's changes. The lists
// hold the changed entries at the top of the profile, such as "cron".
type Gateway struct {
	PID int `json:"pid"`
	// Profile is the one whose gateway it is. That of "default" can serve them all.
	Profile string `json:"profile"`
	// Loads are picked up by the gateway itself, within a minute.
	Loads []string `json:"loads,omitempty"`
	// NewSession reach the chats that start afterwards.
	NewSession []string `json:"new_session,omitempty"`
	// Restart need a restart of the gateway to take full effect.
	Restart []string `json:"restart,omitempty"`
}

// noteGateway fills in p.Gateway, and words it as a warning.
func (p *Plan) noteGateway() {
	if p.profile.IsLibrary() || p.Gateway != nil {
		return
	}
	running, ok := p.profile.home.Hermes().Gateway(p.profile.Name)
	if !ok {
		return
	}
	changed := map[hermes.Reload][]string{}
	for _, s := range p.result.Steps {
		top, _, _ := strings.Cut(s.Path, "/")
		when := running.Reloads(top)
		if (s.Writes() || s.Kind == reconcile.Conflicted) && when != hermes.NotLoaded && !slices.Contains(changed[when], top) {
			changed[when] = append(changed[when], top)
		}
	}
	if len(changed) == 0 {
		return
	}
	g := &Gateway{running.PID, running.Profile, changed[hermes.ByItself], changed[hermes.InNewSession], changed[hermes.AtRestart]}
	var parts []string
	if g.Loads != nil {
		parts = append(parts, "it loads "+strings.Join(g.Loads, ", ")+" by itself")
	}
	if g.NewSession != nil {
		parts = append(parts, "a chat needs /new for "+strings.Join(g.NewSession, ", "))
	}
	if g.Restart != nil {
		parts = append(parts, "it needs a restart for "+strings.Join(g.Restart, ", ")+": hermes -p "+g.Profile+" gateway restart")
	}
	p.Gateway = g
	p.warn(problem.Finding{Rule: "gateway", Message: "a running gateway serves " + p.profile.Name + ": " + strings.Join(parts, "; ")})
}

// noteDesktopPlugins warns of each one that the plan retires, since the Desktop
// may have moved it out of the profile.
func (p *Plan) noteDesktopPlugins() {
	if p.profile.IsLibrary() || p.profile.Name == hermes.DefaultProfile {
		return
	}
	kept := desktopPlugins(p.compare.Incoming)
	for _, dir := range desktopPlugins(p.compare.Base) {
		if !slices.Contains(kept, dir) {
			shared := filepath.Join(p.profile.home.Root(), filepath.FromSlash(dir))
			p.warn(problem.Finding{
				Rule: "desktop-plugin", Path: dir, Hint: "delete it there by hand",
				Message: "if the Hermes Desktop has moved this plugin to " + shared + ", it stays active for every profile",
			})
		}
	}
}

func desktopPlugins(files blob.Tree) (dirs []string) {
	for name := range files {
		if rest, ok := strings.CutPrefix(name, hermes.DesktopPluginsDir+"/"); ok && strings.Contains(rest, "/") {
			plugin, _, _ := strings.Cut(rest, "/")
			dirs = append(dirs, hermes.DesktopPluginsDir+"/"+plugin)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
