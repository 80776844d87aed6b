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
// the variables apart, and without -v is brief.
func (a *app) printCapabilities(p *printer, capabilities []install.Capability, first bool) {
	brief := first && !a.verbose
	for _, h := range levelHeadings {
		entries := a.entriesOf(slices.DeleteFunc(slices.Clone(capabilities), func(c install.Capability) bool {
			return c.Level != h.level || first && c.Kind == install.CapabilityVariable
		}), first)
		if len(entries) == 0 {
			continue
		}
		if brief && h.level == install.LevelNarrows {
			p.line("\n%s %s", bold(h.title+":"), count(len(entries), "restriction")+" (-v lists them)")
			continue
		}
		p.line("\n%s %s", bold(h.title), dim(h.meaning))
		switch {
		case !brief:
			a.printEntries(p, entries, h.style, briefly)
		case h.level == install.LevelHigh:
			a.printEntries(p, clipJobs(joinSettings(entries)), h.style, 1)
		case len(entries) > 3:
			a.printBriefly(p, entries, h.style)
		default:
			a.printEntries(p, clipJobs(entries), h.style, briefly)
		}
	}
}

// printEntries gives each entry a line. Where more than most have the same words
// and no details, they share a list.
func (a *app) printEntries(p *printer, entries []entry, style func(string) styled, most int) {
	alike := map[string]int{}
	for _, e := range entries {
		if len(e.Details) == 0 && !a.verbose {
			alike[e.heading()]++
		}
	}
	var headings []string
	names := map[string][]string{}
	for _, e := range entries {
		heading := e.heading()
		if alike[heading] <= most || len(e.Details) > 0 {
			a.printEntry(p, e, style)
			continue
		}
		if names[heading] == nil {
			headings = append(headings, heading)
		}
		names[heading] = append(names[heading], e.name())
	}
	for _, heading := range headings {
		p.list(style(heading), names[heading])
	}
}

// joinSettings makes one entry of the new keys of a section that have the same
// effect. It names each key, and gives a value that several share once.
func joinSettings(entries []entry) (joined []entry) {
	sectionOf := func(e entry) string {
		if e.Kind != install.CapabilityConfig || e.Change != install.CapabilityNew || len(e.Details) != 1 {
			return ""
		}
		return e.Name[:strings.Index(e.Name, ".")+1]
	}
	groups := map[[2]string][]entry{}
	for _, e := range entries {
		key := [2]string{sectionOf(e), e.Effect}
		groups[key] = append(groups[key], e)
	}
	for _, e := range entries {
		section := sectionOf(e)
		group := groups[[2]string{section, e.Effect}]
		if section == "" || len(group) == 1 {
			joined = append(joined, e)
			continue
		}
		if e.Name != group[0].Name {
			continue
		}
		var values []string
		keys := map[string][]string{}
		for _, member := range group {
			value := member.Details[0]
			if keys[value] == nil {
				values = append(values, value)
			}
			keys[value] = append(keys[value], strings.TrimPrefix(member.Name, section))
		}
		e.Name, e.Details = section+"*", nil
		for _, value := range values {
			e.Details = append(e.Details, strings.Join(keys[value], ", ")+": "+value)
		}
		joined = append(joined, e)
	}
	return joined
}

// clipJobs shortens each field of a job, such as its prompt, to fit a line.
func clipJobs(entries []entry) []entry {
	for i, e := range entries {
		if e.Kind != install.CapabilityCronJob {
			continue
		}
		entries[i].Details = nil
		for _, detail := range e.Details {
			entries[i].Details = append(entries[i].Details, clip(detail, lineWidth-10))
		}
	}
	return entries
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

// abridge cuts a list that is much longer than five names.
func abridge(names []string) []string {
	if more := len(names) - briefly; more > 2 {
		return append(names[:briefly:briefly], fmt.Sprintf("and %d more (-v lists them)", more))
	}
	return names
}

// entriesOf merges the code files of each plugin, hook or skill, unless -v was given.
// Other code goes by its top folder, though an update names a few such files singly.
func (a *app) entriesOf(capabilities []install.Capability, first bool) (entries []entry) {
	inTop := map[string]int{}
	for _, c := range capabilities {
		inTop[topFolder(c)]++
	}
	folders := map[[2]string]int{}
	for _, c := range capabilities {
		if top := topFolder(c); top != "" && (first || inTop[top] > briefly) {
			c.Within = top
		}
		merges := c.Within != "" && len(c.Details) == 0 && !a.verbose
		key := [2]string{c.Within, c.Effect}
		if i, ok := folders[key]; ok && merges {
			entries[i].files++
			if entries[i].Change != c.Change {
				entries[i].Change = install.CapabilityChanged
			}
			continue
		}
		if merges {
			folders[key] = len(entries)
		}
		entries = append(entries, entry{c, 1})
	}
	return entries
}

// topFolder returns the first folder of a file that is in no plugin, hook or skill, or "".
func topFolder(c install.Capability) string {
	top, _, nested := strings.Cut(c.Name, "/")
	if !nested || c.Within != "" || c.Kind != install.CapabilityScript && c.Kind != install.CapabilityFile {
		return ""
	}
	return top + "/"
}

// heading introduces a list of entries like e.
func (e entry) heading() string {
	if e.Kind == install.CapabilityScript {
		return e.Change + " code" + e.effect() + ":"
	}
	return plural(e.label()) + e.effect() + ":"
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
