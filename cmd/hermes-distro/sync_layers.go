package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/install"
)

const madeByHand = "made by hand"

// planGroup is the members of a team that have some text in common.
type planGroup = group[string, *install.Plan]

// groupBy returns a group for each text that any member has.
func groupBy(members []*install.Plan, texts func(*install.Plan) []string) []*planGroup {
	var byText groups[string, *install.Plan]
	for _, m := range members {
		for _, text := range texts(m) {
			byText.add(text, m.Profile, m)
		}
	}
	return byText.all
}

// keyOf gives groupBy one text for a whole list, and none for an empty one.
func keyOf[T any](list []T) []string {
	if len(list) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%#v", list)}
}

// printMembers shows each plan that does something. Those that keep their releases
// and get the same change from the team file are shown as one.
func (a *app) printMembers(p *printer, members []*install.Plan) {
	groups := groupBy(members, func(m *install.Plan) []string {
		switch {
		case m.Empty():
			return nil
		case !keepsRelease(m) || m.Conflicts() != nil || a.verbose:
			return []string{m.Profile}
		}
		return []string{fmt.Sprintf("%q", m.TeamChanges)}
	})
	for _, g := range groups {
		if len(g.members) == 1 {
			a.printPlan(p, g.members[0])
		} else {
			a.printAlike(p, g)
		}
	}
}

func keepsRelease(m *install.Plan) bool {
	return m.To == nil || m.From != nil && *m.From == *m.To && !m.Adopts
}

// changesOnlyReceipt reports whether a plan changes no value and no file, as when
// a setting moves from an entry to the defaults.
func changesOnlyReceipt(m *install.Plan) bool {
	writes := func(c install.Change) bool { return c.Kind != install.ChangeKept && c.Kind != install.ChangeDeleted }
	return !m.Empty() && keepsRelease(m) && len(m.TeamChanges) == 0 && !slices.ContainsFunc(m.Changes, writes)
}

// printAlike shows one change to several profiles, and says which of them a part
// is for unless it is for all.
func (a *app) printAlike(p *printer, all *planGroup) {
	inPart := false
	heading := func(g *planGroup) {
		if len(g.names) < len(all.names) {
			p.line("\n%s %s", bold("In "+count(len(g.names), "profile")+":"), strings.Join(g.names, ", "))
			inPart = true
		} else if inPart {
			p.line("\n%s", bold("In all of them:"))
		}
	}
	p.line("%s", bold("Update "+count(len(all.names), "profile")+" from the team file"))
	p.list(dim("releases unchanged:"), all.names)
	printTeamChanges(p, all.members[0].TeamChanges)
	for _, g := range groupBy(all.members, func(m *install.Plan) []string { return keyOf(m.Capabilities) }) {
		heading(g)
		a.printCapabilities(p, g.members[0].Capabilities, false)
	}
	for _, g := range groupBy(all.members, func(m *install.Plan) []string { return keyOf(m.Instructions) }) {
		heading(g)
		a.printInstructions(p, "Instructions", g.members[0].Instructions, false)
	}

	var changes []install.Change
	for _, m := range all.members {
		changes = append(changes, m.Changes...)
	}
	p.line("\n%s %s", bold("Files, in all:"), tally(changes))
	for _, g := range groupBy(all.members, func(m *install.Plan) (notes []string) {
		for _, c := range m.Changes {
			for _, note := range c.Notes {
				notes = append(notes, cmp.Or(c.Within, c.Path)+": "+note)
			}
		}
		return slices.Compact(notes)
	}) {
		p.line("  %s", g.key)
		p.list(dim("  in"), g.names)
	}
	p.line("")
}

func printTeamChanges(p *printer, changes []install.TeamChange) {
	if len(changes) == 0 {
		return
	}
	var rows []row
	for _, c := range changes {
		values := slices.DeleteFunc([]string{clip(c.From, 60), clip(c.To, 60)}, func(value string) bool { return value == "" })
		rows = append(rows, row{cyan(c.Change), c.Key, strings.Join(values, " → ")})
	}
	p.line("\n%s", bold("From the team"))
	p.table("  ", rows)
}

// printOverruled says where a local edit wins over the team file.
func printOverruled(p *printer, members []*install.Plan) {
	groups := groupBy(members, func(m *install.Plan) []string { return m.Overruled })
	if len(groups) == 0 {
		return
	}
	p.line("\n%s %s", bold("Local edits win over the team file"), dim("(to replace one: hermes-distro sync --take KEY)"))
	for _, g := range groups {
		p.list(yellow(g.key+" in"), g.names)
	}
}
