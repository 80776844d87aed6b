package cron

import (
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// Settable reports whether a field is one that a recipient may be asked for.
func Settable(field string) bool {
	return slices.Contains(authoredFields, field) &&
		!slices.Contains(ScriptFields(), field) && !slices.Contains([]string{"id", "origin", "repeat", "output_schema"}, field)
}

// With returns a copy of a shipped job with one field set. It fails if Hermes
// could not run that job.
func (j Job) With(field string, value any) (Job, error) {
	job := Job{j.Clone()}
	job.Set(field, value)
	if err := job.runnable(); err != nil {
		return j, err
	}
	if field == "schedule" {
		job.setSchedule(job.field(field))
		switch wasOnce, isOnce := j.Text(field, "kind") == "once", job.Text(field, "kind") == "once"; {
		case isOnce:
			job.Set("repeat", repeatLimit("once"))
		case wasOnce:
			job.Delete("repeat")
		}
	}
	return job, nil
}

// Resume lets a paused job run. Hermes works out when.
func (j Job) Resume() { j.CopyPause(Job{keyed.Of("enabled", true, "state", "scheduled")}) }
