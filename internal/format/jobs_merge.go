package format

import (
	"fmt"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
)

// mergeJobs merges cron/jobs.json by job id and authored field. Unlike other
// files it is never simply the author's: it holds the user's jobs and the
// scheduler's state too.
func mergeJobs(in Sides) (Merged, error) {
	m := jobMerge{Sides: in}
	mine, err := cron.Parse(in.Mine)
	if err != nil && !in.Replace {
		return postponeUnparsed(hermes.JobsFile, err), nil
	} else if err != nil {
		m.Discards, m.Notes = true, []string{SavedInHistory}
	}
	theirs, err := cron.Parse(in.Theirs)
	if err != nil {
		return Merged{}, err
	}
	base, _ := cron.Parse(in.Base) // one that does not parse gave Hermes no jobs
	m.base, m.theirs = cron.ByID(base), cron.ByID(theirs)

	jobs := m.run(mine, theirs)
	switch {
	case !m.changed:
	case len(jobs) == 0 && in.Retired:
		m.Outcome = Removed
	case m.edited:
		m.Outcome, m.Data = Combined, cron.Encode(jobs, in.Now)
	default:
		m.Outcome, m.Data = Updated, cron.Encode(jobs, in.Now)
	}
	return m.Merged, nil
}

type jobMerge struct {
	Sides
	Merged
	base, theirs map[string]cron.Job
	changed      bool // the list differs from the user's
	edited       bool // the list holds something of the user's
}

func (m *jobMerge) run(mine, theirs []cron.Job) []cron.Job {
	var jobs []cron.Job
	for _, job := range mine {
		if m.revise(job) {
			jobs = append(jobs, job)
		}
	}
	present := cron.ByID(mine)
	for _, job := range theirs {
		_, here := present[job.ID()]
		_, shipped := m.base[job.ID()]
		_, hasState := job.Get("enabled")
		switch {
		case here:
		case shipped && !m.Replace:
			m.note(job, "you deleted it, and it stays deleted")
		case m.Undo && hasState:
			jobs, m.changed = append(jobs, job), true
		default:
			jobs, m.changed = append(jobs, cron.New(job.Authored(), m.Now)), true
		}
	}
	return jobs
}

// revise brings one of the profile's jobs up to date, and says if it stays.
func (m *jobMerge) revise(job cron.Job) (stays bool) {
	base, shipped := m.base[job.ID()]
	theirs, incoming := m.theirs[job.ID()]
	edited := !shipped || !job.Same(base)
	m.edited = m.edited || edited

	switch {
	case !shipped:
		if incoming && !job.Same(theirs) {
			m.note(job, "the release brings a job with this id; yours stays")
		}
	case !incoming && !edited:
		m.changed = true
		return false
	case !incoming:
		m.note(job, "no longer shipped, but you edited it, so it is paused and yours now")
		if job.Enabled() {
			job.Pause(m.Now, "no longer shipped by its distribution")
			m.changed = true
		}
	case m.Replace:
		m.Discards = m.Discards || edited
		m.setFields(job, theirs.Authored())
	default:
		fields := job.Authored()
		if _, ok := fields.Get("schedule"); !ok { // older Hermes blanks one that it cannot read
			fields.Set("schedule", keyed.As[*keyed.Map](base.Authored(), "schedule"))
		}
		edits, kept := merge.Keys(base.Authored(), fields, theirs.Authored(), cron.Rules{})
		for _, field := range kept {
			m.note(job, fmt.Sprintf("both sides changed %s; your value stays", field))
		}
		fields.Apply(edits...)
		m.setFields(job, fields)
		if m.Undo && base.Enabled() != theirs.Enabled() && job.Enabled() == base.Enabled() {
			job.CopyPause(theirs)
			m.changed = true
		}
	}
	return true
}

func (m *jobMerge) setFields(job cron.Job, fields *keyed.Map) {
	if !keyed.Equal(job.Authored(), fields) {
		job.SetAuthored(fields)
		m.changed = true
	}
}

func (m *jobMerge) note(job cron.Job, text string) {
	m.Notes = append(m.Notes, fmt.Sprintf("job %s: %s", job.ID(), text))
}
