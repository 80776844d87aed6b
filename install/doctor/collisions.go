package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// frequent reports whether a job starts more than once in an hour. Such a job
// meets most others, which would drown the collisions between them.
func (j *job) frequent() bool {
	times := j.runs.Times[:j.runs.Certain]
	// The first may be the last of its hour.
	return len(times) > 2 && min(times[1].Sub(times[0]), times[2].Sub(times[1])) < time.Hour
}

func rareJobs(jobs []*job) []*job { return slices.DeleteFunc(slices.Clone(jobs), (*job).frequent) }

// collide reports whether the jobs that start together are several.
func collide(jobs []*job) bool { return len(jobs) > 1 }

// group is a set of colliding jobs.
type group struct {
	jobs []*job
	// next is when all of them collide next, and sooner when the first two do.
	next, sooner int64
}

func (g group) holds(jobs []*job) bool {
	return !slices.ContainsFunc(jobs, func(j *job) bool { return !slices.Contains(g.jobs, j) })
}

// groups returns the largest sets of rare jobs that start together, and each
// frequent job with all that it meets.
func (c *calendar) groups() (rare, busy []group) {
	for _, at := range slices.Sorted(maps.Keys(c.starts)) {
		jobs := c.starts[at]
		if !collide(jobs) {
			continue
		}
		met := group{rareJobs(jobs), at, at}
		if collide(met.jobs) && !slices.ContainsFunc(rare, func(g group) bool { return g.holds(met.jobs) }) {
			rare = slices.DeleteFunc(rare, func(g group) bool {
				part := met.holds(g.jobs)
				if part {
					met.sooner = min(met.sooner, g.sooner)
				}
				return part
			})
			rare = append(rare, met)
		}
		if len(met.jobs) == len(jobs) || slices.ContainsFunc(busy, func(g group) bool { return g.holds(jobs) }) {
			continue
		}
		joined := group{jobs: jobs, next: at}
		busy = slices.DeleteFunc(busy, func(g group) bool {
			shares := slices.ContainsFunc(jobs, func(j *job) bool { return j.frequent() && slices.Contains(g.jobs, j) })
			if shares {
				joined = group{jobs: union(g.jobs, joined.jobs), next: min(g.next, joined.next)}
			}
			return shares
		})
		busy = append(busy, joined)
	}
	return rare, busy
}

func (c *calendar) checkCollisions(r *report) {
	rare, busy := c.groups()
	moves := &rescheduling{calendar{now: c.now, starts: maps.Clone(c.starts)}, map[*job]string{}}
	for _, g := range rare {
		f := c.collision(g, "%d jobs start in the same minute, next on %s")
		f.Rule, f.Severity = "cron-collision", Warning
		if g.sooner < g.next {
			f.Message += ", and some of them on " + c.when(g.sooner)
		}
		// Leave one job where it is: one that cannot move, or else the first.
		stays := g.jobs[max(0, slices.IndexFunc(g.jobs, func(j *job) bool { return j.Shifted(1) == "" }))]
		for _, j := range g.jobs {
			if j != stays {
				f.Remedy = append(f.Remedy, moves.command(j))
			}
		}
		r.add(f)
	}
	for _, g := range busy {
		f := c.collision(g, "%d jobs meet because of one that runs several times an hour, next on %s")
		f.Rule, f.Severity = "cron-frequent", Advice
		for _, j := range g.jobs {
			if j.frequent() {
				f.Remedy = append(f.Remedy, moves.command(j))
			}
		}
		r.add(f)
	}
}

func (c *calendar) collision(g group, message string) Finding {
	f := Finding{Hint: "start them at different minutes, so that they do not compete for the machine and for rate limits"}
	for _, j := range g.jobs {
		detail := fmt.Sprintf("%s: %s (%s)", j.owner.Name, j.name(), j.ScheduleText())
		if j.frequent() {
			f.Details = slices.Insert(f.Details, 0, detail)
		} else {
			f.Details = append(f.Details, detail)
		}
		f.Profiles = append(f.Profiles, j.owner.Name)
	}
	f.Message = fmt.Sprintf(message, len(g.jobs), c.when(g.next))
	return f
}

func (c *calendar) when(unix int64) string {
	return time.Unix(unix, 0).In(c.now.Location()).Format("Mon 2 Jan 15:04 MST")
}

// rescheduling proposes new times, and books them so that no two are the same.
type rescheduling struct {
	calendar
	commands map[*job]string
}

// command moves a job to minutes in which no other job starts, or failing
// that no rare one. Where there are none it opens the job's file.
func (s *rescheduling) command(j *job) string {
	if known, ok := s.commands[j]; ok {
		return known
	}
	s.commands[j] = editCommand(j.owner.path(hermes.JobsFile))
	if j.ID() == "" || strings.HasPrefix(j.ID(), "-") {
		return s.commands[j]
	}
	for _, strict := range []bool{true, false} {
		tried := map[string]bool{"": true}
		// Steps of seven leave time between jobs, and reach every minute.
		for step := 1; step < 60; step++ {
			expr := j.Shifted(step * 7 % 60)
			if tried[expr] {
				continue
			}
			tried[expr] = true
			moved := cron.Job{Map: keyed.Of("schedule", keyed.Of("expr", expr))}
			runs, err := moved.Runs(s.now, s.now.Add(horizon), j.runs.Zone)
			if err == nil && expr != j.ScheduleText() && s.free(j, runs.Times, strict) {
				s.book(j, runs.Times)
				s.commands[j] = shell.Line("hermes", "-p", j.owner.Name, "cron", "edit", j.ID(), "--schedule", expr)
				return s.commands[j]
			}
		}
	}
	return s.commands[j]
}

func (s *rescheduling) free(j *job, times []time.Time, strict bool) bool {
	return !slices.ContainsFunc(times, func(t time.Time) bool {
		return slices.ContainsFunc(s.starts[t.Unix()], func(other *job) bool {
			return other != j && (strict || !other.frequent())
		})
	})
}
