package doctor

import (
	"fmt"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

const (
	week = 7 * 24 * time.Hour
	// horizon is how far ahead collisions are sought; it takes in monthly jobs.
	horizon = 5 * week
)

// Week is the schedule of the seven days after From.
type Week struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	// Jobs are the enabled jobs, and Paused counts the others.
	Jobs   []Job `json:"jobs"`
	Paused int   `json:"paused"`
}

// Job is a cron job with the minutes in which it starts.
type Job struct {
	Profile  string `json:"profile"`
	ID       string `json:"id"`
	Name     string `json:"name"`
	Schedule string `json:"schedule"`
	// TimeZone is the zone of Schedule; empty for that of Week.From, which all
	// times are given in.
	TimeZone string      `json:"time_zone,omitempty"`
	Runs     []time.Time `json:"runs"`
	// Estimated says that the job has an interval, which counts from the end of a run.
	Estimated bool `json:"estimated"`
	// Collisions are the Runs that a "cron-collision" finding is about.
	Collisions []time.Time `json:"collisions"`
}

// Week returns the coming week's schedule, and those findings of [Exam.Check]
// that bear on it.
func (e *Exam) Week(now time.Time) (Week, []Finding) {
	var r report
	c := newCalendar(e.all, now, &r)
	c.checkCollisions(&r)
	w := Week{From: now, Until: now.Add(week), Jobs: []Job{}}
	for _, p := range e.chosen {
		r = append(r, p.faults...)
		w.Paused += c.paused[p]
	}
	for _, j := range c.jobs {
		if !slices.Contains(e.chosen, j.owner) {
			continue
		}
		job := Job{
			Profile: j.owner.Name, ID: j.ID(), Name: j.name(), Schedule: j.ScheduleText(),
			Runs: []time.Time{}, Estimated: j.runs.Certain < len(j.runs.Times), Collisions: []time.Time{},
		}
		if j.runs.Zone != now.Location() {
			job.TimeZone = j.runs.Zone.String()
		}
		for _, t := range j.runs.Times {
			t = t.In(now.Location())
			if t.After(w.Until) {
				break
			}
			job.Runs = append(job.Runs, t)
			if rare := rareJobs(c.starts[t.Unix()]); slices.Contains(rare, j) && collide(rare) {
				job.Collisions = append(job.Collisions, t)
			}
		}
		w.Jobs = append(w.Jobs, job)
	}
	return w, e.concerning(r)
}

// job is an enabled job with its runs up to the horizon.
type job struct {
	cron.Job
	owner *profile
	runs  cron.Runs
}

// name is masked, because a job without one is named after its prompt.
func (j *job) name() string { return fmt.Sprint(secrets.Mask(nil, j.Name())) }

type calendar struct {
	now    time.Time
	jobs   []*job
	paused map[*profile]int
	starts map[int64][]*job // by Unix time; certain starts only
}

func newCalendar(profiles []*profile, now time.Time, r *report) *calendar {
	c := &calendar{now: now, paused: map[*profile]int{}, starts: map[int64][]*job{}}
	for _, p := range profiles {
		data, _ := p.read(hermes.JobsFile, r)
		records, err := cron.Parse(data)
		if err != nil {
			r.add(p.invalid(hermes.JobsFile, err, "no job runs"))
		}
		zone, err := p.env.Zone(p.config, now.Location())
		if err != nil {
			r.add(p.finding(Finding{
				Rule: "cron-time-zone", Severity: Warning, Message: err.Error() + ", so jobs run by local time",
				Hint:   "give a name such as Europe/Berlin",
				Remedy: []string{editCommand(p.path(hermes.ConfigFile)), editCommand(p.path(hermes.EnvFile))},
			}))
		}
		for _, record := range records {
			if !record.Enabled() {
				c.paused[p]++
				continue
			}
			j := &job{Job: record, owner: p}
			if own := j.OwnZone(); own != "" && own != zone.String() {
				r.add(p.finding(Finding{
					Rule: "cron-time-zone", Severity: Warning, Path: hermes.JobsFile,
					Message: fmt.Sprintf("the job %q names the time zone %q, but Hermes runs it in the profile's", j.name(), own),
					Hint:    "set timezone in config.yaml instead", Remedy: []string{editCommand(p.path(hermes.ConfigFile))},
				}))
			}
			j.runs, err = j.Runs(now, now.Add(horizon), zone)
			if err != nil {
				r.add(p.finding(Finding{
					Rule: "cron-schedule", Severity: Warning, Path: hermes.JobsFile,
					Message: fmt.Sprintf("there is no telling when the job %q runs: %s", j.name(), err),
					Hint:    `write its schedule as in {"kind": "cron", "expr": "0 9 * * *"}`,
				}))
				continue
			}
			c.jobs = append(c.jobs, j)
			c.book(j, j.runs.Times[:j.runs.Certain])
		}
	}
	return c
}

func (c *calendar) book(j *job, times []time.Time) {
	for _, t := range times {
		c.starts[t.Unix()] = append(c.starts[t.Unix()], j)
	}
}
