package main

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

func (a *app) checkCmd() *cobra.Command {
	var sarif, history bool
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Find faults and secrets in a distribution",
		Long: `Read the distribution in DIR as install would, and report what is wrong with its manifest,
settings, jobs, skills and SOUL.md. It looks at the files that git would commit now, and
changes nothing. The exit code is 1 for an error, 4 for a secret and 0 for warnings alone.

With --history it also scans every commit and tag of the repository, and says which secrets
were pushed already and so must be revoked.`,
		Example: `  hermes-distro check
  hermes-distro check bots/research --sarif > results.sarif`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeDirectory,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if sarif && a.json {
				return problem.Usage("--sarif and --json cannot be combined")
			}
			dir := directoryOf(args)
			a.busy("scanning " + dir)
			check := publish.Check
			if history {
				check = publish.CheckHistory
			}
			report, err := check(ctx, a.home, dir)
			switch {
			case err != nil:
				return a.pointToShow(dir, err)
			case sarif:
				_, err = a.out.w.Write(report.SARIF())
			default:
				err = a.show(report, func() { a.printCheck(dir, report) })
			}
			return cmp.Or(err, report.Err())
		}),
	}
	cmd.Flags().BoolVar(&sarif, "sarif", false, "write the findings to stdout as SARIF 2.1.0")
	cmd.Flags().BoolVar(&history, "history", false, "scan all commits and tags for secrets too")
	return cmd
}

// directoryOf returns the optional DIR argument.
func directoryOf(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

func (a *app) printCheck(dir string, report *publish.Report) {
	if len(report.Findings) == 0 {
		a.out.line("%s %s: no findings", bold(report.Name), report.Version)
		return
	}
	counts := map[publish.Severity]int{}
	for _, f := range report.Findings {
		counts[f.Severity]++
		style := red
		if f.Severity == publish.Warning {
			style = yellow
		}
		if !filepath.IsAbs(f.Path) {
			f.Path = filepath.Join(dir, f.Path)
		}
		a.out.line("%s: %s %s %s", bold(problem.Where(f.Path, f.Line)), style(string(f.Severity)+":"), f.Message, dim("["+f.Rule+"]"))
		a.out.line("  %s %s", dim("hint:"), f.Hint)
		if f.Fingerprint != "" {
			a.out.line("  %s for a false alarm, add %s to %s", dim("hint:"), f.Fingerprint, secrets.WaiverFile)
		}
	}
	a.out.line("\n%s, %s, %s", count(counts[publish.Secret], "secret"), count(counts[publish.Error], "error"), count(counts[publish.Warning], "warning"))
}
