package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/cmd/internal/audit"
	"github.com/hermesdistro/hermes-distro/install"
)

func (a *app) printAudit(r *audit.Report, everyItem bool) {
	if everyItem {
		for _, p := range r.Profiles {
			a.printInventory(p)
		}
	} else if len(r.Profiles) > 0 {
		a.printAuditTable(r)
		a.printByHand(r.Profiles)
	}
	a.printAuditFindings(a.out, r.Findings)

	failed, unjudged := map[string]bool{}, 0
	for _, f := range r.Findings {
		if f.Severity != audit.Warning {
			failed[f.Profile] = true
		}
	}
	for _, p := range r.Profiles {
		if len(p.Policies) == 0 {
			unjudged++
		}
	}
	switch {
	case len(r.Profiles) == 0:
		a.out.line("There is no profile in %s.", a.home.Root())
		return
	case failed[""]: // a fault of the whole home
		a.out.line("0 of %s passed.", len(r.Profiles))
	default:
		a.out.line("%s of %s passed.", len(r.Profiles)-len(failed), len(r.Profiles))
		if unjudged > 0 {
			a.out.line("No policy is in force for %s of them.", unjudged)
		}
	}
	if r.Offline {
		a.out.line("No registry was asked, so yanks and new revocations are not known.")
	}
}

// auditColumns are the kinds of item that the table counts. Others are left to the list of every item.
var auditColumns = []string{install.CapabilityMCPServer, install.CapabilityCronJob, install.CapabilityPlugin, install.CapabilityHook}

// printAuditTable gives each profile a row. In a large home, those that are alike share one.
func (a *app) printAuditTable(r *audit.Report) {
	const large = 20
	gravest := map[string]string{}
	for _, f := range slices.Backward(r.Findings) {
		gravest[f.Profile] = f.Severity
	}
	type summary struct {
		own, distribution, version, signed, severity string
		counts                                       [4]int // by auditColumns
		drift                                        int
	}
	var lines groups[summary, audit.Profile]
	for _, p := range r.Profiles {
		s := summary{version: "-", signed: "-", severity: cmp.Or(gravest[""], gravest[p.Name]), drift: len(p.Drift)}
		if len(r.Profiles) <= large {
			s.own = p.Name
		}
		if o := p.Release; o != nil {
			s.distribution, s.version, s.signed = o.Name, versionOf(o), map[bool]string{true: "yes", false: "no"}[o.Signer != ""]
		}
		for _, item := range p.Items {
			if i := slices.Index(auditColumns, item.Kind); i >= 0 {
				s.counts[i]++
			}
		}
		lines.add(s, p.Name, p)
	}
	rows := []row{heading("PROFILE", "VERSION", "SIGNED", "MCP", "JOBS", "PLUGINS", "HOOKS", "DRIFT", "RESULT")}
	for _, g := range lines.all {
		s, names := g.key, g.names
		cells := row{names[0], s.version, s.signed}
		if len(names) > 1 {
			cells[0] = fmt.Sprintf("%s and %d more", names[0], len(names)-1)
		}
		for _, n := range append(s.counts[:], s.drift) {
			cells = append(cells, strconv.Itoa(n))
		}
		rows = append(rows, append(cells, styleSeverity(s.severity)))
	}
	a.out.table("", rows)
	a.out.line("")
}

func styleSeverity(severity string) styled {
	switch severity {
	case "":
		return green("ok")
	case audit.Warning:
		return yellow(severity)
	}
	return red(severity)
}

// printByHand names what neither a release nor a team put there. Settings and skills
// are many in any profile that is in use, so they are left to the list of every item.
func (a *app) printByHand(profiles []audit.Profile) {
	var lines groups[[2]string, audit.Item]
	for _, p := range profiles {
		for _, item := range p.Items {
			if item.By == audit.ByHand && slices.Contains(auditColumns, item.Kind) {
				lines.add([2]string{item.Kind, itemName(item)}, p.Name, item)
			}
		}
	}
	if lines.all == nil {
		return
	}
	slices.SortStableFunc(lines.all, func(a, b *group[[2]string, audit.Item]) int {
		return slices.Index(auditColumns, a.key[0]) - slices.Index(auditColumns, b.key[0])
	})
	var rows []row
	for _, g := range lines.all {
		rows = append(rows, row{g.key[0], g.key[1], dim("in " + a.someOf(slices.Compact(g.names), 5))})
	}
	a.out.line("%s (-v adds settings, scripts and skills)", bold("Added or edited by hand"))
	a.out.table("  ", rows)
	a.out.line("")
}

func itemName(item audit.Item) string {
	if item.Title != "" && item.Title != item.Name {
		return item.Name + " (" + clip(item.Title, 40) + ")"
	}
	return item.Name
}

// printAuditFindings gives each once, with the profiles that have it.
func (a *app) printAuditFindings(p *printer, findings []audit.Finding) {
	var lines groups[audit.Finding, audit.Finding]
	for _, f := range findings {
		anywhere := f
		anywhere.Profile = ""
		lines.add(anywhere, f.Profile, f)
	}
	for i, g := range lines.all {
		f := g.key
		p.line("%s: %s %s", styleSeverity(f.Severity), f.Message, dim("["+strings.TrimSuffix(f.Rule+", "+f.Policy, ", ")+"]"))
		if names := a.someOf(slices.Compact(g.names), 5); names != "" {
			p.line("  in %s", names)
		}
		if i == len(lines.all)-1 || lines.all[i+1].key.Hint != f.Hint {
			p.line("  %s %s\n", dim("hint:"), f.Hint)
		}
	}
}

func (a *app) printInventory(p audit.Profile) {
	if o := p.Release; o == nil {
		a.out.line("%s: no release", bold(p.Name))
	} else {
		a.out.line("%s: %s from %s", bold(p.Name), strings.TrimSpace(o.Name+" "+versionOf(o)), cmp.Or(sourceOf(*o), "an unknown source"))
		if o.Commit != "" {
			a.out.line("  %s; signature: %s", placeOf(*o), cmp.Or(signatureOf(*o), "none"))
		}
		if listed := listedAs(*o); listed != "" {
			a.out.line("  listed as %s", listed)
		}
	}
	if len(p.Policies) > 0 {
		a.out.line("  judged by %s", strings.Join(p.Policies, ", "))
	}
	rows := []row{heading("KIND", "BY", "NAME")}
	for _, item := range p.Items {
		about := cmp.Or(strings.Join(item.Details, "; "), item.Effect)
		if !a.verbose {
			about = clip(about, 70)
		}
		rows = append(rows, row{item.Kind, styleBy(item.By), itemName(item), dim(about)})
	}
	bundled := 0
	for _, s := range p.Skills {
		about := s.Path
		if s.From != nil {
			about += ", copied from " + s.From.Source + " " + cmp.Or(s.From.Version, short(s.From.Commit))
		}
		if s.By == audit.ByHermes {
			bundled++
		} else {
			rows = append(rows, row{"skill", styleBy(s.By), s.Name, dim(about)})
		}
	}
	if bundled > 0 {
		rows = append(rows, row{"skill", audit.ByHermes, strconv.Itoa(bundled) + " bundled"})
	}
	for _, c := range p.Drift {
		rows = append(rows, row{"drift", styleBy(audit.ByHand), c.Path, dim(strings.Join(append([]string{c.Kind}, c.Notes...), ", "))})
	}
	if len(rows) > 1 {
		a.out.table("  ", rows)
	}
	a.out.line("")
}

func styleBy(by string) any {
	if by == audit.ByHand || by == audit.ByUnknown {
		return yellow(by)
	}
	return by
}
