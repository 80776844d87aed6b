package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/update/team"
)

func (a *app) bundleCmd() *cobra.Command {
	var opts team.BundleOptions
	cmd := &cobra.Command{
		Use:   "bundle [FILE] -o OUT",
		Short: "Pack a team's locked releases for a machine with no network",
		Long: `Pack the releases that hermes-team.lock names into one file, with their signed
tags and what their registries record of them. It holds no history and no login.

Each release is checked as by sync --frozen, and nothing is installed. Carry the
file over with the team file and its lock, and install with sync --frozen
--bundle. FILE is the team file or its folder.`,
		Example: `  hermes-distro bundle -o team.bundle
  hermes-distro sync --frozen --bundle team.bundle`,
		Args: takes(0, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			a.busy("checking and packing the locked releases")
			done, err := team.Bundle(ctx, a.home, strings.Join(args, ""), opts)
			if err != nil {
				return err
			}
			a.warn(done.Warnings...)
			for _, name := range done.Directories {
				a.warn(name + " is read from a directory, which is not packed; carry that over with the team file")
			}
			return a.show(done, func() { a.printBundled(done) })
		}),
	}
	cmd.Flags().StringVarP(&opts.Output, "output", "o", "", "the `file` to write; only another bundle is replaced")
	return cmd
}

func (a *app) printBundled(done *team.Bundled) {
	a.out.line("%s", green("Packed "+count(len(done.Releases), "release")+" into "+done.File+"."))
	for _, r := range done.Releases {
		signed := ""
		if r.Release.Signer != "" {
			signed = ", signed by " + r.Release.Signer
		}
		a.out.line("  %s %s (%.12s)%s", r.Profile, cmp.Or(r.Release.Version, r.Release.Branch, "pinned"), r.Release.Commit, signed)
	}
	a.out.line("SHA-256: %s", done.SHA256)
}
