package main

import (
	"fmt"
	"strings"

	"github.com/hermesdistro/hermes-distro/install"
)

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
		if (len(all) > 2 || first && len(all) > 1) && !a.verbose {
			p.list(cyan(strings.Replace(label, "skill", "skills", 1)), all)
			continue
		}
		for _, name := range all {
			p.line("  %s %s", cyan(label), name)
		}
	}
}
