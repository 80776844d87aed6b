package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install/doctor"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// serverLimit is how long an MCP server has to answer, unless --timeout says.
const serverLimit = 30 * time.Second

// diagnosis is the result of doctor.
type diagnosis struct {
	Profiles []string            `json:"profiles"`
	Week     *doctor.Week        `json:"week,omitzero"`
	Servers  []doctor.Connection `json:"servers,omitzero"`
	Findings []doctor.Finding    `json:"findings"`
}

func (a *app) doctorCmd() *cobra.Command {
	var cron, connect bool
	cmd := &cobra.Command{
		Use:   "doctor [NAME...]",
		Short: "Look for trouble in profiles, and between them",
		Long: `Check all profiles, or the named ones, whoever installed them: variables, bot
tokens, skills, links, SOUL.md, MCP servers and cron jobs. Each finding comes
with a remedy. Nothing is changed, and no key is shown. It exits with 1 if a
finding is an error.

--cron draws the coming week's jobs instead. --connect lists the enabled MCP
servers, asks, then starts or dials each and shows its tools. Each has 30
seconds, or --timeout. Without --connect, nothing of a profile's is run.`,
		Example: `  hermes-distro doctor
  hermes-distro doctor --cron
  hermes-distro doctor research-bot --connect`,
		ValidArgsFunction: a.completer(profileNames),
		Args:              cobra.ArbitraryArgs,
		RunE: a.run(func(ctx context.Context, names []string) error {
			exam, err := doctor.Open(a.home, names...)
			if err != nil {
				return err
			}
			d := diagnosis{Profiles: exam.Profiles()}
			switch {
			case cron:
				d.Week = &doctor.Week{}
				*d.Week, d.Findings = exam.Week(time.Now().Truncate(time.Second))
			case connect:
				if err = a.confirmServers(ctx, exam.Servers()); err == nil {
					d.Servers, d.Findings, err = exam.Connect(ctx, cmp.Or(a.timeout, serverLimit))
				}
			default:
				a.busy("examining the profiles")
				d.Findings, err = exam.Check(ctx, time.Now())
			}
			if err != nil {
				return err
			}
			err = a.show(d, func() { a.printDiagnosis(d) })
			if n := d.tally(doctor.Error); err == nil && n > 0 {
				return problem.New("found %s", count(n, "error"))
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&cron, "cron", false, "draw the coming week's cron jobs as a timeline")
	cmd.Flags().BoolVar(&connect, "connect", false, "start or dial each enabled MCP server, and list its tools")
	cmd.MarkFlagsMutuallyExclusive("cron", "connect")
	return cmd
}

func (d diagnosis) tally(severity doctor.Severity) (n int) {
	for _, f := range d.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Without -v, long lists are cut to these lengths. Errors are always shown.
const (
	findingsPerRule = 5
	linesPerFinding = 6
)

func (a *app) printDiagnosis(d diagnosis) {
	switch {
	case len(d.Profiles) == 0 && len(d.Findings) == 0:
		a.out.line("There is no profile in %s.", a.home.Root())
		return
	case d.Week != nil:
		printWeek(a.out, *d.Week)
	case d.Servers != nil:
		a.printConnections(d.Servers)
	case len(d.Findings) == 0:
		a.out.line("Found nothing wrong in %s.", count(len(d.Profiles), "profile"))
	}
	if len(d.Findings) == 0 {
		return
	}
	if d.Week != nil || d.Servers != nil {
		a.out.line("")
	}
	seen := map[string]int{}
	for i, f := range d.Findings {
		seen[f.Rule]++
		left := seen[f.Rule] - findingsPerRule
		switch {
		case left <= 0 || a.verbose || f.Severity == doctor.Error:
			a.printDoctorFinding(f)
		case i+1 == len(d.Findings) || d.Findings[i+1].Rule != f.Rule:
			a.out.line("%s\n", dim(fmt.Sprintf("and %d more of %s; -v shows them", left, f.Rule)))
		}
	}
	a.out.line("Checked %s: %s, %s, %s of advice.", count(len(d.Profiles), "profile"),
		count(d.tally(doctor.Error), "error"), count(d.tally(doctor.Warning), "warning"), count(d.tally(doctor.Advice), "piece"))
}

func (a *app) printDoctorFinding(f doctor.Finding) {
	style := map[doctor.Severity]func(string) styled{doctor.Error: red, doctor.Warning: yellow, doctor.Advice: cyan}[f.Severity]
	a.out.line("%s %s: %s", style(string(f.Severity)), bold(f.Rule), a.someOf(f.Profiles, 3))
	if f.Path != "" {
		f.Message = problem.Where(f.Path, f.Line) + ": " + f.Message
	}
	a.out.line("  %s", f.Message)
	for i, detail := range f.Details {
		if left := len(f.Details) - i; i == linesPerFinding && left > 1 && !a.verbose {
			a.out.line("    %s", dim(fmt.Sprintf("and %d more; -v shows them", left)))
			break
		}
		a.out.line("    %s", detail)
	}
	a.out.line("  %s", dim(f.Hint+":"))
	for _, remedy := range f.Remedy {
		a.out.line("    %s", remedy)
	}
	a.out.line("")
}

func (a *app) confirmServers(ctx context.Context, servers []doctor.Server) error {
	if len(servers) == 0 {
		return nil
	}
	p := a.screen()
	p.line("This starts or dials %s:", count(len(servers), "MCP server"))
	for _, s := range servers {
		verb := "dials"
		if s.Transport == "stdio" {
			verb = "runs"
		}
		p.line("  %s %s %s", bold(s.Profile+"/"+s.Name), verb, s.Target)
		if len(s.Variables) > 0 {
			p.line("    and gives it %s", strings.Join(s.Variables, ", "))
		}
	}
	p.line("")
	return a.confirm(ctx, "Go ahead?")
}

func (a *app) printConnections(connections []doctor.Connection) {
	if len(connections) == 0 {
		a.out.line("No MCP server is enabled.")
	}
	for _, c := range connections {
		name := bold(c.Profile + "/" + c.Name)
		if c.Status != "ok" {
			a.out.line("%s: %s", name, yellow(c.Status))
			continue
		}
		a.out.line("%s: %s, %s", name, green(c.Status), count(len(c.Tools), "tool"))
		var rows []row
		for _, tool := range c.Tools {
			about := text.OneLine(tool.Description)
			if !tool.Enabled {
				about = "(off in config.yaml) " + about
			}
			if !a.verbose {
				about = fitWidth(about, 50)
			}
			rows = append(rows, row{tool.Name, dim(about)})
		}
		a.out.table("  ", rows)
	}
}
