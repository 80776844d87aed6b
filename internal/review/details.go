package review

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Details words the capability as lines for the user. They leave out the Effect.
func (c Capability) Details() (lines []string) {
	switch {
	case c.Kind == Config:
		for _, f := range c.Fields {
			switch f.Change {
			case New:
				lines = append(lines, Inline(f.New))
			case Removed:
				lines = append(lines, "was: "+Inline(f.Old))
			default:
				lines = append(lines, "was: "+Inline(f.Old), "now: "+Inline(f.New))
			}
		}
	case c.Kind == Skill:
		for _, item := range keyed.List(c.New) {
			lines = append(lines, Inline(item))
		}
	case c.Change == Removed:
	case c.Kind == MCPServer:
		return c.fieldLines()
	case c.Kind == CronJob:
		state := "paused"
		if c.Enabled {
			state = "enabled"
		}
		return append([]string{state + ", " + c.Schedule}, c.fieldLines("id", "name", "schedule")...)
	}
	return lines
}

// fieldLines gives a line for each field that differs, except those of omit.
func (c Capability) fieldLines(omit ...string) (lines []string) {
	for _, f := range c.Fields {
		switch {
		case slices.Contains(omit, f.Name):
		case f.Change == Removed:
			lines = append(lines, f.Name+" is removed")
		case f.Change == Changed && f.Name != "prompt":
			lines = append(lines, f.Name+": "+Inline(f.New), "  was: "+Inline(f.Old))
		default:
			lines = append(lines, f.Name+": "+Inline(f.New))
		}
	}
	return lines
}

// Inline writes a value on one line.
func Inline(v any) string {
	if s, ok := v.(string); ok && s != "" {
		return text.OneLine(s)
	}
	var line bytes.Buffer
	_ = json.Compact(&line, keyed.JSON(v)) // keyed.JSON is valid JSON
	return line.String()
}
