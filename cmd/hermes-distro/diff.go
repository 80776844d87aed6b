package main

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/update"
)

func (a *app) diffCmd() *cobra.Command {
	var opts update.Options
	cmd := a.onProfile(&cobra.Command{
		Use:   "diff NAME [PATH...]",
		Short: "Show your edits, or what an update would do",
		Long: `Show how a profile differs from its installed release or, with --ref, what an
update to that ref would do to it. config.yaml and cron jobs are shown by value.
Secrets are masked in every file. Paths, which are relative to the profile,
limit it to those files and folders.`,
		Example: `  hermes-distro diff research-bot
  hermes-distro diff research-bot --ref latest SOUL.md skills`,
		Args:              takes(1, -1),
		ValidArgsFunction: a.completer(profileThenPaths),
	}, func(ctx context.Context, p *install.Profile, paths []string) error {
		diffs, err := a.diffs(ctx, p, opts)
		if err != nil {
			return err
		}
		if diffs, err = diffsUnder(p, diffs, paths); err != nil {
			return err
		}
		return a.show(struct {
			Profile string         `json:"profile"`
			Files   []install.Diff `json:"files"`
		}{p.Name, diffs}, func() {
			if len(diffs) == 0 {
				a.log.Info("no differences")
			}
			printDiffs(a.out, diffs)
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

// diffsUnder keeps the diffs at or below the paths, if there are any. A path that
// names nothing is an error, since "no differences" would hide the slip.
func diffsUnder(p *install.Profile, diffs []install.Diff, paths []string) ([]install.Diff, error) {
	if len(paths) == 0 {
		return diffs, nil
	}
	changed, chosen := blob.Tree{}, blob.Tree{}
	for _, d := range diffs {
		changed[d.Path], changed[cmp.Or(d.From, d.Path)] = blob.File{}, blob.File{}
	}
	for _, typed := range paths {
		name := typed
		if rel, err := filepath.Rel(p.Dir, typed); err == nil {
			name = rel
		}
		found := changed.Under(name)
		if _, err := os.Lstat(filepath.Join(p.Dir, name)); len(found) == 0 && (err != nil || !filepath.IsLocal(name)) {
			return nil, problem.New("%s has nothing at %q", p.Name, typed).Hint("paths are relative to the profile, such as SOUL.md or skills")
		}
		maps.Copy(chosen, found)
	}
	return slices.DeleteFunc(diffs, func(d install.Diff) bool {
		_, to := chosen[d.Path]
		_, from := chosen[d.From]
		return !to && !from
	}), nil
}

func printDiffs(p *printer, diffs []install.Diff) {
	for _, d := range diffs {
		if d.Kind == install.ChangeConflict {
			p.line("%s", yellow("conflict in "+d.Path+": "+strings.Join(d.Notes, "; ")))
		}
		printPatch(p, "", d.Patch)
	}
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
