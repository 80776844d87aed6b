package cron

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

var noon = time.Date(2026, 1, 2, 14, 0, 0, 0, time.FixedZone("", 2*3600))

func ids(jobs []Job) string {
	var list []string
	for _, job := range jobs {
		list = append(list, job.ID())
	}
	return strings.Join(list, " ")
}

func described(findings []problem.Finding) (sentences []string) {
	for _, f := range findings {
		sentences = append(sentences, Describe(f))
	}
	return sentences
}

func TestShippedFindingsCarryRuleAndJob(t *testing.T) {
	_, dropped, err := Shipped("cron/a.yaml", []byte(`[{id: "a: dropped b", prompt: p}, {id: c, prompt: p, schedule: 1h, origin: x}]`))
	expect.NoError(t, err)
	expect.Equal(t, "findings", dropped, []problem.Finding{
		{Rule: InvalidJob, Path: "cron/a.yaml", Subject: "a- dropped b", Message: "it has no schedule"},
		{Rule: DroppedField, Path: "cron/a.yaml", Subject: "c", Message: "origin"},
	})
}

func TestParseJobs(t *testing.T) {
	for source, want := range map[string]string{
		"\ufeff\n": "", "{}": "", `[{"id": "a"}, {"id": 7}]`: "a 7",
		`{"jobs": [{"id": "a"}]}`: "a", `{"jobs": {"b": {}, "a": {}}}`: "b a",
	} {
		jobs, err := Parse([]byte(source))
		expect.NoError(t, err)
		expect.Equal(t, source, ids(jobs), want)
	}
	for source, why := range map[string]string{"{\n]": "cron/jobs.json:2", "[1]": "job 1", `{"jobs": 1}`: "neither"} {
		_, err := Parse([]byte(source))
		expect.Error(t, source, err, why)
	}
}

func TestEncodeJobs(t *testing.T) {
	expect.Equal(t, "no jobs", string(Encode(nil, time.Time{})), "{\n  \"jobs\": []\n}\n")
	file, err := keyed.ParseJSON(Encode([]Job{{keyed.Of("id", "a", "unknown", true)}}, noon))
	expect.NoError(t, err)
	expect.Data(t, "file", file, "{jobs: [{id: a, unknown: true}], updated_at: '2026-01-02T12:00:00+00:00'}")
}

func TestShippedJobs(t *testing.T) {
	const job = "prompt: p, schedule: 1h"
	for _, c := range []struct{ file, source, ids, dropped string }{
		{"cron/digest.json", `{"name": "N", "prompt": "p", "schedule": "1h"}`, "digest", ""},
		{"cron/d.yml", "[{name: Early Bird!, " + job + "}, {" + job + "}]", "d-early-bird d-2", ""},
		{"cron/d.yaml", "jobs: {a: {" + job + "}}", "a", ""},
		{"cron/d.yaml", "[{id: ../x, " + job + "}, {id: .., " + job + "}, {id: NUL, " + job + "}]", "..-x job job-NUL", ""},
		{"cron/d.yaml", "[{id: a, prompt: p, schedule: in 30m}, {id: b, " + job + "}]", "b", "job a: dropped the whole job: schedule \"in 30m\" counts"},
		{"cron/d.yaml", "[{id: a, " + job + "}, {id: a, " + job + "}]", "a", "same id"},
		{"cron/d.yaml", "[text, {" + job + "}]", "d-2", "job d-1: dropped the whole job: it is not an object"},
		{"cron/d.yaml", "prompt: p", "", "no schedule"},
		{"cron/d.yaml", "schedule: 1h", "", "no prompt"},
		{"cron/d.yaml", "{prompt: [p], schedule: 1h}", "", "prompt is not text"},
		{"cron/d.yaml", "{no_agent: true, " + job + "}", "", "needs a script"},
	} {
		jobs, dropped, err := Shipped(c.file, []byte(c.source))
		expect.NoError(t, err)
		expect.Equal(t, c.source, ids(jobs), c.ids)
		if got := strings.Join(described(dropped), "\n"); !strings.Contains(got, c.dropped) || c.dropped == "" && got != "" {
			t.Errorf("%s: dropped %q, want %q", c.source, got, c.dropped)
		}
	}
	for _, source := range []string{"", "1", "[1]", `{"seen": []}`, `{"jobs": []}`} {
		if _, _, err := Shipped("cron/a.json", []byte(source)); !errors.Is(err, ErrNoJob) {
			t.Errorf("%s: error = %v, want ErrNoJob", source, err)
		}
	}
	_, _, err := Shipped("cron/a.yaml", []byte("a: ["))
	expect.Error(t, "broken YAML", err, "cron/a.yaml")
	_, _, err = Shipped(hermes.JobsFile, []byte(`{"jobs": 1}`))
	expect.Error(t, "jobs.json of another shape", err, "neither")
}

func TestShippedJobKeepsNothingOfItsAuthor(t *testing.T) {
	jobs, dropped, err := Shipped("cron/digest.yaml", []byte(`
prompt: p
schedule: 30m
skill: notes
repeat: 3
origin: {platform: telegram, chat_id: "5551234"}
deliver: [ "telegram:5551234", "discord, slack:#me" ]
failure_deliver: {chat: 5551234}
chat_id: 5551234
workdir: C:\Users\me
enabled: true
last_run_at: "2026-01-01T00:00:00Z"
`))
	expect.NoError(t, err)
	expect.Data(t, "job", jobs[0].Map, `{id: digest, name: digest, prompt: p, skills: [notes], repeat: {times: 3}, deliver: discord,
  schedule: {kind: interval, minutes: 30, display: every 30m}, schedule_display: every 30m}`)
	expect.Equal(t, "dropped", described(dropped), []string{
		"job digest: dropped origin",
		"job digest: dropped the recipient in deliver",
		"job digest: dropped the recipient in failure_deliver",
		"job digest: dropped chat_id, which Hermes does not read",
		"job digest: dropped workdir",
	})
}

