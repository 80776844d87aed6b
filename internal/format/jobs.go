package format

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
)

// parseJobs returns the authored fields of each job, by id.
func parseJobs(data []byte) (*keyed.Map, error) {
	jobs, err := cron.Parse(data)
	byID := &keyed.Map{}
	for _, job := range jobs {
		byID.Set(job.ID(), job.Authored())
	}
	return byID, err
}

// compareJobs passes over the user's own jobs.
func compareJobs(base, mine *keyed.Map) (changed []string) {
	for id, shipped := range base.All() {
		if local, ok := mine.Get(id); !ok {
			changed = append(changed, "job "+id+" deleted")
		} else if !keyed.Equal(shipped, local) {
			changed = append(changed, "job "+id+" edited")
		}
	}
	return changed
}

func exportJobs(data []byte, from Machine) (clean []byte, changes []string, err error) {
	jobs, dropped, err := cron.Exported(data)
	if err != nil && !errors.Is(err, cron.ErrNoJob) {
		return nil, nil, err
	}
	for _, f := range dropped {
		changes = append(changes, cron.Describe(f))
	}
	for _, job := range jobs {
		before := job.Clone()
		from.PortableJob(job)
		if !keyed.Equal(before, job.Map) {
			changes = append(changes, "job "+job.ID()+": "+shortened)
		}
		job.Disable() // Hermes's own installer and importer run whatever is not paused
	}
	return cron.Encode(jobs, time.Time{}), changes, nil
}

// PortableJob takes the user's home out of a job's text.
func (m Machine) PortableJob(job cron.Job) {
	for _, key := range slices.Concat(cron.TextFields(), cron.ScriptFields()) {
		old := keyed.As[string](job.Map, key)
		short := m.shorten(old, "$HERMES_HOME", "~")
		rel, err := filepath.Rel(filepath.Join(m.ProfileDir, hermes.ScriptsDir), old)
		if err == nil && filepath.IsLocal(rel) && slices.Contains(cron.ScriptFields(), key) {
			short = filepath.ToSlash(rel)
		}
		if short != old {
			job.Set(key, short)
		}
	}
}

func importJobs(data []byte, _ string) ([]byte, []string, error) {
	jobs, err := cron.Parse(data)
	if err != nil {
		return nil, nil, err
	}
	now := time.Now()
	for _, job := range jobs {
		if job.Enabled() {
			job.Pause(now, "imported from an archive; review it, then resume it")
		}
	}
	return cron.Encode(jobs, now), nil, nil
}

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
	for _, job := range jobs {
		_, wasShipped := m.base[job.ID()]
		_, here := present[job.ID()]
		if slices.Contains(m.Resume, job.ID()) && !job.Enabled() && (wasShipped || !here) { // never one of the user's own
			job.Resume()
			m.changed = true
			m.note(job, "resumed, as the team file asks")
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
