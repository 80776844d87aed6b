package review

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// effects word the rules of kind Config.
var effects = map[string]string{
	runsCommands:     "runs commands",
	controlsApproval: "controls approval",
	controlsGuard:    "controls a guard",
	changesSandbox:   "changes the sandbox",
	sendsElsewhere:   "sends keys or prompts elsewhere",
	addsPrompt:       "adds prompt text",
	controlsHermes:   "sets a variable that controls Hermes",
	unparsed:         "contents not reviewed: it does not parse",
}

// Details words the capability as lines for the user.
func (c Capability) Details() (lines []string) {
	switch c.Kind {
	case MCPServer:
		return c.fieldLines()
	case CronJob:
		state := "paused"
		if c.Enabled {
			state = "enabled"
		}
		return append([]string{state + ", " + c.Schedule}, c.fieldLines("id", "name", "schedule")...)
	case Config:
		lines = []string{effects[c.Rule]}
		if c.Old != nil {
			lines = append(lines, "was: "+inline(c.Old))
		}
		if c.Change != Removed && c.Rule != unparsed {
			lines = append(lines, "now: "+inline(c.New))
		}
	}
	return lines
}

// fieldLines gives a line for each field that differs, except the new values of omit.
func (c Capability) fieldLines(omit ...string) (lines []string) {
	now, _ := c.New.(*keyed.Map)
	for _, key := range c.Fields {
		if value, ok := now.Get(key); !ok {
			lines = append(lines, key+" is removed")
		} else if !slices.Contains(omit, key) {
			lines = append(lines, key+": "+inline(value))
		}
	}
	return lines
}

// inline writes a value on one line.
func inline(v any) string {
	if text, ok := v.(string); ok {
		return strings.Join(strings.Fields(text), " ")
	}
	var line bytes.Buffer
	_ = json.Compact(&line, keyed.JSON(v)) // keyed.JSON is valid JSON
	return line.String()
}
