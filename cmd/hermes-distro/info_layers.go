package main

import (
	"strings"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// settingsOf only warns of a config.yaml that cannot be read: the rest of info still holds.
func (a *app) settingsOf(p *install.Profile) []install.Setting {
	settings, err := p.Settings()
	if err != nil {
		a.warn("the settings of " + p.Name + " are not listed: " + err.Error())
	}
	return settings
}

// printSettings says which layer each setting comes from. Without -v it only counts
// those of the release or of the user, where they are many.
func (a *app) printSettings(d profileJSON) {
	if d.TeamLayer {
		a.out.line("A team's layer is all that hermes-distro manages in it.")
	}
	if len(d.Settings) == 0 {
		return
	}
	const many = 20
	counts := map[string]int{}
	for _, s := range d.Settings {
		counts[s.Layer]++
	}
	var rows []row
	folded := map[string]bool{install.LayerRelease: counts[install.LayerRelease] > many, install.LayerLocal: counts[install.LayerLocal] > many}
	for _, s := range d.Settings {
		if a.verbose {
			rows = append(rows, row{s.Key, layerLabel(s.Layer), text.OneLine(s.Value)})
		} else if !folded[s.Layer] {
			rows = append(rows, row{s.Key, layerLabel(s.Layer), clip(s.Value, 50)})
		}
	}
	a.out.line("\n%s", bold("Settings"))
	a.out.table("  ", rows)
	for _, layer := range []string{install.LayerRelease, install.LayerLocal} {
		if folded[layer] && !a.verbose {
			a.out.line("  %s: %s (-v lists them)", layerLabel(layer), count(counts[layer], "setting"))
		}
	}
}

func layerLabel(layer string) styled {
	if layer == install.LayerLocal {
		return yellow("local edit")
	}
	return cyan(strings.ReplaceAll(layer, "_", " "))
}
