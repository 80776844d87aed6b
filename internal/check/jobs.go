package check

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

func (c *checker) checkJobs(skills map[string]bool) {
	for _, file := range c.JobFiles() {
		data := c.text(c.Written, file)
		jobs, dropped, _ := cron.Shipped(file, data) // the payload has reported a fault
		line := func(id string) int { return cmp.Or(lineOf(data, `"`+id+`"`), lineOf(data, id)) }
		for _, f := range dropped {
			if f.Rule == cron.InvalidJob {
				c.add(f.Rule, file, line(f.Subject), fmt.Sprintf("job %s is not installed: %s", f.Subject, f.Message), `give it an id of its own, a prompt and a schedule such as "0 9 * * *"`)
			} else {
				c.add(f.Rule, file, line(f.Subject), fmt.Sprintf("job %s is installed without %s", f.Subject, f.Message), "remove that from the file, where anyone can still read it")
			}
		}
		for _, job := range jobs {
			c.checkJob(file, data, job, skills)
		}
		if file != hermes.JobsFile {
			if len(jobs) > 0 {
				c.add("hermes-job-file", file, 0, "Hermes reads jobs from cron/jobs.json only, so its own installer loses these", "move them there")
			}
			continue
		}
		records, _ := cron.Parse(data)
		for _, job := range records {
			if job.Enabled() {
				c.add("hermes-job-enabled", file, line(job.ID()), fmt.Sprintf("job %q runs unreviewed where Hermes's own installer copies it", job.Name()), `set "enabled": false`)
			}
			if repeat, _ := job.Get("repeat"); keyed.As[*keyed.Map](job.Map, "schedule") == nil || repeat != nil && keyed.As[*keyed.Map](job.Map, "repeat") == nil {
				c.add("hermes-job-shape", file, line(job.ID()), fmt.Sprintf("older Hermes crashes on job %q as its own installer copies it", job.Name()),
					`write "schedule" as {"kind": "cron", "expr": "0 9 * * *"}, and "repeat" as {"times": 3}`)
			}
		}
	}
}

func (c *checker) checkJob(file string, data []byte, job cron.Job, skills map[string]bool) {
	for _, key := range cron.ScriptFields() {
		script := keyed.As[string](job.Map, key)
		if script != "" && (!c.Files[path.Join(hermes.ScriptsDir, script)].Exists() || path.IsAbs(script) || slices.Contains(strings.Split(script, "/"), "..")) {
			c.add("cron-missing-script", file, lineOf(data, script), fmt.Sprintf("job %s runs %q, which the release does not install in scripts/", job.ID(), script),
				"ship the script in scripts/, and name it relative to that folder")
		}
	}
	for _, v := range keyed.As[[]any](job.Map, "skills") {
		if name := fmt.Sprint(v); !skills[name] {
			c.add("cron-missing-skill", file, cmp.Or(lineOf(data, `"`+name+`"`), lineOf(data, name)), fmt.Sprintf("job %s loads skill %q, which the release does not install", job.ID(), name),
				"ship the skill or correct its name, unless it is bundled with Hermes")
		}
	}
}
