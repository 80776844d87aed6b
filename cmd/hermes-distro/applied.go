package main

import (
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

func (a *app) printUnchanged(plan *install.Plan) {
	switch {
	case plan.Yanked:
		a.out.line("%s stays at %s, which is yanked. To see the others: hermes-distro versions %s", plan.Profile, versionStep(plan), plan.Profile)
	case plan.Action == install.ActionRestore || plan.Action == install.ActionRollback:
		a.out.line("Nothing to do: %s is in that state already.", plan.Profile)
	default:
		a.out.line("%s is up to date at %s.", plan.Profile, versionStep(plan))
	}
	a.printChanges(a.out, slices.DeleteFunc(slices.Clone(plan.Changes), func(c install.Change) bool { return len(c.Notes) == 0 }))
	a.printNewer(plan)
}

func (a *app) printNewer(plan *install.Plan) {
	if plan.Newer == "" {
		return
	}
	if !excludes(plan.To, plan.Newer) {
		a.out.line("%s is a new major version. To take it: hermes-distro update %s", plan.Newer, plan.Profile)
		return
	}
	why := "is outside the range " + plan.To.Ref
	if plan.To.Follows == distro.FollowsPinned {
		why = "is out, but the profile is pinned"
	}
	a.out.line("%s %s. To follow the latest: hermes-distro update %s --ref latest", plan.Newer, why, plan.Profile)
}

// excludes reports whether the pin or range that a profile follows keeps it from a version.
func excludes(o *distro.Origin, version string) bool {
	if o.Follows != distro.FollowsRange {
		return o.Follows == distro.FollowsPinned
	}
	wanted, errRange := semver.NewConstraint(o.Ref)
	v, errVersion := semver.NewVersion(version)
	return errRange != nil || errVersion != nil || !wanted.Check(v)
}

// printApplied says what was done.
func (a *app) printApplied(plan *install.Plan, result *install.Result) {
	did := titleOf(verbs[plan.Action].did, plan)
	if n := len(result.Skipped); n > 0 {
		a.out.line("%s", yellow(did+", except for "+count(n, "file")+" that changed meanwhile."))
	} else {
		a.out.line("%s", green(did+"."))
	}
	a.printNewer(plan)
}

// setUpSteps are what the user must still do for a plan's variables and jobs.
func setUpSteps(plan *install.Plan) (next []row) {
	name := plan.Profile
	for _, v := range plan.Variables {
		if v.Required && !v.Set {
			next = append(next, row{"set a required variable", "hermes-distro env " + name + " --set " + v.Name})
		}
	}
	if slices.ContainsFunc(plan.Capabilities, func(c install.Capability) bool {
		return c.Kind == install.CapabilityCronJob && c.Change == install.CapabilityNew && !slices.Contains(plan.Resumes, c.Name)
	}) {
		next = append(next, row{"review the paused jobs", "hermes -p " + name + " cron list --all"})
	}
	return next
}

// printNext says what the user may want to do after a plan.
func (a *app) printNext(plan *install.Plan) {
	name, next := plan.Profile, setUpSteps(plan)
	if a.needsSetup(plan) {
		next = slices.Insert(next, 0, row{"finish setup", "hermes-distro setup " + name})
	}
	switch {
	case plan.Action == install.ActionInstall && plan.Alias != "":
		next = append(next, row{"start the agent", name + " chat"})
	case plan.Action == install.ActionInstall || plan.Action == install.ActionImport:
		next = append(next, row{"start the agent", "hermes -p " + name + " chat"})
	case plan.Action == install.ActionUninstall && (target.KindOf(name) == target.Library || name == hermes.DefaultProfile || plan.From == nil):
		next = append(next, row{"undo this", "hermes-distro rollback " + name})
	case plan.Action == install.ActionUninstall:
		a.out.line("Your edits, memories, sessions and keys are still in %s.", plan.Dir)
		next = append(next, row{"undo this", "hermes-distro rollback " + name}, row{"delete the rest", "hermes profile delete " + name})
	case plan.Action == install.ActionRollback && len(plan.TeamChanges) > 0 && plan.From != nil && plan.To != nil && plan.From.Commit == plan.To.Commit:
		a.out.line("It is pinned to %s, and sync skips it while the team file would undo this.", versionOf(plan.To))
		next = append(next, row{"follow the team file again", "hermes-distro sync --upgrade " + name})
	case plan.Action == install.ActionRollback && plan.To != nil && plan.To.Follows == distro.FollowsPinned:
		a.out.line("It is pinned to %s, so that an update does not undo this.", versionOf(plan.To))
		ref := "latest"
		if plan.From != nil && plan.From.Follows != distro.FollowsPinned && plan.From.Ref != "" {
			ref = shell.Line(plan.From.Ref)
		}
		next = append(next, row{"follow releases again", "hermes-distro update " + name + " --ref " + ref})
	}
	a.printSteps(next)
}

func (a *app) printSteps(next []row) {
	if len(next) > 0 {
		a.out.line("\n%s", bold("Next"))
		a.out.table("  ", next)
	}
}
