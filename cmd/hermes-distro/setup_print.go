package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/install/setup"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

func (a *app) checkSetup(p *install.Profile) error {
	report, err := setup.Check(a.home, p)
	if err != nil {
		return err
	}
	var failed *failure
	if report.State != setup.Ready {
		failed = failureOf(problem.New("%s%s", p.Name, strings.TrimSuffix(verdicts[report.State], ".")))
	}
	if !a.json {
		a.printReadiness(report)
	}
	return a.conclude(report, failed)
}

// needsSetup reports whether a plan has left its profile without something that
// setUpSteps does not name.
func (a *app) needsSetup(plan *install.Plan) bool {
	if plan.Action != install.ActionInstall && plan.Action != install.ActionUpdate {
		return false
	}
	p, _, _, err := install.Inspect(a.home, a.home.Hermes(), plan.Profile)
	if err != nil || p.Manifest == nil {
		return false
	}
	report, err := setup.Check(a.home, p)
	return err == nil && slices.ContainsFunc(report.Needs, func(n setup.Need) bool {
		if n.Kind == setup.Variable {
			return n.State == setup.Missing && slices.Contains(slices.Collect(maps.Values(p.Manifest.Renamed.Env)), n.Name)
		}
		return n.State == setup.Missing && (n.Kind != setup.Model || plan.Action == install.ActionInstall)
	})
}

var (
	verdicts = map[setup.State]string{
		setup.Ready: " is ready.", setup.Missing: " is not ready.", setup.Unknown: " may be ready, but its files do not tell.",
	}
	needStates = map[setup.State]styled{setup.Ready: green("ok"), setup.Missing: red("missing"), setup.Unknown: yellow("cannot tell")}
)

func (a *app) printReadiness(r *setup.Report) {
	a.out.line("%s", bold(r.Profile+verdicts[r.State]))
	var rows, next []row
	for _, need := range r.Needs {
		message := need.Message
		if need.Address != "" {
			message += " (" + need.Address + ")"
		}
		rows = append(rows, row{needStates[need.State], need.Kind, text.OneLine(message)})
		if need.State == setup.Missing && need.Remedy != "" && !slices.ContainsFunc(next, func(r row) bool { return r[1] == need.Remedy }) {
			next = append(next, row{"set the " + string(need.Kind), need.Remedy})
		}
	}
	for _, job := range r.Jobs {
		state := green("active")
		if job.Paused {
			state = dim("paused")
		}
		rows = append(rows, row{state, "job", describeJob(job)})
	}
	a.out.table("  ", rows)

	if i := slices.IndexFunc(r.Jobs, func(j setup.Job) bool { return j.Paused }); i >= 0 {
		next = append(next, row{"resume a job", shell.Line("hermes-distro", "setup", r.Profile, "--resume", r.Jobs[i].ID)})
	}
	if len(r.Jobs) > 0 && !r.Gateway {
		a.out.line("No gateway is running for %s, and jobs start only while one is.", r.Profile)
		if slices.ContainsFunc(r.Jobs, func(j setup.Job) bool { return !j.Paused }) {
			next = append(next, row{"run the jobs", "hermes -p " + r.Profile + " gateway run"})
		}
	}
	if r.NextSteps != "" {
		a.out.line("\n%s", bold("The author's next steps"))
		a.out.paragraph("  | ", r.NextSteps)
	}
	if r.State != setup.Missing {
		next = append(next, row{"start the agent", "hermes -p " + r.Profile + " chat"})
	}
	a.printSteps(next)
}

func describeJob(job setup.Job) string {
	where := "sent to " + job.Deliver
	if job.Deliver == "local" {
		where = "saved in the profile"
	}
	return text.OneLine(job.Name + ": " + job.Schedule + ", " + where)
}

// keyAddress says where a loan's key goes.
func keyAddress(loan *setup.Loan) string { return cmp.Or(loan.Address, loan.Provider) }
