package format

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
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
	jobs, dropped, err := cron.Shipped(hermes.JobsFile, data)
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
