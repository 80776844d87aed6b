package main

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

func (a *app) checkCmd() *cobra.Command {
	var sarif, history, recursive bool
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Find faults and secrets in a distribution",
		Long: `Read the distribution in DIR as install would, and report what is wrong with its
manifest, settings, jobs, skills and SOUL.md. It looks at the files that git
would commit now, and changes nothing. The exit code is 1 for an error, 4 for a
secret and 0 for warnings alone.

With --history it also scans every commit and tag of the repository, and says
which secrets were pushed already and so must be revoked.

With --recursive it checks every distribution in or below DIR.`,
		Example: `  hermes-distro check
  hermes-distro check --recursive --sarif > results.sarif`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeDirectory,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if sarif && a.json {
				return problem.Usage("--sarif and --json cannot be combined")
			}
			dir := directoryOf(args)
			a.busy("scanning " + dir)
			if recursive {
				return a.checkAll(ctx, dir, sarif, history)
			}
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
	cmd.Flags().BoolVarP(&recursive, "recursive", "r", false, "check every distribution in or below DIR")
	return cmd
}

func (a *app) checkAll(ctx context.Context, dir string, sarif, history bool) error {
	reports, err := publish.CheckAll(ctx, a.home, dir, history)
	if err != nil {
		return err
	}
	all := reports.Combined()
	if sarif {
		_, err = a.out.w.Write(all.SARIF())
		return cmp.Or(err, reports.Err())
	}
	err = a.show(reports, func() {
		for _, r := range reports.Distributions {
			folder := filepath.Join(dir, reports.Folder(r))
			a.out.line("%s: %s", bold(folder), strings.TrimSpace(r.Name+" "+r.Version))
			a.listFindings("  ", folder, r.Findings)
		}
		if len(reports.History) > 0 {
			a.out.line("%s", bold("History"))
			a.listFindings("  ", dir, reports.History)
		}
		a.out.line("\n%s: %s", count(len(reports.Distributions), "distribution"), countFindings(all.Findings))
	})
	return cmp.Or(err, reports.Err())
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
	a.listFindings("", dir, report.Findings)
	a.out.line("\n%s", countFindings(report.Findings))
}

func (a *app) listFindings(indent, dir string, findings []publish.Finding) {
	for _, f := range findings {
		style := red
		if f.Severity == publish.Warning {
			style = yellow
		}
		if !filepath.IsAbs(f.Path) {
			f.Path = filepath.Join(dir, f.Path)
		}
		a.out.line("%s%s: %s %s %s", indent, bold(problem.Where(f.Path, f.Line)), style(string(f.Severity)+":"), f.Message, dim("["+f.Rule+"]"))
		a.out.line("%s  %s %s", indent, dim("hint:"), f.Hint)
		if f.Fingerprint != "" {
			a.out.line("%s  %s for a false alarm, add %s to %s", indent, dim("hint:"), f.Fingerprint, secrets.WaiverFile)
		}
	}
}

func countFindings(findings []publish.Finding) string {
	counts := map[publish.Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	return count(counts[publish.Secret], "secret") + ", " + count(counts[publish.Error], "error") + ", " + count(counts[publish.Warning], "warning")
}
