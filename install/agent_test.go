package install_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

func jobsFile(prompt string) string {
	return fmt.Sprintf(`{"jobs": [{"id": "digest", "name": "Digest", "prompt": %q, "schedule": "0 9 * * *"}]}`, prompt)
}

func (w *world) jobs() map[string]cron.Job {
	w.t.Helper()
	jobs, err := cron.Parse([]byte(w.read(hermes.JobsFile)))
	w.check(err)
	byID := map[string]cron.Job{}
	for _, job := range jobs {
		byID[job.ID()] = job
	}
	return byID
}

// addJob does what the agent does when it is asked for a reminder.
func (w *world) addJob(id string) {
	own := fmt.Sprintf(`"jobs": [{"id": %q, "prompt": "Mine.", "schedule": {"kind": "interval", "minutes": 5}},`, id)
	w.edit(files{hermes.JobsFile: strings.Replace(w.read(hermes.JobsFile), `"jobs": [`, own, 1)})
}

func TestWritesBetweenPlanAndApplySurvive(t *testing.T) {
	t.Parallel()
	const skill = "skills/a/SKILL.md"
	w := newWorld(t)
	w.release("1.0.0", files{skill: "1\n2\n3\n", "SOUL.md": "old\n", hermes.JobsFile: jobsFile("Old.")})
	w.install(w.repo.URL())
	w.release("1.1.0", files{skill: "1\n2\nauthor\n", "SOUL.md": "new\n", hermes.JobsFile: jobsFile("New.")})

	plan := w.plan()
	w.edit(files{skill: "agent\n2\n3\n", "skills/own/SKILL.md": "own\n"})
	w.addJob("reminder")
	if res := w.apply(plan, nil); !slices.Equal(res.Skipped, []string{skill}) {
		t.Errorf("skipped %q", res.Skipped)
	}
	w.want("SOUL.md", "new\n")
	w.want(skill, "agent\n2\n3\n")
	w.want("skills/own/SKILL.md", "own\n")
	if jobs := w.jobs(); jobs["digest"].Prompt() != "New." || jobs["reminder"].Prompt() != "Mine." {
		t.Errorf("jobs:\n%s", w.read(hermes.JobsFile))
	}

	w.update() // no new release, but the skipped path is still to be merged
	w.want(skill, "agent\n2\nauthor\n")
	if !w.plan().Empty() {
		t.Error("the profile is still unsettled")
	}
}

func TestApplyWaitsForTheCronLock(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{hermes.JobsFile: jobsFile("Old.")})
	w.install(w.repo.URL())
	w.release("1.1.0", files{hermes.JobsFile: jobsFile("New.")})
	plan := w.plan()

	unlock, err := txn.Lock(t.Context(), filepath.Join(w.dir, hermes.JobsLock))
	w.check(err)
	done := make(chan error, 1)
	go func() {
		_, err := plan.Apply(t.Context())
		done <- err
	}()
	select {
	case err := <-done:
		t.Fatalf("Apply ended while Hermes held its lock: %v", err)
	case <-time.After(300 * time.Millisecond):
	}
	w.addJob("reminder")
	unlock()
	w.check(<-done)
	if jobs := w.jobs(); jobs["digest"].Prompt() != "New." || len(jobs) != 2 {
		t.Errorf("jobs:\n%s", w.read(hermes.JobsFile))
	}
}

func TestAStalePlanIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "1\n"})
	w.install(w.repo.URL())
	w.release("1.1.0", files{"SOUL.md": "2\n"})
	stale := w.plan()
	w.release("1.2.0", files{"SOUL.md": "3\n"})
	w.update()
	if _, err := stale.Apply(t.Context()); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("Apply = %v", err)
	}
	w.want("SOUL.md", "3\n")
}

func TestRollbackRestoresJobsAroundLaterRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{hermes.JobsFile: jobsFile("Old.")})
	w.install(w.repo.URL())
	resumed := strings.NewReplacer(`"enabled": false`, `"enabled": true`, "Old.", "Edited.").Replace(w.read(hermes.JobsFile))
	w.edit(files{hermes.JobsFile: resumed})
	w.release("2.0.0", nil, hermes.JobsFile)
	w.update()
	if w.jobs()["digest"].Enabled() {
		t.Fatal("a retired job that was edited still runs")
	}

	w.addJob("reminder")
	plan, err := w.profile().PlanRollback(t.Context(), 0)
	w.apply(plan, err)
	if jobs := w.jobs(); !jobs["digest"].Enabled() || len(jobs) != 2 {
		t.Errorf("jobs:\n%s", w.read(hermes.JobsFile))
	}
	if !slices.ContainsFunc(plan.Capabilities, func(c install.Capability) bool { return c.Name == "digest" }) {
		t.Errorf("a job runs again unannounced: %+v", plan.Capabilities)
	}
}
