package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install/archive"
)

func (a *app) exportCmd() *cobra.Command {
	var opts archive.ExportOptions
	cmd := &cobra.Command{
		Use:   "export NAME",
		Short: "Pack a profile, without its secrets, as a .tar.gz archive",
		Long: `Pack the shareable part of a profile as an archive that hermes-distro and Hermes
can import. It is no backup: credentials and sessions never go in.

Inline keys in the settings become ${NAME} and are declared. Any other secret
stops the export, and no file is written. It does not ask, and the only file
that it replaces is its own earlier archive of the same profile.`,
		Example: `  hermes-distro export research-bot
  hermes-distro export research-bot --with-memories -o ~/for-my-laptop.tar.gz`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completer(byPosition(profileNames)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			a.busy("scanning and packing " + args[0])
			done, err := archive.Export(ctx, a.home, args[0], opts)
			if err != nil {
				return err
			}
			if more := len(done.Warnings) - 2*briefly; more > 0 && !a.verbose {
				a.warn(done.Warnings[:2*briefly]...)
				a.warn("and " + count(more, "other warning") + " (-v lists them)")
			} else {
				a.warn(done.Warnings...)
			}
			return a.show(done, func() { a.printExported(done) })
		}),
	}
	cmd.Flags().StringVarP(&opts.Output, "output", "o", "", "the `file` to write (default: NAME.tar.gz)")
	cmd.Flags().BoolVar(&opts.Memories, "with-memories", false, "include memories/, which is scanned too")
	return cmd
}

func (a *app) printExported(done *archive.Exported) {
	headline := "Exported " + done.Profile + " to " + done.File
	if done.Replaced {
		headline += ", in place of an earlier export"
	}
	a.out.line("%s", green(headline+"."))
	a.out.line("\n%s %s packed", bold("Files:"), len(done.Paths))
	if a.verbose {
		for _, path := range done.Paths {
			a.out.line("  %s", path)
		}
	}
	a.printOmissions(a.out, done.LeftOut)
	if len(done.Cleaned)+len(done.Variables) > 0 {
		a.out.line("\n%s", bold("Changed in the copy"))
	}
	for _, c := range done.Cleaned {
		a.out.line("  %s: %s", c.Path, c.Reason)
	}
	if len(done.Variables) > 0 {
		a.out.line("  keys became variables for the recipient to set: %s", strings.Join(done.Variables, ", "))
	}
}
