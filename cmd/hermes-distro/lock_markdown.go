package main

// Markdown has too many ways to make a link, an image or a mention for escaping to
// be safe. So all text that is not this program's own stands in code blocks and spans.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/update/team"
)

// markdownBudget is GitHub's limit of 65,536 characters for the body of a pull request,
// less room for the title and the notice of a cut. Counting bytes errs on the safe side.
const markdownBudget = 62000

// markdownSection is a heading and a code block, of which only the first lines may fit.
type markdownSection struct {
	name, heading, fence string
	lines                []string
	ends                 [partCount]int // the number of lines up to the end of each part
	high                 bool
	shown                bool
	kept                 int
}

func (a *app) lockMarkdown(plan *team.LockPlan) string {
	defer func(was bool) { a.verbose = was }(a.verbose)
	verbose := a.verbose
	var sections []*markdownSection
	for _, c := range plan.Entries {
		s := &markdownSection{name: codeSpan(c.Name)}
		s.heading = s.name + " " + codeSpan(step(c.From, c.To)) + lockMarks(c)
		s.high = slices.ContainsFunc(c.Capabilities, func(c install.Capability) bool { return c.Level == install.LevelHigh })
		for i, part := range a.lockParts(c) {
			a.verbose = verbose || i == partNotes // a reader has no -v to give
			s.add(i, part)
		}
		sections = append(sections, s)
	}
	if len(plan.Warnings) > 0 {
		s := &markdownSection{heading: "Warnings"}
		s.add(partRest, func(p *printer) {
			for _, warning := range plan.Warnings {
				p.line("%s", warning)
			}
		})
		sections = append(sections, s)
	}
	fit(sections, markdownBudget)

	var out strings.Builder
	out.WriteString("## Changes to the team's lock\n")
	if len(plan.Entries) == 0 {
		out.WriteString("\nNo entry changes.\n")
	}
	out.WriteString(cutNotice(sections))
	for _, s := range sections {
		if s.shown {
			out.WriteString(s.String())
		}
	}
	return out.String()
}

func (s *markdownSection) add(part int, print func(*printer)) {
	var text strings.Builder
	print(&printer{w: &text})
	s.lines = slices.AppendSeq(s.lines, strings.Lines(text.String()))
	for i := part; i < partCount; i++ {
		s.ends[i] = len(s.lines)
	}
	// Only a line of backticks alone can close a block, so those are all that the fence has to exceed.
	s.fence = "```"
	for _, line := range s.lines {
		if run := strings.TrimSpace(line); strings.Trim(run, "`") == "" && len(run) >= len(s.fence) {
			s.fence = run + "`"
		}
	}
}

func (s *markdownSection) String() string {
	return fmt.Sprintf("\n### %s\n\n%stext\n%s%[2]s\n", s.heading, s.fence, strings.Join(s.lines[:s.kept], ""))
}

// fit shares the budget out part by part, and within a part line by line, so that
// no entry's notes push out another's capabilities.
func fit(sections []*markdownSection, budget int) {
	for _, s := range sections {
		if size := len(s.String()); size <= budget {
			s.shown, budget = true, budget-size
		}
	}
	for part := range partCount {
		for grown := true; grown; {
			grown = false
			for _, s := range sections {
				if s.shown && s.kept < s.ends[part] && len(s.lines[s.kept]) <= budget {
					budget -= len(s.lines[s.kept])
					s.kept, grown = s.kept+1, true
				}
			}
		}
	}
}

// cutNotice says what does not fit, or is "".
func cutNotice(sections []*markdownSection) string {
	var cut int
	var high []string
	for _, s := range sections {
		if !s.shown || s.kept < len(s.lines) {
			cut++
		}
		if s.high && s.kept < s.ends[partHigh] {
			high = append(high, s.name)
		}
	}
	if cut == 0 {
		return ""
	}
	notice := "Every high capability is shown."
	if high != nil {
		names := strings.Join(high[:min(len(high), briefly)], ", ")
		notice = fmt.Sprintf("**High capabilities are left out**, in %s, starting with %s.", count(len(high), "section"), names)
	}
	return fmt.Sprintf("\n> This review is too long, so it is cut in %s. %s To read it whole, run the same `hermes-distro lock` "+
		"on the old lock, with `--dry-run` in place of `--markdown`.\n", count(cut, "section"), notice)
}

// codeSpan gives short text as code. A backtick, which would end the span, is spelt out.
func codeSpan(text string) string {
	return "`" + strings.ReplaceAll(escape(clip(text, 80)), "`", `\x60`) + "`"
}
