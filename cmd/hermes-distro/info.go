package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// profileJSON is a profile as list and info give it.
type profileJSON struct {
	Profile string `json:"profile"`
	Dir     string `json:"dir,omitempty"`
	// InstalledBy is "hermes-distro", "hermes" or "unknown"; empty without a distribution.
	InstalledBy    string              `json:"installed_by,omitempty"`
	Distribution   string              `json:"distribution,omitempty"`
	Version        string              `json:"version,omitempty"`
	Description    string              `json:"description,omitempty"`
	Author         string              `json:"author,omitempty"`
	License        string              `json:"license,omitempty"`
	HermesRequires string              `json:"hermes_requires,omitempty"`
	Source         string              `json:"source,omitempty"`
	InstalledAt    string              `json:"installed_at,omitempty"`
	Receipt        *install.Receipt    `json:"receipt,omitempty"`
	Variables      []install.Variable  `json:"variables,omitempty"`
	Provenance     *install.Provenance `json:"provenance,omitempty"`
	// Revoked is the reason for which the release is, as far as this home has seen.
	Revoked string `json:"revoked,omitempty"`
	// TeamLayer says that the profile was made by hand, and that a team's layer is all that is managed.
	TeamLayer bool              `json:"team_layer,omitempty"`
	Settings  []install.Setting `json:"settings,omitempty"`
	Error     *failure          `json:"error,omitempty"`
}

func describe(p *install.Profile) profileJSON {
	d := profileJSON{Profile: p.Name, Dir: p.Dir, Receipt: p.Receipt, TeamLayer: p.HasLayerOnly()}
	if m := p.Manifest; m != nil {
		d.InstalledBy, d.Distribution, d.Version, d.InstalledAt = "hermes", m.Name, m.Version, m.InstalledAt
		d.Description, d.Author, d.License, d.HermesRequires = m.Description, m.Author, m.License, m.HermesRequires
		if m.Source == "" {
			d.InstalledBy = "unknown"
		}
		d.Source = secrets.WithoutLogin(m.Source)
	}
	if r := p.Receipt; r != nil {
		d.InstalledBy, d.Distribution, d.Version, d.InstalledAt = "hermes-distro", r.Name, r.Version, r.InstalledAt
		d.Source = sourceOf(r.Origin)
	}
	return d
}

func (a *app) infoCmd() *cobra.Command {
	return a.onProfile(&cobra.Command{
		Use:     "info NAME",
		Short:   "Describe the distribution in a profile",
		Example: "  hermes-distro info research-bot",
	}, func(_ context.Context, p *install.Profile, _ []string) (err error) {
		d := describe(p)
		d.Provenance = p.Provenance()
		if d.Variables, err = p.Variables(); err != nil {
			return err
		}
		if d.Revoked, err = p.Revoked(); err != nil {
			return err
		}
		d.Settings = a.settingsOf(p)
		return a.show(d, func() {
			a.printInfo(d)
			a.printSettings(d)
		})
	})
}

func (a *app) printInfo(d profileJSON) {
	if d.InstalledBy == "" {
		a.out.line("%s was not installed from a distribution. It is in %s.", d.Profile, d.Dir)
		return
	}
	var rows []row
	add := func(label, value string) {
		if value != "" {
			rows = append(rows, row{bold(label), value})
		}
	}
	add("Profile", d.Profile)
	add("Distribution", d.Distribution)
	add("Version", d.Version)
	add("Revoked", d.Revoked)
	add("Description", text.OneLine(d.Description))
	add("Author", d.Author)
	add("License", d.License)
	add("Requires Hermes", d.HermesRequires)
	add("Source", d.Source)
	if r := d.Receipt; r != nil {
		add("Registry", listedAs(r.Origin))
		add("Release", placeOf(r.Origin))
		add("Signature", cmp.Or(signatureOf(r.Origin), "none"))
		add("Trusted signers", trustedSigners(r.Origin))
		if r.RolledBack {
			add("Follows", "nothing: pinned by a rollback")
		} else {
			add("Follows", follows(r.Origin))
		}
	} else if d.InstalledBy == "hermes" {
		add("Installed by", "Hermes; an update takes it over")
	}
	add("Installed", d.InstalledAt)
	add("Folder", d.Dir)
	a.out.table("", rows)
	a.printProvenance(d.Provenance)
	if len(d.Variables) > 0 {
		a.out.line("\n%s", bold("Variables"))
		printVariables(a.out, "  ", d.Variables)
	}
}
