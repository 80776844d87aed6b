package reconcile

import (
	"fmt"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
)

// mergeJobs merges cron/jobs.json by job id and authored field. Unlike other
// files it is never simply the author's: it holds the user's jobs and the
// scheduler's state too.
func (c *comparison) mergeJobs(s *Step, f sides) {
	if f.base.ID == f.theirs.ID && !c.Replace[s.Path] {
		return
	}
	if c.Undo && f.mine.ID == f.base.ID {
		s.take(f.theirs)
		return
	}
	baseText, mineText, theirsText, ok := c.contents(s, f, keyed.MaxSize)
	if !ok {
		return
	}
	mine, err := cron.Parse(mineText)
	if err != nil && !c.Replace[s.Path] {
		s.unparsed(err)
		return
	}
	if s.Discards = err != nil; s.Discards {
		s.Notes = append(s.Notes, savedInHistory)
	}
	theirs, err := cron.Parse(theirsText)
	c.fail(err)
	base, _ := cron.Parse(baseText) // one that does not parse gave Hermes no jobs

	m := jobMerge{comparison: c, step: s, base: JobsByID(base), theirs: JobsByID(theirs)}
	switch jobs := m.run(mine, theirs); {
	case !m.changed && len(s.Notes) > 0:
		s.Kind = Kept
	case !m.changed:
	case len(jobs) == 0 && !f.theirs.Exists():
		s.take(blob.File{})
	default:
		if s.take(c.made.Add(cron.Encode(jobs, c.Now))); m.edited {
			s.Kind = Merged
		}
	}
}

// JobsByID indexes jobs.
func JobsByID(jobs []cron.Job) map[string]cron.Job {
	byID := map[string]cron.Job{}
	for _, job := range jobs {
		byID[job.ID()] = job
	}
	return byID
}

// SameJob reports whether two records agree in all that an author writes.
func SameJob(a, b cron.Job) bool { return keyed.Equal(a.Authored(), b.Authored()) }

type jobMerge struct {
	*comparison
	step         *Step
	base, theirs map[string]cron.Job
	changed      bool // the list differs from the user's
	edited       bool // and holds something of the user's
}

func (m *jobMerge) run(mine, theirs []cron.Job) []cron.Job {
	var jobs []cron.Job
	for _, job := range mine {
		if m.revise(job) {
			jobs = append(jobs, job)
		}
	}
	present := JobsByID(mine)
	for _, job := range theirs {
		_, here := present[job.ID()]
		_, shipped := m.base[job.ID()]
		_, hasState := job.Get("enabled")
		switch {
		case here:
		case shipped && !m.Replace[m.step.Path]:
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
	edited := !shipped || !SameJob(job, base)
	m.edited = m.edited || edited

	switch {
	case !shipped:
		if incoming && !SameJob(job, theirs) {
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
	case m.Replace[m.step.Path]:
		m.step.Discards = m.step.Discards || edited
		m.author(job, theirs.Authored())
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
		m.author(job, fields)
		if m.Undo && base.Enabled() != theirs.Enabled() && job.Enabled() == base.Enabled() {
			job.CopyPause(theirs)
			m.changed = true
		}
	}
	return true
}

func (m *jobMerge) author(job cron.Job, fields *keyed.Map) {
	if !keyed.Equal(job.Authored(), fields) {
		job.SetAuthored(fields)
		m.changed = true
	}
}

func (m *jobMerge) note(job cron.Job, text string) {
	m.step.Notes = append(m.step.Notes, fmt.Sprintf("job %s: %s", job.ID(), text))
}
