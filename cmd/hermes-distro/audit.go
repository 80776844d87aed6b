package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/cmd/internal/audit"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

func (a *app) auditCmd() *cobra.Command {
	var (
		opts        audit.Options
		sarif, sbom bool
	)
	cmd := &cobra.Command{
		Use:   "audit [NAME...]",
		Short: "Report what is in force, and judge it by the policy",
		Long: `Report the release, servers, jobs, plugins, hooks, risky settings and skills of
every profile and library, and whether the release, the team or someone by hand
put each there. With a NAME or -v it lists every item. It changes no profile.

The exit code is 4 for a breach of a policy, a policy that cannot be read or a
revoked release, and otherwise 1 if a profile could not be read or a registry
could not be asked.`,
		Example: `  hermes-distro audit
  hermes-distro audit research-bot --policy stricter.yaml
  hermes-distro audit --offline --sbom > agents.cdx.json`,
		ValidArgsFunction: a.completer(profileNames),
		RunE: a.run(func(ctx context.Context, names []string) error {
			if sarif && sbom || a.json && (sarif || sbom) {
				return problem.Usage("choose one of --json, --sarif and --sbom")
			}
			opts.Names = names
			a.busy("auditing " + a.home.Root())
			report, err := audit.Run(ctx, a.home, opts)
			switch {
			case err != nil:
				return err
			case sarif:
				_, err = a.out.w.Write(report.SARIF())
			case sbom:
				_, err = a.out.w.Write(report.SBOM())
				a.printAuditFindings(a.errOut, report.Findings) // the document has no place for them
			default:
				err = a.show(report, func() { a.printAudit(report, a.verbose || len(names) > 0) })
			}
			return cmp.Or(err, report.Err())
		}),
	}
	cmd.Flags().StringArrayVar(&opts.Policies, "policy", nil, "judge by this `file` too, besides the policies in force")
	cmd.Flags().BoolVar(&opts.Offline, "offline", false, "ask no registry; remembered revocations still count")
	cmd.Flags().BoolVar(&sarif, "sarif", false, "write the findings to stdout as SARIF 2.1.0")
	cmd.Flags().BoolVar(&sbom, "sbom", false, "write the inventory to stdout as CycloneDX 1.6")
	completeFlag(cmd, "policy", cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt))
	return cmd
}
