package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/update/team"
)

func lockChange(name, text string, servers int) team.LockChange {
	c := team.LockChange{Name: name, Comparison: install.Comparison{To: &distro.Origin{Version: text}, Notes: text, Warnings: []string{clip(text, 200)}}}
	for i := range servers {
		c.Capabilities = append(c.Capabilities, install.Capability{
			Kind: install.CapabilityMCPServer, Name: fmt.Sprint(name, i), Level: install.LevelHigh, Details: []string{"command: run"},
		})
	}
	return c
}

func TestMarkdownKeepsAuthorsTextInCode(t *testing.T) {
	const text = "` @them\n```\n# them\r````\n![them](https://example.com) <b>them</b>"
	c := lockChange("a", text, 1)
	c.Capabilities[0].Details = []string{text}
	got := (&app{}).lockMarkdown(&team.LockPlan{Entries: []team.LockChange{c}, Warnings: []string{"````", text}})
	fence := ""
	for line := range strings.Lines(got) {
		trimmed := strings.TrimSpace(line)
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = strings.TrimSuffix(trimmed, "text")
		case fence != "" && strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, "`") == "":
			fence = ""
		case fence == "":
			for i, piece := range strings.Split(line, "`") {
				if i%2 == 0 && strings.Contains(piece, "them") {
					t.Errorf("an author's text is outside code: %q", line)
				}
			}
		}
	}
	if fence != "" || strings.Contains(got, "\r") || !strings.Contains(got, "<b>them</b>") {
		t.Errorf("got:\n%s", got)
	}
}

func TestMarkdownFitsAPullRequest(t *testing.T) {
	var many []team.LockChange
	for i := range 2000 {
		many = append(many, lockChange(fmt.Sprint("p", i), "1.0.0", 1))
	}
	long := lockChange("a", "1.0.0", 0)
	long.Notes = strings.Repeat("a line of notes\n", 5000)
	for want, entries := range map[string][]team.LockChange{
		"Every high capability is shown":                {long, lockChange("b", "1.0.0", 20)},
		"MCP server b19":                                {long, lockChange("b", "1.0.0", 20)},
		"left out**, in 1 section, starting with `big`": {lockChange("big", "1.0.0", 3000), lockChange("b", "1.0.0", 2)},
		"High capabilities are left out":                many,
	} {
		got := (&app{}).lockMarkdown(&team.LockPlan{Entries: entries})
		if len(got) > 65536 || !strings.Contains(got, want) {
			t.Errorf("want %q in at most 65,536 bytes; got %d:\n%.500s", want, len(got), got)
		}
	}
}
