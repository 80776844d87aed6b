package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/deps"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// depsPlan is the mergePlan of an author's folder.
type depsPlan struct{ *deps.Plan }

func (p *depsPlan) subject() string { return p.Name }

func (p *depsPlan) capabilities() []install.Capability {
	all := make([]install.Capability, len(p.Review.Items))
	for i, item := range p.Review.Items {
		all[i] = install.Capability(item)
	}
	return all
}

func (p *depsPlan) instructions() []install.Instruction {
	all := make([]install.Instruction, len(p.Review.Instructions))
	for i, instruction := range p.Review.Instructions {
		all[i] = install.Instruction(instruction)
	}
	return all
}

func (p *depsPlan) changes() []install.Change {
	all := make([]install.Change, len(p.Steps))
	for i, s := range p.Steps {
		all[i] = install.Change{Path: s.Path, Kind: string(s.Kind), From: s.From, Notes: s.Notes, Within: s.Within}
	}
	return all
}

func (p *depsPlan) Diff() (diffs []install.Diff, err error) {
	patches, err := p.Patches()
	changes := p.changes()
	for i, patch := range patches {
		if patch != "" {
			diffs = append(diffs, install.Diff{Change: changes[i], Patch: patch})
		}
	}
	return diffs, err
}

func (p *depsPlan) resolve(ctx context.Context, decide func(reconcile.Conflict) (reconcile.Resolution, error)) error {
	settled, err := p.Resolve(ctx, decide)
	if err == nil {
		p.Plan = settled
	}
	return err
}

func (p *depsPlan) print(a *app, to *printer) {
	for _, m := range p.Moves {
		verb, name := "Update", m.Name
		switch {
		case m.From == nil:
			verb = "Add"
		case m.To == nil:
			verb = "Remove"
		case m.From.Commit == m.To.Commit:
			verb = "Keep"
		}
		if m.Base {
			name = "the base " + name
		}
		to.line("%s", bold(verb+" "+name+" "+step(m.From, m.To)))
		if m.To == nil {
			continue
		}
		to.line("  %s %s (%s)", dim("from"), sourceOf(*m.To), placeOf(*m.To))
		if m.From != nil && sourceOf(*m.From) != sourceOf(*m.To) {
			to.line("  %s %s", yellow("in place of"), sourceOf(*m.From))
		}
		printTrust(to, m.From, *m.To)
		var skills []string
		for _, s := range m.Skills {
			skills = append(skills, s.Name+" ("+licenseOf(s.License)+")")
		}
		if skills != nil {
			to.list(dim("skills"), skills)
		}
	}
	a.printCapabilities(to, p.capabilities(), false)
	a.printInstructions(to, "Instructions", p.instructions(), false)
	to.line("\n%s %s", bold("Files:"), tally(p.changes()))
	a.printChanges(to, p.changes())
	for _, m := range p.Moves {
		if m.Notes != "" && m.Notes != m.To.Tag {
			to.line("\n%s", bold("Release notes of "+m.Name))
			a.quote(to, m.Notes, 2*briefly)
		}
	}
	to.line("")
}

func licenseOf(id string) string {
	if id == deps.OtherLicense {
		return "not a known open licence"
	}
	return cmp.Or(id, "no licence")
}

// depsOutcome is a plan for an author's folder and what came of it, as --json gives it.
type depsOutcome struct {
	Status       status                `json:"status"`
	Dir          string                `json:"dir"`
	Dependencies []deps.Move           `json:"dependencies"`
	Capabilities []install.Capability  `json:"capabilities"`
	Instructions []install.Instruction `json:"instructions"`
	Changes      []install.Change      `json:"changes"`
	Warnings     []string              `json:"warnings"`
}

// faultsAfter returns the errors of check once a base has changed. The author's files may
// rely on the base's, as an edited job does on its script, and no merge sees that.
func (a *app) faultsAfter(ctx context.Context, plan *deps.Plan) (faults []string) {
	if !slices.ContainsFunc(plan.Moves, func(m deps.Move) bool { return m.Base }) {
		return nil
	}
	report, err := publish.Check(ctx, a.home, plan.Dir)
	if err != nil {
		return []string{"the result was not checked: " + err.Error()}
	}
	for _, f := range report.Findings {
		if f.Severity == publish.Error {
			faults = append(faults, fmt.Sprintf("check fails: %v; %s", problem.At(f.Path, f.Line, "%s", f.Message), f.Hint))
		}
	}
	return faults
}

// applyDeps takes a plan for the author's folder through carryOut.
func (a *app) applyDeps(ctx context.Context, made *deps.Plan, flags planFlags) error {
	plan := &depsPlan{made}
	a.warn(plan.Warnings...)
	status, err := a.carryOut(ctx, flags, proposal{
		empty: plan.Empty(), other: plan, doing: "writing in " + plan.Dir,
		print: func(p *printer) { plan.print(a, p) },
		apply: func() error { return plan.Apply(ctx) },
	})
	if status == statusApplied {
		faults := a.faultsAfter(ctx, made)
		a.warn(faults...)
		plan.Warnings = append(plan.Warnings, faults...)
	}
	result := depsOutcome{
		Status: status, Dir: plan.Dir, Dependencies: append([]deps.Move{}, plan.Moves...), Capabilities: plan.capabilities(),
		Instructions: plan.instructions(), Changes: plan.changes(), Warnings: append([]string{}, plan.Warnings...),
	}
	return cmp.Or(err, a.show(result, func() {
		switch {
		case status == statusApplied:
			a.out.line("Changed %s. Nothing is committed: review it with git status, then publish.", bold(plan.Name))
		case status != statusUnchanged:
		case len(plan.Moves) == 0:
			a.out.line("%s has no dependencies.", bold(plan.Name))
		default:
			for _, m := range plan.Moves {
				a.out.line("%s stays at %s; there is nothing to change.", bold(m.Name), versionOf(m.To))
			}
		}
		for _, m := range plan.Moves {
			if m.Newer != "" && status != statusFailed {
				a.out.line("%s has a newer version, %s, that its ref holds back.", m.Name, m.Newer)
			}
		}
	}))
}
