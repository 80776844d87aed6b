package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
)

func (a *app) statusCmd() *cobra.Command {
	return a.onProfile(&cobra.Command{
		Use:   "status NAME",
		Short: "List what differs from the installed release",
		Long: `List the shipped files that were edited, deleted or linked, and the files added
to a shipped skill. For config.yaml and cron jobs only values count. It needs no
network.`,
		Example: "  hermes-distro status research-bot",
	}, func(ctx context.Context, p *install.Profile, _ []string) error {
		a.busy("comparing the files of " + p.Name)
		changes, err := p.Status(ctx)
		if err != nil {
			return err
		}
		if p.Unsettled() && !p.HasLayerOnly() {
			a.warn("some changes of the release have not arrived; to see which, run: hermes-distro update " + p.Name + " --dry-run")
		}
		version := cmp.Or(p.Receipt, &install.Receipt{}).Version
		return a.show(struct {
			Profile string           `json:"profile"`
			Version string           `json:"version"`
			Changes []install.Change `json:"changes"`
		}{p.Name, version, changes}, func() { a.printStatus(p, changes) })
	})
}

func (a *app) printStatus(p *install.Profile, changes []install.Change) {
	what := "the team's layer"
	if p.Receipt != nil {
		what = "release " + versionOf(&p.Receipt.Origin)
	}
	if len(changes) == 0 && p.Unsettled() {
		a.out.line("%s has no edits, but holds only part of %s.", p.Name, what)
		return
	}
	if len(changes) == 0 && p.HasLayerOnly() {
		a.out.line("%s was made by hand, and has the team's layer unedited.", p.Name)
		return
	}
	if len(changes) == 0 {
		a.out.line("%s is as %s shipped it.", p.Name, what)
		return
	}
	a.out.line("%s differs from %s:", p.Name, what)
	var rows []row
	seen := map[string]bool{}
	for _, c := range changes {
		if name := cmp.Or(c.Within, c.Path); !seen[name] {
			seen[name] = true
			r := row{styleKind(c.Kind), name}
			if len(c.Notes) > 0 {
				r = append(r, dim(strings.Join(c.Notes, ", ")))
			}
			rows = append(rows, r)
		}
	}
	a.out.table("  ", rows)
}
