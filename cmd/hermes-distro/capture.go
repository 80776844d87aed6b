package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

func (a *app) captureCmd() *cobra.Command {
	var opts publish.CaptureOptions
	cmd := a.onProfile(&cobra.Command{
		Use:   "capture NAME DIR",
		Short: "Copy the shareable part of a profile into a source directory",
		Long: `Copy a profile's SOUL.md, skills, settings, jobs and scripts into DIR, which is set up as
by init if it is new. Keys, memories, sessions, chats and this machine's paths stay behind,
and a key in a setting becomes ${NAME}. A secret anywhere else stops the capture.

It can be repeated, commits nothing and never overwrites uncommitted work. In a clone of
the profile's own distribution, git diff then shows just what the profile changed.`,
		Example: `  hermes-distro capture research-bot ~/src/research-bot
  hermes-distro capture default ~/src/my-agent`,
		Args: takes(2, 2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return a.completer(byPosition(profileNames))(cmd, args, word)
			}
			return completeDirectory(cmd, args, word)
		},
	}, func(ctx context.Context, p *install.Profile, rest []string) error {
		a.busy("scanning " + p.Name)
		result, err := p.Capture(ctx, rest[0], opts)
		if err != nil {
			return err
		}
		a.warn(result.Warnings...)
		return a.show(result, func() { a.printCaptured(p.Name, result) })
	})
	cmd.Flags().StringVar(&opts.Name, "name", "", "the `name` of a new distribution (default: the profile's)")
	return cmd
}

func (a *app) printCaptured(profile string, r *publish.Result) {
	if len(r.Files) == 0 {
		a.out.line("%s already has all that can be shared of %s.", r.Dir, bold(profile))
	} else {
		a.out.line("Captured %s into %s", bold(profile), r.Dir)
		a.printWritten(r.Files)
	}
	omissions := make([]install.Omission, len(r.LeftOut))
	for i, o := range r.LeftOut {
		omissions[i] = install.Omission(o)
	}
	a.printOmissions(a.out, omissions)
	for _, o := range r.Cleaned {
		a.out.line("  %s %s", dim("in "+o.Path+":"), o.Reason)
	}
	if len(r.Variables) > 0 {
		a.out.line("\n%s %s", bold("Declared in env_requires:"), strings.Join(r.Variables, ", "))
	}
	if len(r.Files) > 0 {
		a.printRoadToRelease(r, row{"review it", shell.Line("git", "-C", r.Dir, "status")})
	}
}
