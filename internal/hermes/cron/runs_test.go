package cron

import (
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestRuns(t *testing.T) {
	from := time.Date(2027, 3, 26, 10, 0, 0, 0, time.UTC) // a Friday; Berlin's clocks go forward on Sunday
	berlin, err := time.LoadLocation("Europe/Berlin")
	expect.NoError(t, err)
	for _, c := range []struct {
		job     string
		zone    *time.Location
		want    string // the first three, in UTC
		certain bool
	}{
		{`schedule: {expr: "0 3 * * *"}`, time.UTC, "27 03:00, 28 03:00, 29 03:00", true},
		{`schedule: {expr: "0 3 * * *"}`, berlin, "27 02:00, 28 01:00, 29 01:00", true},
		{`{schedule: {expr: "0 3 * * *"}, timezone: Asia/Kolkata}`, berlin, "27 02:00, 28 01:00, 29 01:00", true},
		{`schedule: {expr: "0 10 * * * 30"}`, time.UTC, "27 10:00, 28 10:00, 29 10:00", true},
		{`schedule: {expr: "0 9 31 * mon"}`, time.UTC, "29 09:00, 31 09:00", true},
		{`schedule: {expr: "0 9 * * sat-sun"}`, time.UTC, "27 09:00, 28 09:00", true},
		{`schedule: {expr: "0 23-0 * * *"}`, time.UTC, "26 23:00, 27 00:00, 27 23:00", true},
		{`schedule: {expr: "0 9 * * L1"}`, time.UTC, "29 09:00", true},
		{`schedule: {expr: "0 9 L * *"}`, time.UTC, "31 09:00", true},
		{`schedule: {expr: "0 9 * * * 0 2028"}`, time.UTC, "", true},
		{`{schedule: {expr: "@midnight"}, repeat: {times: 3, completed: 2}}`, time.UTC, "27 00:00", true},
		{`schedule: {run_at: "2027-03-27T08:00:00"}`, berlin, "27 07:00", true},
		{`schedule: {run_at: "2027-03-20T08:00:00"}`, berlin, "", true},
		{`{schedule: {minutes: 90}, next_run_at: "2027-03-26T12:10:30.123456+01:00"}`, time.UTC, "26 11:10, 26 12:40, 26 14:10", false},
		{`schedule: {minutes: 90}`, time.UTC, "26 11:30, 26 13:00, 26 14:30", false},
	} {
		runs, err := Job{expect.YAML(t, c.job)}.Runs(from, from.AddDate(0, 0, 7), c.zone)
		expect.NoError(t, err)
		var got []string
		for _, at := range runs.Times[:min(3, len(runs.Times))] {
			got = append(got, at.UTC().Format("2 15:04"))
		}
		expect.Equal(t, c.job, strings.Join(got, ", "), c.want)
		expect.Equal(t, c.job+" is certain", runs.Certain == len(runs.Times), c.certain)
	}
	for job, want := range map[string]string{
		`schedule: 0 3 * * *`: "is text", `schedule: {}`: "no schedule", `schedule: {expr: "0 25 * * *"}`: "not a cron expression",
	} {
		_, err := Job{expect.YAML(t, job)}.Runs(from, from.AddDate(0, 0, 7), time.UTC)
		expect.Error(t, job, err, want)
	}
}

func TestShifted(t *testing.T) {
	for expr, want := range map[string]string{
		"55 3 * * 1-5": "2 3 * * 1-5", "*/5 * * * *": "2-59/5 * * * *", "* * * * *": "", "0,30 * * * *": "", "0 9 * * MON": "",
	} {
		expect.Equal(t, expr, Job{expect.YAML(t, `schedule: {expr: "`+expr+`"}`)}.Shifted(7), want)
	}
}
