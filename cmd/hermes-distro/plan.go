package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// printPlan shows a plan so that it reads at a glance: the version step, the
// capabilities, the instructions and the files, and only then the author's notes.
func (a *app) printPlan(p *printer, plan *install.Plan) {
	p.line("%s", bold(titleOf(verbs[plan.Action].will, plan)))
	first := plan.Action == install.ActionInstall || plan.Action == install.ActionImport
	if first {
		a.quote(p, text.OneLine(plan.Description), 2)
	}
	otherSource := plan.From != nil && plan.To != nil && sourceOf(*plan.From) != sourceOf(*plan.To)
	if plan.To != nil && (plan.Action == install.ActionInstall || plan.Action == install.ActionUpdate || otherSource) {
		p.line("  %s %s (%s)", dim("from"), sourceOf(*plan.To), placeOf(*plan.To))
	}
	if otherSource {
		p.line("  %s %s", yellow("in place of"), sourceOf(*plan.From))
	}
	if plan.Major {
		p.line("  %s", yellow("This is a new major version: it may not work as the installed one does."))
	}
	if plan.Yanked {
		p.line("  %s", yellow("Its registry has yanked this version."))
	}
	if plan.Return {
		p.line("  This goes back from a release that its registry has withdrawn.")
	}
	if plan.To != nil && plan.Action != install.ActionRestore {
		printTrust(p, plan.From, *plan.To)
	}
	if first {
		p.line("  %s %s", dim("into"), plan.Dir)
	}
	if plan.Adopts && plan.To != nil {
		p.line("  Hermes installed this profile; from now on hermes-distro looks after it.")
	}
	printTeamChanges(p, plan.TeamChanges)
	a.printCapabilities(p, plan.Capabilities, first && plan.From == nil)
	a.printInstructions(p, "Instructions", plan.Instructions, first && plan.From == nil)
	if first {
		a.printNeeds(p, plan.Variables)
	}
	p.line("\n%s %s", bold("Files:"), tally(plan.Changes))
	a.printChanges(p, plan.Changes)
	// What a release leaves out is much the same each time, so an update names only faults.
	a.printOmissions(p, slices.DeleteFunc(slices.Clone(plan.LeftOut), func(o install.Omission) bool {
		return !a.verbose && (o.Reason == payload.GitFile || !first && o.Reason != payload.Unreadable)
	}))
	a.printAllNotes(p, plan.Notes, plan.PassedNotes, plan.To)
	if plan.Alias != "" {
		p.line("\n%s %s", bold("Alias:"), plan.Alias)
	}
	p.line("")
}

// titleOf gives "Update writer 1.0.0 → 1.1.0".
func titleOf(verb string, plan *install.Plan) string {
	if plan.Action == install.ActionUninstall && plan.From == nil {
		verb += " the team's layer from"
	}
	return strings.TrimSpace(verb + " " + plan.Profile + " " + versionStep(plan))
}

func (a *app) printNotes(p *printer, notes string, release *distro.Origin) {
	if notes != "" && (release == nil || notes != release.Tag) {
		p.line("\n%s", bold("Release notes"))
		a.quote(p, notes, 2*briefly)
	}
}

// printAllNotes adds those of the versions that a step passes over.
func (a *app) printAllNotes(p *printer, notes string, between []distro.VersionNotes, release *distro.Origin) {
	a.printNotes(p, notes, release)
	for _, passed := range between {
		p.line("\n%s", bold("Release notes of "+passed.Version))
		a.quote(p, passed.Notes, 2*briefly)
	}
}

var verbs = map[install.Action]struct{ will, did string }{
	install.ActionInstall:   {"Install", "Installed"},
	install.ActionImport:    {"Import", "Imported"},
	install.ActionUpdate:    {"Update", "Updated"},
	install.ActionUninstall: {"Uninstall", "Uninstalled"},
	install.ActionRestore:   {"Restore files of", "Restored files of"},
	install.ActionSetup:     {"Set up", "Set up"},
	install.ActionRollback:  {"Roll back", "Rolled back"},
}

// briefly is how many of a long list are shown without -v.
const briefly = 5

// kindOrder is the order of the kinds of change in a tally.
var kindOrder = []string{
	install.ChangeConflict, install.ChangeEdited, install.ChangeAdded, install.ChangeUpdated, install.ChangeMerged,
	install.ChangeMoved, install.ChangeKept, install.ChangeRemoved, install.ChangeDeleted, install.ChangeLinked,
}

// tallyLabels has the kinds that a tally does not call by their names.
var tallyLabels = map[string]string{install.ChangeConflict: "in conflict", install.ChangeDeleted: "left deleted"}

func styleKind(kind string) styled {
	switch kind {
	case install.ChangeConflict, install.ChangeRemoved:
		return red(kind)
	case install.ChangeAdded, install.ChangeUpdated:
		return green(kind)
	case install.ChangeMerged, install.ChangeMoved:
		return cyan(kind)
	}
	return yellow(kind)
}

// tally gives "3 updated, 1 merged".
func tally(changes []install.Change) string {
	counts := map[string]int{}
	for _, c := range changes {
		counts[c.Kind]++
	}
	var parts []string
	for _, kind := range kindOrder {
		if n := counts[kind]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, cmp.Or(tallyLabels[kind], kind)))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no changes")
}

// printChanges lists every path with -v. Without, it lists those that were
// merged or come with a note, and a skill or link once for all its files.
func (a *app) printChanges(p *printer, changes []install.Change) {
	var rows []row
	seen := map[string]bool{}
	links := 0
	for _, c := range changes {
		name := c.Path
		if !a.verbose {
			name = cmp.Or(c.Within, c.Path)
			if seen[c.Kind+name] || len(c.Notes) == 0 && c.Kind != install.ChangeMerged {
				continue
			}
			seen[c.Kind+name] = true
			if c.Kind == install.ChangeLinked {
				links++
			}
			if c.Kind == install.ChangeLinked && links > briefly {
				continue
			}
		}
		if c.From != "" {
			name = c.From + " → " + name
		}
		rows = append(rows, row{styleKind(c.Kind), name})
		for _, note := range c.Notes {
			rows = append(rows, row{"", dim("  " + note)})
		}
	}
	p.table("  ", rows)
	if links > briefly {
		p.line("  and %s more (-v lists them)", count(links-briefly, "link"))
	}
}

func (a *app) printOmissions(p *printer, omissions []install.Omission) {
	var byReason groups[string, install.Omission]
	for _, o := range omissions {
		byReason.add(o.Reason, o.Path, o)
	}
	for _, g := range byReason.all {
		p.line("  %s %s", dim("left out ("+g.key+"):"), a.someOf(g.names, briefly))
	}
}

// printNeeds lists the variables; of many optional ones, only the first names.
func (a *app) printNeeds(p *printer, variables []install.Variable) {
	if len(variables) == 0 {
		return
	}
	var rows []install.Variable
	var optional []string
	for _, v := range variables {
		if !a.verbose {
			v.Description = clip(v.Description, 60)
		}
		if v.Required || a.verbose || len(variables) <= briefly {
			rows = append(rows, v)
		} else {
			optional = append(optional, v.Name)
		}
	}
	p.line("\n%s", bold("Variables"))
	printVariables(p, "  ", rows)
	if optional != nil {
		p.list(dim("optional:"), abridge(optional))
	}
}
