package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hermesdistro/hermes-distro/distro/registry"
)

func (a *app) registryRevokeCmd() *cobra.Command {
	var flags planFlags
	var reason, branch string
	cmd := &cobra.Command{
		Use:   "revoke REGISTRY/NAME VERSION -m REASON",
		Short: "Recall a bad version from those who have it",
		Long: `Mark a version so that nothing installs its commit again, and so that an update
or an upgrade leaves it for the highest good release, even a lower one. Each
machine remembers a revocation that it has seen, so this cannot be undone; a
yank can.`,
		Example:           "  hermes-distro registry revoke acme/pr-reviewer 1.3.0 -m 'It leaks diffs'",
		Args:              takes(2, 2),
		ValidArgsFunction: a.completer(byPosition(listedNames, listedVersions)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			change, err := a.registries.PlanRevoke(ctx, args[0], args[1], reason, branch)
			if err != nil {
				return err
			}
			what := subject(change)
			return a.pushChange(ctx, change, flags, changeWords{
				print: func(p *printer) {
					p.line("Revoke %s, in %s", bold(what), destination(change))
					p.line("  %s %s", dim("reason"), change.Reason)
					p.line("  This cannot be undone. A hermes-distro without \"registry revoke\" can no longer read the entry.")
				},
				did:     "Revoked " + what,
				already: what + " is revoked already: " + change.Reason,
			})
		}),
	}
	cmd.Flags().StringVarP(&reason, "message", "m", "", "the `reason`, which everyone who has the version will read")
	registerChange(cmd, &flags, &branch)
	return cmd
}

func (a *app) registrySignersCmd() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "signers",
		Short: "Change the keys that may sign a registry's releases",
		Long:  "To rotate a key: add the new one, publish with it, and remove the old one.",
		Example: `  hermes-distro registry signers add acme new.pub
  hermes-distro registry signers remove acme old.pub --yank`,
		Args: unknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },

		SuggestionsMinimumDistance: 2,
	}
	cmd.AddCommand(a.signerCmd(false, &cobra.Command{
		Use:   "add REGISTRY KEY [NAME...]",
		Short: "Let a key sign releases",
		Long: `Add a key to the named entries, or to all that list signers, in one commit.
KEY is a .pub file, or its line in quotes.`,
		Example: "  hermes-distro registry signers add acme new.pub",
	}), a.signerCmd(true, &cobra.Command{
		Use:   "remove REGISTRY KEY [NAME...]",
		Short: "Stop accepting a key's releases",
		Long: `Remove a key from the named entries, or from all, in one commit, and list the
releases that it signed. KEY is a .pub file, its line in quotes, or its SHA256
fingerprint. An entry's last key is never removed.`,
		Example: "  hermes-distro registry signers remove acme old.pub --yank",
	}))
	return cmd
}

// signerCmd completes the command that adds a key, or the one that removes it.
func (a *app) signerCmd(remove bool, cmd *cobra.Command) *cobra.Command {
	var flags planFlags
	want := registry.SignerChange{Remove: remove}
	will, did, to, already := "Add", "Added", "to", "The key is listed already."
	if remove {
		will, did, to, already = "Remove", "Removed", "from", "Nothing to do: the key is not listed."
	}
	cmd.Args = takes(2, -1)
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if _, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok { // it would quote a pasted private key
			err = errors.New("an argument starts with dashes but is no flag; KEY has to be a public key")
		}
		return cmd.Parent().FlagErrorFunc()(cmd, err)
	})
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) == 1 {
			return nil, cobra.ShellCompDirectiveDefault // the key's file
		}
		return a.completer(byPosition(knownRegistries))(cmd, args, word)
	}
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		want.Registry, want.Key, want.Names = args[0], args[1], args[2:]
		if name, entry, ok := strings.Cut(want.Registry, "/"); ok {
			want.Registry, want.Names = name, append(want.Names, entry)
		}
		change, err := a.registries.PlanSigners(ctx, want)
		if err != nil {
			return err
		}
		return a.pushChange(ctx, change, flags, changeWords{
			print: func(p *printer) {
				p.line("%s signer %s, in %s", will, bold(change.Key), destination(change))
				p.line("  %s %s", dim(to), strings.Join(change.Entries, ", "))
				printStranded(p, change.Stranded, want.Yank)
			},
			did:     did + " the key " + to + " " + count(len(change.Entries), "profile"),
			already: already,
		})
	})
	cmd.Flags().BoolVar(&want.Yank, "yank", false, "also yank the releases that are left without a listed signer")
	registerChange(cmd, &flags, &want.Branch)
	return cmd
}

func printStranded(p *printer, releases []string, yanked bool) {
	if len(releases) == 0 {
		return
	}
	p.line("  %s %s", yellow("left without a listed signer:"), strings.Join(releases, ", "))
	if yanked {
		p.line("  They are yanked in the same commit.")
	} else {
		p.line("  Installs refuse them, and \"registry check\" fails, until they are signed again or yanked; --yank does that now.")
	}
}
