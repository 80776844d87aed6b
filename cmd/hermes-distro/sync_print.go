package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/update/team"
)

// printTeamPlan shows each change in full, and then the whole team in a table.
func (a *app) printTeamPlan(p *printer, plan *team.Plan) {
	a.printMembers(p, plan.Members)
	var rows []row
	for _, m := range plan.Members {
		state, note := dim("up to date"), ""
		switch {
		case m.Yanked && m.Empty():
			state = yellow("yanked")
		case m.Yanked:
			state = yellow(string(m.Action) + ", but yanked")
		case !m.Empty():
			state = green(string(m.Action))
		}
		if m.Conflicts() != nil {
			state = red("conflict")
		}
		if changesOnlyReceipt(m) {
			note = "only its receipt changes"
		}
		if m.Newer != "" {
			note = m.Newer + " is out, but the ref " + m.To.Ref + " excludes it"
		}
		rows = append(rows, row{m.Profile, cmp.Or(strings.TrimSpace(versionStep(m)), madeByHand), state, dim(note)})
	}
	for _, name := range plan.RolledBack {
		if !slices.ContainsFunc(plan.Members, func(m *install.Plan) bool { return m.Profile == name }) {
			rows = append(rows, row{name, "", yellow("rolled back"), dim("skipped")})
		}
	}
	for _, m := range plan.Refused {
		rows = append(rows, row{m.Profile, versionStep(m), red("refused"), dim("skipped")})
	}
	for _, name := range plan.Missing {
		rows = append(rows, row{name, madeByHand, yellow("not on this machine"), dim("skipped")})
	}
	for _, name := range plan.Unlisted {
		rows = append(rows, row{name, "", yellow("not in " + filepath.Base(plan.File)), dim("left alone")})
	}
	if plan.LockChanges {
		rows = append(rows, row{filepath.Base(plan.Lock), "", green("write")})
	}
	p.table("", rows)
	printOverruled(p, plan.Members)
}

// printSynced says what was done, and what the user may want to do next.
func (a *app) printSynced(out syncJSON, complete bool) {
	var done []string
	var next []row
	inPart := false
	for _, o := range out.Profiles {
		if o.Result == nil {
			continue
		}
		if len(o.Result.Skipped) > 0 {
			done, inPart = append(done, o.Profile+" (in part)"), true
		} else {
			done = append(done, o.Profile)
		}
		a.warnSkipped(o.Profile+": ", o.Plan, o.Result)
		next = append(next, setUpSteps(o.Plan)...)
	}
	if a.json || !out.Changed {
		return
	}
	a.out.line("")
	if len(done) > 2*briefly && complete && !inPart { // the plan has named them
		done = []string{fmt.Sprintf("%d entries", len(done))}
	}
	if len(done) > 0 {
		a.out.line("%s", green("Synced "+strings.Join(done, ", ")+"."))
	}
	if out.LockChanged {
		a.out.line("Wrote %s; commit it with the team file.", out.Lock)
	}
	if complete {
		a.printSteps(next)
	}
}
