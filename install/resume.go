package install

import (
	"maps"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// allJobs stands for every job among the names of those to resume.
const allJobs = "all"

// findJob returns the id of the job that has a given id or name.
func findJob(jobs []cron.Job, name string) (string, error) {
	byID := cron.ByID(jobs)
	if _, isID := byID[name]; isID {
		return name, nil
	}
	var ids []string
	for _, job := range jobs {
		if strings.EqualFold(job.Name(), name) {
			ids = append(ids, job.ID())
		}
	}
	switch len(ids) {
	case 0:
		return "", problem.Usage("there is no job %q%s", name, problem.DidYouMean(name, slices.Sorted(maps.Keys(byID))))
	case 1:
		return ids[0], nil
	}
	return "", problem.Usage("several jobs are named %q", name).Hint("give an id: %s", strings.Join(ids, ", "))
}

// resumeOnce enters in the new receipt the release's jobs that the team resumes, and has the
// plan enable those that the last receipt lacks. It returns the names that fit no job.
func (p *Plan) resumeOnce(jobs []cron.Job) (faults []error) {
	var ids []string
	for _, name := range p.after.Overrides.Resume {
		if strings.EqualFold(name, allJobs) {
			ids = slices.AppendSeq(ids, maps.Keys(cron.ByID(jobs)))
			continue
		}
		id, err := findJob(jobs, name)
		if err != nil {
			faults = append(faults, problem.New("the team's resume: %s", err.Error()).Inherit(err))
			continue
		}
		ids = append(ids, id)
	}
	slices.Sort(ids)
	p.after.Resumed = slices.Compact(ids)
	p.compare.Resume = slices.DeleteFunc(slices.Clone(p.after.Resumed), func(id string) bool {
		return slices.Contains(p.profile.stored.resumed(), id)
	})
	p.Resumes = slices.Clone(p.compare.Resume)
	return faults
}
