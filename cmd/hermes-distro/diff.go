package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/update"
)

func (a *app) diffCmd() *cobra.Command {
	var opts update.Options
	cmd := a.onProfile(&cobra.Command{
		Use:   "diff NAME",
		Short: "Show your edits, or what an update would do",
		Long: `Show how a profile differs from its installed release or, with --ref, what an update
to that ref would do to it. config.yaml and cron jobs are shown by value.
Secrets are masked in every file.`,
		Example: `  hermes-distro diff research-bot
  hermes-distro diff research-bot --ref latest`,
	}, func(ctx context.Context, p *install.Profile, _ []string) error {
		diffs, err := a.diffs(ctx, p, opts)
		if err != nil {
			return err
		}
		return a.show(struct {
			Profile string         `json:"profile"`
			Files   []install.Diff `json:"files"`
		}{p.Name, diffs}, func() {
			if len(diffs) == 0 {
				a.log.Info("no differences")
			}
			for _, d := range diffs {
				if d.Kind == install.ChangeConflict {
					a.out.line("%s", yellow("conflict in "+d.Path+": "+strings.Join(d.Notes, "; ")))
				}
				printPatch(a.out, "", d.Patch)
			}
		})
	})
	cmd.Flags().StringVar(&opts.Ref, "ref", "", "show the update to this `REF`: a tag, branch, range, commit or latest")
	cmd.Flags().BoolVar(&opts.AcceptMovedTag, "accept-moved-tag", false, "show it although the installed tag now names another commit")
	registerTrust(cmd, &opts.Trust)
	completeFlag(cmd, "ref", a.completer(ofProfile(refsOfProfile)))
	return cmd
}

func (a *app) diffs(ctx context.Context, p *install.Profile, opts update.Options) ([]install.Diff, error) {
	if opts.Ref == "" {
		return p.Diff(ctx)
	}
	plan, err := update.Plan(ctx, a.home, p.Name, opts)
	if err != nil {
		return nil, err
	}
	a.warn(plan.Warnings...)
	return plan.Diff()
}

func printPatch(p *printer, indent, patch string) {
	inHunks := false
	for line := range strings.Lines(patch) {
		line = strings.TrimSuffix(line, "\n")
		text := strings.TrimSuffix(line, "\r")
		var shown any = text
		switch {
		case strings.HasPrefix(text, "@@"):
			shown, inHunks = cyan(text), true
		case !inHunks:
			shown = bold(text)
		case strings.HasPrefix(text, "+"):
			shown = green(text)
		case strings.HasPrefix(text, "-"):
			shown = red(text)
		}
		// A carriage return is harmless before a line feed, and a patch needs it.
		p.write(indent + p.text(shown) + line[len(text):] + "\n")
	}
}
