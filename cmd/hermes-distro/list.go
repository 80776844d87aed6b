package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
)

func (a *app) listCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the profiles and what is installed in them",
		Example: "  hermes-distro list",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			names, err := install.Names(a.home)
			if err != nil {
				return err
			}
			libraries, err := install.Libraries(a.home)
			if err != nil {
				return err
			}
			profiles := []profileJSON{}
			var first *failure
			for _, name := range append(names, libraries...) {
				if p, err := install.Open(ctx, a.home, name); err == nil {
					profiles = append(profiles, describe(p))
				} else {
					f := a.report(err)
					profiles, first = append(profiles, profileJSON{Profile: name, Error: f}), cmp.Or(first, f)
				}
			}
			if !a.json {
				a.printProfiles(profiles)
			}
			return a.conclude(profilesJSON[profileJSON]{profiles}, first)
		}),
	}
}

func (a *app) printProfiles(profiles []profileJSON) {
	if len(profiles) == 0 {
		a.out.line("There is no profile in %s. To add one: hermes-distro install SOURCE", a.home.Root())
		return
	}
	rows := []row{heading("PROFILE", "VERSION", "FOLLOWS", "SOURCE")}
	for _, p := range profiles {
		switch {
		case p.Error != nil:
			rows = append(rows, row{p.Profile, red("unreadable")})
		case p.Receipt != nil:
			rows = append(rows, row{p.Profile, versionOf(&p.Receipt.Origin), follows(p.Receipt.Origin), p.Source})
		case p.TeamLayer:
			rows = append(rows, row{p.Profile, dim("-"), dim(madeByHand + ", with a team's layer")})
		case p.InstalledBy == "unknown":
			rows = append(rows, row{p.Profile, p.Version, dim("no recorded source")})
		case p.InstalledBy != "":
			rows = append(rows, row{p.Profile, p.Version, dim("installed by Hermes"), p.Source})
		default:
			rows = append(rows, row{p.Profile, dim("-")})
		}
	}
	a.out.table("", rows)
}
