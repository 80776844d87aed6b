package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/hermesdistro/hermes-distro/install"
)

var levelHeadings = []struct {
	level, title, meaning string
	style                 func(string) styled
}{
	{install.LevelHigh, "Capabilities, high", "(these run code, let someone in, or reach logins or new places)", red},
	{install.LevelReview, "Capabilities, to review", "(not known to be harmless)", yellow},
	{install.LevelNarrows, "Narrows", "(these only take away)", green},
}

var capabilityNouns = map[string]string{
	install.CapabilityMCPServer:  "MCP server",
	install.CapabilityCronJob:    "cron job",
	install.CapabilityConfig:     "setting",
	install.CapabilityVariable:   "required variable",
	install.CapabilityPlugin:     "plugin file",
	install.CapabilityHook:       "hook file",
	install.CapabilityHiddenText: "hidden text in",
}

// folderNouns are for the folder that stands for its code files.
var folderNouns = map[string]string{install.CapabilityPlugin: "plugin", install.CapabilityHook: "hook", install.CapabilityScript: "code in"}

// entry is a line of a plan: one capability, or the code files of one folder.
type entry struct {
	install.Capability
	files int
}

// printCapabilities lists them by level, and names every one. A first install lists
// the variables apart, and is brief about what is not high.
func (a *app) printCapabilities(p *printer, capabilities []install.Capability, first bool) {
	for _, h := range levelHeadings {
		entries := a.entriesOf(slices.DeleteFunc(slices.Clone(capabilities), func(c install.Capability) bool {
			return c.Level != h.level || first && c.Kind == install.CapabilityVariable
		}))
		if len(entries) > 0 {
			p.line("\n%s %s", bold(h.title), dim(h.meaning))
		}
		if first && h.level != install.LevelHigh && len(entries) > 3 && !a.verbose {
			a.printBriefly(p, entries, h.style)
			continue
		}
		alike := map[string]int{}
		for _, e := range entries {
			if len(e.Details) == 0 && !a.verbose {
				alike[e.label()]++
			}
		}
		var headings []string
		names := map[string][]string{}
		for _, e := range entries {
			if alike[e.label()] <= briefly || len(e.Details) > 0 {
				a.printEntry(p, e, h.style)
				continue
			}
			heading := plural(e.label()) + e.effect() + ":"
			if names[heading] == nil {
				headings = append(headings, heading)
			}
			names[heading] = append(names[heading], e.name())
		}
		for _, heading := range headings {
			p.list(h.style(heading), names[heading])
		}
	}
}

// printBriefly gives each job with its schedule, and of the rest the first names.
func (a *app) printBriefly(p *printer, entries []entry, style func(string) styled) {
	var labels []string
	names := map[string][]string{}
	for _, e := range entries {
		if e.Kind == install.CapabilityCronJob {
			e.Effect, e.Details = "", e.Details[:min(1, len(e.Details))]
			a.printEntry(p, e, style)
			continue
		}
		if names[e.label()] == nil {
			labels = append(labels, e.label())
		}
		names[e.label()] = append(names[e.label()], e.name())
	}
	for _, label := range labels {
		all := names[label]
		if len(all) > 1 {
			label = plural(label)
		}
		p.list(style(label), abridge(all))
	}
}

// abridge cuts a list that is much longer than ten names.
func abridge(names []string) []string {
	if more := len(names) - 2*briefly; more > briefly {
		return append(names[:2*briefly], fmt.Sprintf("and %d more (-v lists them)", more))
	}
	return names
}

// entriesOf merges the code files of each plugin, hook or skill, unless -v was given.
func (a *app) entriesOf(capabilities []install.Capability) (entries []entry) {
	folders := map[string]int{}
	for _, c := range capabilities {
		merges := c.Within != "" && len(c.Details) == 0 && !a.verbose
		if i, ok := folders[c.Within]; ok && merges {
			entries[i].files++
			if entries[i].Change != c.Change {
				entries[i].Change = install.CapabilityChanged
			}
			continue
		}
		if merges {
			folders[c.Within] = len(entries)
		}
		entries = append(entries, entry{c, 1})
	}
	return entries
}

func (e entry) label() string {
	if e.files > 1 {
		return e.Change + " " + cmp.Or(folderNouns[e.Kind], "files in")
	}
	return e.Change + " " + cmp.Or(capabilityNouns[e.Kind], e.Kind)
}

func plural(label string) string {
	if strings.HasSuffix(label, " in") {
		return label + " folders"
	}
	return label + "s"
}

// effect is "" where the heading or the details say it already.
func (e entry) effect() string {
	if e.Effect == "" || e.Level == install.LevelNarrows || slices.Contains(e.Details, e.Effect) {
		return ""
	}
	return " [" + e.Effect + "]"
}

func (e entry) name() string {
	switch {
	case e.files > 1:
		return fmt.Sprintf("%s (%d files)", e.Within, e.files)
	case e.Title != "" && e.Title != e.Name:
		return fmt.Sprintf("%s (%s)", clip(e.Title, 50), e.Name)
	}
	return e.Name
}

// printEntry puts as many details on each line as fit there.
func (a *app) printEntry(p *printer, e entry, style func(string) styled) {
	line, separator := "  "+p.text(style(e.label()))+" "+escape(e.name()+e.effect()), ": "
	for _, detail := range e.Details {
		if e.Kind == install.CapabilityCronJob && !a.verbose {
			detail = clip(detail, 3*lineWidth)
		}
		detail = escape(strings.TrimSpace(detail))
		if a.verbose || lipgloss.Width(line+separator+detail) > p.width() {
			p.write(line + "\n")
			line, separator = "      ", ""
		}
		line, separator = line+separator+detail, "; "
	}
	p.write(line + "\n")
}

// printInstructions names each one, and many of a kind on shared lines. Only a first
// install, where all are new, may leave some to -v.
func (a *app) printInstructions(p *printer, title string, instructions []install.Instruction, first bool) {
	if len(instructions) == 0 {
		return
	}
	p.line("\n%s %s", bold(title), dim("(what the agent is told; lines added and removed)"))
	var labels []string
	names := map[string][]string{}
	for _, i := range instructions {
		label, name, lines := i.Change, i.Path, fmt.Sprintf("+%d -%d", i.Added, i.Removed)
		if i.Change == install.CapabilityNew && i.Removed == 0 {
			lines = fmt.Sprintf("+%d", i.Added)
		}
		if i.Skill {
			label, name = label+" skill", strings.TrimPrefix(name, "skills/")
		}
		if names[label] == nil {
			labels = append(labels, label)
		}
		names[label] = append(names[label], name+" ("+lines+")")
	}
	for _, label := range labels {
		all := names[label]
		if first && !a.verbose {
			all = abridge(all)
		}
		if len(all) > 2 && !a.verbose {
			p.list(cyan(strings.Replace(label, "skill", "skills", 1)), all)
			continue
		}
		for _, name := range all {
			p.line("  %s %s", cyan(label), name)
		}
	}
}

// printNeeds lists the variables; of many optional ones, only the names.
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
		p.list(dim("optional:"), optional)
	}
}
