// Package cron reads and writes Hermes's scheduled jobs, and works out when they run.
package cron

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Job is one record of cron/jobs.json. It keeps every field that it was read
// with, known or not.
type Job struct{ *keyed.Map }

// ID returns the id, by which jobs are matched across versions.
func (j Job) ID() string { return j.Text("id") }

// Prompt returns what the agent is asked to do.
func (j Job) Prompt() string { return j.Text("prompt") }

// Script returns the file under scripts/ that the job runs, or "".
func (j Job) Script() string { return j.Text("script") }

// ScriptFields returns the fields of a job that name a file under hermes.ScriptsDir.
func ScriptFields() []string { return []string{"script", "monitor_script"} }

// TextFields returns the fields of a job that hold free text.
func TextFields() []string { return []string{"name", "prompt"} }

// Name returns the name, or the one that Hermes makes up for a job without.
func (j Job) Name() string {
	label := cmp.Or(j.Prompt(), keyed.Text(j.firstSkill()), j.Script(), j.ID())
	return cmp.Or(strings.TrimSpace(j.Text("name")), strings.TrimSpace(text.Head(label, 50)))
}

// ScheduleText describes when the job runs. It is made from the schedule itself
// and not from the stored display text, which could say anything.
func (j Job) ScheduleText() string {
	schedule, err := readSchedule(j.At("schedule"))
	if err != nil {
		return j.Text("schedule")
	}
	return scheduleText(schedule)
}

// Enabled reports whether the job can fire. Older Hermes goes by this one field,
// whatever the job's state says, and takes any text in it for true.
func (j Job) Enabled() bool {
	v, ok := j.Get("enabled")
	return !ok || !keyed.IsBlank(v) && v != false && !keyed.Equal(v, int64(0))
}

// HasNoTools reports whether the job lists no toolset. Newer Hermes then gives
// it no tools, and up to 0.20 the same as to a job without the list.
func (j Job) HasNoTools() bool { return keyed.Equal(j.field("enabled_toolsets"), []any{}) }

// Same reports whether two records agree in all that an author writes.
func (j Job) Same(other Job) bool { return keyed.Equal(j.Authored(), other.Authored()) }

// ByID indexes jobs.
func ByID(jobs []Job) map[string]Job {
	byID := map[string]Job{}
	for _, job := range jobs {
		byID[job.ID()] = job
	}
	return byID
}

// New makes a paused job from the result of Job.Authored.
func New(authored *keyed.Map, now time.Time) Job {
	j := Job{&keyed.Map{}}
	j.SetAuthored(authored)
	j.Pause(now, "installed from a distribution; review it, then resume it")
	j.Set("created_at", hermes.StampTime(now))
	return j
}

// Disable stops the job in a way that every Hermes honours and can resume. It
// adds no run state, and so suits a job that is to be shipped.
func (j Job) Disable() {
	j.Set("enabled", false)
	j.Set("state", "paused")
}

// Pause is Disable for a job in a profile, which also records when and why.
func (j Job) Pause(now time.Time, reason string) {
	j.Disable()
	j.Set("paused_at", hermes.StampTime(now))
	j.Set("paused_reason", reason)
	j.reschedule()
}

// CopyPause makes the job paused or running, exactly as from is.
func (j Job) CopyPause(from Job) {
	if j.Enabled() != from.Enabled() {
		j.reschedule()
	}
	for _, key := range []string{"enabled", "state", "paused_at", "paused_reason"} {
		if v, ok := from.Get(key); ok {
			j.Set(key, keyed.Clone(v))
		} else {
			j.Delete(key)
		}
	}
}

// reschedule has Hermes work out the next run afresh. A time that was left in
// the past would fire at once.
func (j Job) reschedule() {
	j.Set("next_run_at", nil)
	j.Delete("pending_slot")
}

// Parse reads a profile's jobs.json in any shape that a Hermes accepts.
// Errors name the file.
func Parse(data []byte) ([]Job, error) {
	root, err := hermes.ParseJSON(hermes.JobsFile, data)
	if err != nil {
		return nil, err
	}
	records, err := jobRecords(root)
	if err != nil {
		return nil, hermes.InFile(hermes.JobsFile, err)
	}
	var jobs []Job
	for i, record := range records {
		fields, ok := record.(*keyed.Map)
		if !ok {
			return nil, problem.At(hermes.JobsFile, 0, "job %d is not an object", i+1)
		}
		jobs = append(jobs, Job{fields})
	}
	return jobs, nil
}

// jobRecords unwraps a list, bare or under "jobs", or a mapping by id there.
func jobRecords(root any) ([]any, error) {
	if top, ok := root.(*keyed.Map); ok {
		root = top.At("jobs")
	}
	switch root := root.(type) {
	case nil:
		return nil, nil
	case []any:
		return root, nil
	case *keyed.Map:
		var records []any
		for id, record := range root.All() {
			if fields, ok := record.(*keyed.Map); ok && fields.Text("id") == "" {
				fields.Set("id", id)
			}
			records = append(records, record)
		}
		return records, nil
	}
	return nil, errors.New("the jobs are neither a list nor an object")
}

// Encode returns a jobs.json. A zero time leaves updated_at out.
func Encode(jobs []Job, updated time.Time) []byte {
	records := make([]any, len(jobs))
	for i, job := range jobs {
		records[i] = job.Map
	}
	file := keyed.Of("jobs", records)
	if !updated.IsZero() {
		file.Set("updated_at", hermes.StampTime(updated))
	}
	return keyed.JSON(file)
}
