package main

import (
	"cmp"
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
		ValidArgsFunction: a.completer(byPosition(profileNames)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			versions, installed, err := a.versions(ctx, args[0], source)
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

// versions takes arg as a profile's name if there is such a profile, and then
// also gives the release that it holds.
func (a *app) versions(ctx context.Context, arg string, flags sourceFlags) (*distro.Versions, *distro.Origin, error) {
	p, err := install.Open(ctx, a.home, arg)
	if errors.Is(err, install.ErrNotFound) {
		src, err := flags.parse(a.home, arg)
		if err != nil {
			return nil, nil, err
		}
		versions, err := a.home.Versions(ctx, src)
		return versions, nil, err
	}
	if err != nil {
		return nil, nil, err
	}
	origin, err := p.Origin(ctx)
	if err != nil {
		return nil, nil, err
	}
	list := a.home.Versions
	if p.IsLibrary() {
		list = a.home.LibraryVersions
	}
	versions, err := list(ctx, origin.From())
	return versions, &origin, err
}

func (a *app) printVersions(v *distro.Versions, installed *distro.Origin) {
	rows := []row{heading("VERSION", "REF", "COMMIT", "")}
	add := func(version, ref, commit string, notes ...string) {
		if installed != nil && installed.Commit == commit && (installed.Tag == ref || installed.Tag == "") {
			notes = append(notes, "installed")
		}
		rows = append(rows, row{cmp.Or(version, "-"), ref, short(commit), strings.Join(notes, ", ")})
	}
	for _, tag := range v.Tags {
		var notes []string
		if tag.Revoked != "" {
			notes = append(notes, "revoked: "+tag.Revoked)
		} else if tag.Yanked {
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
