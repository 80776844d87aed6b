package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
)

func (a *app) versionsCmd() *cobra.Command {
	var source sourceFlags
	cmd := &cobra.Command{
		Use:   "versions {SOURCE | NAME}",
		Short: "List the versions of a source, or of a profile's source",
		Example: `  hermes-distro versions github.com/you/research-bot
  hermes-distro versions research-bot`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeProfiles(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			src, installed, err := a.sourceOrProfile(ctx, args[0], source)
			if err != nil {
				return err
			}
			versions, err := a.home.Versions(ctx, src)
			if err != nil {
				return err
			}
			a.warn(versions.Warnings...)
			return a.show(struct {
				*distro.Versions
				Installed *distro.Origin `json:"installed,omitempty"`
			}{versions, installed}, func() { a.printVersions(versions, installed) })
		}),
	}
	source.register(cmd)
	return cmd
}

// sourceOrProfile takes arg as a profile's name if there is such a profile.
func (a *app) sourceOrProfile(ctx context.Context, arg string, flags sourceFlags) (distro.Source, *distro.Origin, error) {
	p, err := install.Open(ctx, a.home, arg)
	if errors.Is(err, install.ErrNotFound) {
		src, err := flags.parse(a.home, arg)
		return src, nil, err
	}
	if err != nil {
		return distro.Source{}, nil, err
	}
	origin, err := p.Origin(ctx)
	return origin.From(), &origin, err
}

func (a *app) printVersions(v *distro.Versions, installed *distro.Origin) {
	rows := []row{heading("VERSION", "REF", "COMMIT", "")}
	add := func(version, ref, commit string, notes ...string) {
		if installed != nil && installed.Commit == commit && (installed.Tag == ref || installed.Tag == "") {
			notes = append(notes, "installed")
		}
		rows = append(rows, row{version, ref, short(commit), strings.Join(notes, ", ")})
	}
	for _, tag := range v.Tags {
		var notes []string
		if tag.Yanked {
			notes = append(notes, "yanked")
		}
		switch {
		case tag.Unusable != "":
			notes = append(notes, "unusable: "+tag.Unusable)
		case tag.Version == v.Latest:
			notes = append(notes, "latest")
		case tag.Prerelease:
			notes = append(notes, "pre-release")
		}
		add(tag.Version, tag.Tag, tag.Commit, notes...)
	}
	if b := v.DefaultBranch; b != nil {
		add(b.Version, b.Name, b.Commit, "default branch")
	}
	a.out.table("", rows)
}
