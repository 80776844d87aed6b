package cron

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// ErrNoJob says that a file is readable but holds nothing like a job.
var ErrNoJob = errors.New("the file holds no job")

// The rules of the findings of Shipped.
const (
	InvalidJob   = "cron-invalid-job" // a job was left out; the Message says why
	DroppedField = "cron-dropped"     // a field was left out; the Message names it
)

var (
	// unreportedFields are run state or mirrors, whose loss is no news.
	unreportedFields = keyed.Glob(`enabled state paused_* created_at updated_at next_run_at last_* *_snapshot
		*_claim pending_slot quota_* failure_streak monitor_state preflight_alerted execution_id skill schedule_display`)
	// A platform alone, like "origin", means the recipient's own home channel,
	// and bot-chat:NAME names a profile, not a person.
	platformName = lazy.Regexp(`^(?:[A-Za-z][A-Za-z_-]*|(?i:bot-chat:[a-z0-9][a-z0-9_-]*))$`)
	absolutePath = lazy.Regexp(`^(?:[/\\]|[A-Za-z]:|~[^/\\])`)
	unsafeInID   = lazy.Regexp(`[\p{C}\p{Zl}\p{Zp}/\\:*?"<>|]+`)
	deviceName   = lazy.Regexp(`^(?i:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)`)
	nonWord      = lazy.Regexp(`[^\p{L}\p{N}]+`)
)

// Shipped reads a release's jobs.json, or a loose JSON or YAML file of one
// or more jobs; file is its path in slash form. The jobs come back with authored
// fields only, and nothing of the author's chats or machine. They are not
// paused: install them through New.
//
// The findings tell what was left out, with the job's id as their Subject, and
// never hold a field's value. An error other than ErrNoJob names the file.
func Shipped(file string, data []byte) (jobs []Job, dropped []problem.Finding, err error) {
	return shipped(file, data, withoutChats)
}

// Exported is [Shipped] for a live profile's jobs.json. A job that delivers to a
// chat keeps the platform, so that it reaches the recipient's home channel there.
func Exported(data []byte) (jobs []Job, dropped []problem.Finding, err error) {
	return shipped(hermes.JobsFile, data, platformsOf)
}

// targetFilter returns delivery targets that name nobody.
type targetFilter func(targets []string) []string

func namesChat(target string) bool { return !platformName().MatchString(target) }

func withoutChats(targets []string) []string {
	return slices.DeleteFunc(slices.Clone(targets), namesChat)
}

// platformsOf cuts each PLATFORM:CHAT[:THREAD] down to its platform, and gives each once.
func platformsOf(targets []string) (platforms []string) {
	for _, target := range targets {
		platform, chat, _ := strings.Cut(target, ":")
		if namesChat(target) && !strings.HasPrefix(chat, "//") { // a URL has no platform
			target = strings.ToLower(strings.TrimSpace(platform))
		}
		if !slices.ContainsFunc(platforms, func(seen string) bool { return strings.EqualFold(seen, target) }) {
			platforms = append(platforms, target)
		}
	}
	return withoutChats(platforms)
}

func shipped(file string, data []byte, general targetFilter) (jobs []Job, dropped []problem.Finding, err error) {
	records, err := shippedRecords(file, data)
	if err != nil {
		return nil, nil, err
	}
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	taken := map[string]bool{}
	for i, record := range records {
		fields, _ := record.(*keyed.Map)
		id := Job{fields}.ID()
		if id == "" {
			id = stem
			if len(records) > 1 {
				name := strings.Trim(nonWord().ReplaceAllString(strings.ToLower(fields.Text("name")), "-"), "-")
				id += "-" + cmp.Or(name, strconv.Itoa(i+1))
			}
		}
		id = safeID(id)

		job, lost, err := shippedJob(id, fields, general)
		if err == nil && taken[id] {
			err = errors.New("an earlier job has the same id")
		}
		if err != nil {
			dropped = append(dropped, problem.Finding{Rule: InvalidJob, Path: file, Subject: id, Message: err.Error()})
			continue
		}
		for _, what := range lost {
			dropped = append(dropped, problem.Finding{Rule: DroppedField, Path: file, Subject: id, Message: what})
		}
		taken[id] = true
		jobs = append(jobs, job)
	}
	return jobs, dropped, nil
}

// Describe words a finding of Shipped.
func Describe(f problem.Finding) string {
	if f.Rule == InvalidJob {
		return fmt.Sprintf("job %s: dropped the whole job: %s", f.Subject, f.Message)
	}
	return fmt.Sprintf("job %s: dropped %s", f.Subject, f.Message)
}