func TestExportedJobKeepsItsPlatforms(t *testing.T) {
	for targets, want := range map[string]string{
		`"telegram:5551234"`:                             "telegram",
		`"Telegram:-100555:17, telegram:6,TELEGRAM"`:     "telegram",
		`["slack:#me", "matrix:!room:example.org"]`:      "slack,matrix",
		`"origin,email:me@example.org,bot-chat:writer"`:  "origin,email,bot-chat:writer",
		`["5551234", "https://example.org/x", {"a": 1}]`: "",
	} {
		jobs, dropped, err := Exported([]byte(`[{"prompt": "p", "schedule": "30m", "deliver": ` + targets + `, "failure_deliver": ` + targets + `}]`))
		expect.NoError(t, err)
		expect.Equal(t, targets, []string{jobs[0].Text("deliver"), jobs[0].Text("failure_deliver")}, []string{want, want})
		expect.Equal(t, "notes", len(dropped), 2)
	}
}

const runningJob = `{id: a, name: p, prompt: p, skills: [s], skill: s, model: m, provider: ~, base_url: 'http://h/',
  no_agent: false, deliver: local, origin: ~, enabled_toolsets: ~, repeat: {times: 5, completed: 2},
  schedule: {kind: interval, minutes: 60, display: hourly}, schedule_display: hourly,
  enabled: true, state: scheduled, next_run_at: soon, pending_slot: x, future_state: 1}`

func TestAuthoredIgnoresSpellingAndRunState(t *testing.T) {
	for _, source := range []string{runningJob, "{id: a, prompt: p, skill: s, model: m, base_url: 'http://h', repeat: 5, schedule: every 1h}"} {
		expect.Data(t, source, Job{expect.YAML(t, source)}.Authored(), `{id: a, name: p, prompt: p, skills: [s], repeat: {times: 5},
  inference: {model: m, base_url: 'http://h'}, schedule: {kind: interval, minutes: 60}}`)
	}
	expect.Equal(t, "the model merges as one value", Rules{}.Whole(keyed.Path{inference}, nil, nil, nil), true)
	expect.Equal(t, "a job merges by field", Rules{}.Whole(nil, nil, nil, nil), false)
}

func TestSetAuthored(t *testing.T) {
	job := Job{expect.YAML(t, runningJob)}
	job.SetAuthored(job.Authored())
	expect.Data(t, "after no change", job.Map, runningJob)

	job.SetAuthored(expect.YAML(t, "{id: a, name: n, prompt: q, inference: {provider: x}, schedule: {kind: cron, expr: 0 9 * * *}}"))
	expect.Data(t, "after a change", job.Map, `{id: a, name: n, prompt: q, skills: [], skill: ~, provider: x,
  no_agent: false, deliver: local, origin: ~, enabled_toolsets: ~, repeat: {times: ~, completed: 2},
  schedule: {kind: cron, expr: 0 9 * * *, display: 0 9 * * *}, schedule_display: 0 9 * * *,
  enabled: true, state: scheduled, next_run_at: ~, future_state: 1}`)

	job = Job{expect.YAML(t, "{id: a, prompt: p, schedule: 1h, repeat: 2}")}
	job.SetAuthored(job.Authored())
	expect.Data(t, "repaired", job.Map, `{id: a, name: p, prompt: p, repeat: {times: 2, completed: 0}, next_run_at: ~,
  schedule: {kind: interval, minutes: 60, display: every 60m}, schedule_display: every 60m}`)
}

func TestPausing(t *testing.T) {
	running := Job{expect.YAML(t, runningJob)}
	job := New(running.Authored(), noon)
	expect.Equal(t, "a new job is enabled", job.Enabled(), false)
	expect.Equal(t, "paused at", job.Text("paused_at"), "2026-01-02T12:00:00+00:00")
	expect.Equal(t, "authored fields kept", keyed.Equal(job.Authored(), running.Authored()), true)

	job.Set("next_run_at", "long ago")
	job.CopyPause(running)
	expect.Equal(t, "resumed", []any{job.Enabled(), job.At("state"), job.At("paused_at"), job.At("next_run_at")},
		[]any{true, "scheduled", nil, nil})

	for source, want := range map[string]bool{"state: paused": true, "enabled: 'false'": true, "enabled: ~": false, "enabled: 0": false} {
		expect.Equal(t, source, Job{expect.YAML(t, source)}.Enabled(), want)
	}
}

func TestShippedFieldsOfNewerHermes(t *testing.T) {
	jobs, dropped, err := Shipped("cron/a.yaml", []byte(`{schedule: 0 9 * * *, prompt: p, enabled_toolsets: [],
  deliver: "bot-chat:editor", failure_streak: 2, monitor_state: {hash: x}}`))
	expect.NoError(t, err)
	expect.Equal(t, "dropped", dropped, nil)
	expect.Data(t, "job", jobs[0].Authored(), `{id: a, name: a, prompt: p, enabled_toolsets: [],
  deliver: "bot-chat:editor", schedule: {kind: cron, expr: 0 9 * * *}}`)
}

func TestDescribeAll(t *testing.T) {
	_, dropped, err := Shipped("cron/a.yaml", []byte(`[{id: a, prompt: p, schedule: 0 9 * * *, origin: x},
  {id: b, prompt: p, schedule: 0 9 * * *, origin: x, workdir: /w}]`))
	expect.NoError(t, err)
	expect.Equal(t, "lines", DescribeAll(dropped), []string{"jobs a, b: dropped origin", "job b: dropped workdir"})
}
