package doctor_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestCollision(t *testing.T) {
	w := newWorld(t)
	w.jobs("a", "0 3 * * *", "30 8 * * *", "30 8 * * *")
	w.jobs("b", "0 */3 * * *")
	w.put("c/cron/jobs.json", `[{"id": "paused", "enabled": false, "schedule": {"expr": "0 3 * * *"}}, {"id": "drifts", "schedule": {"minutes": 60}}]`)
	w.want(w.check(), "warning cron-collision a,b|next on Sat 9 Jan 03:00 UTC|a: j0 (0 3 * * *)|hermes -p b cron edit j0 --schedule '7 */3 * * *'",
		"warning cron-collision a|a: j1 (30 8 * * *)|a: j2 (30 8 * * *)|hermes -p a cron edit j2 --schedule '37 8 * * *'")
	w.want(w.check("c"))

	week, findings := w.open("b", "c").Week(now)
	w.want(findings, "warning cron-collision a,b")
	var got []string
	for _, job := range week.Jobs {
		got = append(got, fmt.Sprint(job.ID, job.Runs[0].Format(" 15:04 "), len(job.Runs), len(job.Collisions), job.Estimated))
	}
	if want := "j0 12:00 56 7 false, drifts 11:00 168 0 true"; strings.Join(got, ", ") != want || week.Paused != 1 {
		t.Errorf("the week has %q and %d paused, want %q and 1", got, week.Paused, want)
	}
}

func TestCollisionAcrossZones(t *testing.T) {
	w := newWorld(t)
	w.jobs("a", "0 3 * * *")
	w.jobs("b", "0 3 * * *")
	w.put("b/config.yaml", "timezone: Asia/Tokyo")
	w.want(w.check())
	w.jobs("b", "0 12 1 * *")
	w.want(w.check(), "warning cron-collision a,b|Mon 1 Feb 03:00 UTC")
	w.put("b/config.yaml", "timezone: Tokio")
	w.jobs("a", "0 99 * * *")
	w.want(w.check(), "warning cron-schedule a|0 99", "warning cron-time-zone b")
}

func TestCollisionsAreGrouped(t *testing.T) {
	w := newWorld(t)
	w.jobs("a", "0 3 * * *", "15 9 * * *")
	w.jobs("b", "0 3 * * *", "20 9 * * *")
	w.jobs("c", "0 3 * * 1", "25 9 * * *")
	w.jobs("poll", "*/5 * * * *")
	w.want(w.check(),
		"warning cron-collision a,b,c|3 jobs start in the same minute, next on Mon 11 Jan 03:00 UTC, and some of them on Sat 9 Jan 03:00|'7 3 * * *'|'14 3 * * 1'",
		"advice cron-frequent a,b,poll,c|7 jobs|next on Sat 9 Jan 03:00|hermes -p poll cron edit j0 --schedule '1-59/5 * * * *'")

	w.jobs("b", "7 3 * * *", "20 9 * * *")
	w.jobs("c", "14 3 * * 1", "25 9 * * *")
	w.jobs("poll", "1-59/5 * * * *")
	w.want(w.check())
}