func shippedRecords(file string, data []byte) ([]any, error) {
	var root any
	var err error
	if strings.EqualFold(path.Ext(file), ".json") {
		if root, err = hermes.ParseJSON(file, data); err != nil {
			return nil, err
		}
	} else if root, err = yamldoc.ParseValue(data); err != nil {
		return nil, hermes.InFile(file, err)
	}
	records, err := jobRecords(root)
	if err != nil && file == hermes.JobsFile { // a loose file of another shape is simply no job file
		return nil, hermes.InFile(file, err)
	}
	if len(records) == 0 {
		records = []any{root}
	}
	if !slices.ContainsFunc(records, looksLikeJob) {
		return nil, ErrNoJob
	}
	return records, nil
}

func looksLikeJob(record any) bool {
	fields, _ := record.(*keyed.Map)
	return fields.At("schedule") != nil || fields.At("prompt") != nil
}

// safeID makes id usable as a folder name on every system, as Hermes needs for
// a job's output. An id that already is stays as it is.
func safeID(id string) string {
	id = unsafeInID().ReplaceAllString(strings.ToValidUTF8(id, "-"), "-")
	id = strings.ToValidUTF8(id[:min(len(id), 200)], "")
	id = strings.TrimRight(strings.TrimSpace(id), ". ")
	if deviceName().MatchString(id) {
		return "job-" + id
	}
	return cmp.Or(id, "job")
}

// shippedJob returns the job that a record describes and what it left out.
func shippedJob(id string, fields *keyed.Map, general targetFilter) (job Job, lost []string, err error) {
	if fields == nil {
		return Job{}, nil, errors.New("it is not an object")
	}
	source := Job{fields}
	if err := source.runnable(); err != nil {
		return Job{}, nil, err
	}
	lost = source.dropUnshippable(general)
	source.Set("id", id)
	if strings.TrimSpace(fields.Text("name")) == "" {
		source.Set("name", id)
	}
	inputs := keyed.Names(fields.At("context_from"))
	for i, input := range inputs {
		inputs[i] = safeID(keyed.Text(input))
	}
	source.Set("context_from", inputs)

	job = Job{&keyed.Map{}}
	for _, key := range authoredFields {
		if v := source.field(key); v != nil {
			job.Set(key, v)
		}
	}
	job.setSchedule(job.At("schedule"))
	if job.Text("schedule", "kind") == "once" && job.field("repeat") == nil {
		job.Set("repeat", repeatLimit("once"))
	}
	return job, lost, nil
}

// runnable says why Hermes could not run the job, if so.
func (j Job) runnable() error {
	if _, err := readSchedule(j.At("schedule")); err != nil {
		return err
	}
	for _, key := range slices.Concat([]string{"prompt", "script"}, inferenceFields) {
		if v := j.At(key); !keyed.IsBlank(v) && keyed.As[string](j.Map, key) == "" {
			return fmt.Errorf("its %s is not text", key)
		}
	}
	switch {
	case j.field("script") != nil:
	case j.field("no_agent") != nil:
		return errors.New("no_agent needs a script")
	case strings.TrimSpace(j.Prompt()) == "" && j.firstSkill() == nil:
		return errors.New("it has no prompt, skill or script")
	}
	return nil
}

// dropUnshippable removes what points at the author's chats or machine. It
// names that, and the fields that no Hermes reads.
func (j Job) dropUnshippable(general targetFilter) (lost []string) {
	for key, v := range j.Clone().All() {
		switch {
		case keyed.IsBlank(v):
		case key == "origin", key == "workdir" && absolutePath().MatchString(keyed.Text(j.field(key))):
			j.Delete(key)
			lost = append(lost, key)
		case key == "deliver", key == "failure_deliver":
			targets := deliveryTargets(v)
			j.Set(key, strings.Join(general(targets), ","))
			if slices.ContainsFunc(targets, namesChat) || len(targets) < len(keyed.List(v)) {
				lost = append(lost, "the recipient in "+key)
			}
		case !slices.Contains(authoredFields, key) && !unreportedFields.Match(keyed.Path{key}):
			lost = append(lost, key+", which Hermes does not read")
		}
	}
	return lost
}

// DescribeAll is Describe, with one line for all the jobs that lose the same field.
func DescribeAll(findings []problem.Finding) (lines []string) {
	ids := map[string][]string{}
	for _, f := range findings {
		ids[f.Message] = append(ids[f.Message], f.Subject)
	}
	for _, f := range findings {
		switch all := ids[f.Message]; {
		case len(all) == 1 || f.Rule == InvalidJob:
			lines = append(lines, Describe(f))
		case f.Subject == all[0]:
			lines = append(lines, fmt.Sprintf("jobs %s: dropped %s", strings.Join(all, ", "), f.Message))
		}
	}
	return lines
}
