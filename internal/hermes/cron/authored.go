package cron

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// authoredFields say what a job does, as opposed to how its runs have gone. They
// are listed, and the scheduler's are not, because each Hermes adds to those.
var authoredFields = strings.Fields(`id name prompt skills model provider base_url reasoning_effort
	script no_agent monitor_script monitor_url context_from schedule timezone grace_minutes catch_up
	repeat deliver failure_deliver origin enabled_toolsets workdir attach_to_session
	wrap_response output_schema`)

// inference is the key under which Authored gathers inferenceFields, so that
// they merge as one value and one side's provider key never follows the other
// side's base_url.
const inference = "inference"

var inferenceFields = []string{"model", "provider", "base_url"}

// Rules says how the results of Job.Authored merge.
type Rules struct{}

// Whole is true of every mapping inside a job: half a schedule means nothing.
func (Rules) Whole(path keyed.Path, _, _, _ *keyed.Map) bool { return len(path) > 0 }

// Set reports whether the list at path is a set of names.
func (Rules) Set(path keyed.Path) bool { return hermes.ConfigRules{}.Set(path) }

// Local is never true: what is local to a job is not among its authored fields.
func (Rules) Local(keyed.Path) bool { return false }

// Authored returns a copy of what the job does, its id included, in a form for
// comparing and merging. It is the same before and after Hermes runs, pauses or
// rewrites the job: defaults, display text and run state are left out. The
// fields model, provider and base_url are gathered under "inference".
func (j Job) Authored() *keyed.Map {
	authored := &keyed.Map{}
	for _, key := range authoredFields {
		path := keyed.Path{key}
		if slices.Contains(inferenceFields, key) {
			path = keyed.Path{inference, key}
		}
		if v := j.field(key); v != nil {
			authored.Apply(keyed.Edit{Path: path, Value: v})
		}
	}
	return authored
}

// field returns an authored field in normal form, or nil if it has its default.
func (j Job) field(key string) any {
	v := keyed.Clone(j.At(key))
	switch key {
	case "id":
		v = j.ID()
	case "name":
		v = j.Name()
	case "skills":
		v = j.skills()
	case "enabled_toolsets":
		// An empty list is no default: newer Hermes gives such a job no tools.
		if _, isList := v.([]any); isList {
			return append([]any{}, keyed.Names(v)...)
		}
		v = keyed.Names(v)
	case "context_from":
		v = keyed.Names(v)
	case "model", "provider", "script", "workdir":
		v = strings.TrimSpace(keyed.Text(v))
	case "base_url":
		v = strings.TrimRight(strings.TrimSpace(keyed.Text(v)), "/")
	case "no_agent":
		v = nil
		if j.Switch(key, false) {
			v = true
		}
	case "deliver", "failure_deliver":
		v = strings.Join(deliveryTargets(v), ",")
		if key == "deliver" && v == "local" {
			v = nil
		}
	case "schedule":
		if schedule, err := readSchedule(v); err == nil {
			v = schedule
		}
	case "repeat":
		v = repeatLimit(v)
	}
	if keyed.IsBlank(v) {
		return nil
	}
	return v
}

// skills falls back on "skill", which otherwise only mirrors the first of them.
func (j Job) skills() []any {
	if v := j.At("skills"); v != nil {
		return keyed.Names(v)
	}
	return keyed.Names(j.At("skill"))
}

func (j Job) firstSkill() any {
	if skills := j.skills(); len(skills) > 0 {
		return skills[0]
	}
	return nil
}

func deliveryTargets(v any) (targets []string) {
	for _, item := range keyed.List(v) {
		for target := range strings.SplitSeq(keyed.Text(item), ",") {
			target = strings.TrimSpace(target)
			if target != "" {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// repeatLimit reads a number or a repeat object. Nil is no limit.
func repeatLimit(v any) any {
	if object, ok := v.(*keyed.Map); ok {
		v = object.At("times")
	}
	if v == "once" {
		v = int64(1)
	}
	if times, err := strconv.ParseInt(keyed.Text(v), 10, 64); err == nil && times > 0 {
		return keyed.Of("times", times)
	}
	return nil
}

// SetAuthored makes the job's authored fields those of a, which is in the form
// that Authored returns. Run state stays, and so does the spelling of fields
// that do not change; a changed schedule has its next run worked out again.
func (j Job) SetAuthored(a *keyed.Map) {
	want := Job{keyed.Overlay(a, keyed.As[*keyed.Map](a, inference))}
	for _, key := range authoredFields {
		v := want.field(key)
		if keyed.Equal(v, j.field(key)) && !j.needsWriting(key) {
			continue
		}
		switch {
		case key == "schedule":
			j.setSchedule(v)
			j.reschedule()
		case key == "repeat":
			j.setRepeat(v)
		case key == "skills":
			j.Set(key, want.skills())
			j.Set("skill", want.firstSkill())
		case v == nil:
			j.Delete(key)
		default:
			j.Set(key, v)
		}
	}
}

// needsWriting reports whether a field must be written even though its meaning
// stays: older Hermes crashes on a schedule or repeat that is not an object,
// and finds a job by name only if the name is stored.
func (j Job) needsWriting(key string) bool {
	switch key {
	case "schedule", "repeat":
		return keyed.As[*keyed.Map](j.Map, key) == nil
	case "name":
		return j.Text(key) == ""
	}
	return false
}

func (j Job) setSchedule(v any) {
	j.Set("schedule", v)
	j.Delete("schedule_display")
	if schedule, ok := v.(*keyed.Map); ok {
		schedule.Set("display", scheduleText(schedule))
		j.Set("schedule_display", scheduleText(schedule))
	}
}

func (j Job) setRepeat(v any) {
	limit, _ := v.(*keyed.Map)
	repeat := keyed.As[*keyed.Map](j.Map, "repeat")
	if repeat == nil {
		repeat = keyed.Of("times", nil, "completed", int64(0))
	}
	repeat.Set("times", limit.At("times"))
	j.Set("repeat", repeat)
}
