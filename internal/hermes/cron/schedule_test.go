package cron

import (
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

// schedules maps a schedule string to its display text.
var schedules = map[string]string{
	"every 2h": "every 120m", " EVERY  3 Days ": "every 4320m", "every hour": "every 60m", "every day": "every 1440m",
	"30m": "every 30m", "5 mins": "every 5m", "every 0m": "every 0m",
	"0  9 * * *": "0 9 * * *", "*/5 1-3,7 1 JAN MON-fri 30": "*/5 1-3,7 1 JAN MON-fri 30",
	"every monday 9am": "0 9 * * 1", "weekdays at 9:30pm": "30 21 * * 1-5", "every day at 12am": "0 0 * * *",
	"daily noon": "0 12 * * *", "every weekend at midnight": "0 0 * * 0,6", "tues, thurs and Sundays 14:05": "5 14 * * 2,4,0",
	"every sat 12 pm": "0 12 * * 6",
	"2030-01-02":      "once at 2030-01-02 00:00", "2030-01-02 03:04": "once at 2030-01-02 03:04",
	"2030-01-02T03:04:05.5+02:00": "once at 2030-01-02 03:04",
}

var badSchedules = map[string]string{
	"in 30m": "cannot be shipped", "": "no schedule", "every 99999999999999999999d": "century", "2030-02-30": "not a valid date",
	"@daily": "not one", "1w": "not one", "90s": "not one", "h": "not one", "60 * * * *": "not one", "*/0 * * * *": "not one",
	"* * * *": "not one", "every month 9am": "not one", "monday 13pm": "not one", "monday 24:00": "not one", "s 9am": "not one",
}

func TestScheduleStrings(t *testing.T) {
	for s, want := range schedules {
		schedule, err := readSchedule(s)
		expect.NoError(t, err)
		expect.Equal(t, s, scheduleText(schedule), want)
	}
	for s, why := range badSchedules {
		_, err := readSchedule(s)
		expect.Error(t, s, err, why)
	}
}

func TestScheduleObjects(t *testing.T) {
	for source, want := range map[string]string{
		"s: 30m":                 "{kind: interval, minutes: 30}",
		"s: '2030-01-02T03:04Z'": "{kind: once, run_at: '2030-01-02T03:04:00+00:00'}",
		"s: 2030-01-02":          "{kind: once, run_at: '2030-01-02T00:00:00'}",
		"s: {minutes: '5', expr: ~, display: often}":  "{kind: interval, minutes: 5}",
		"s: {kind: cron, expr: '0 9 L * *', tz: UTC}": "{kind: cron, expr: '0 9 L * *', tz: UTC}",
	} {
		schedule, err := readSchedule(expect.YAML(t, source).At("s"))
		expect.NoError(t, err)
		expect.Data(t, source, schedule, want)
	}
	for source, why := range map[string]string{
		"{kind: cron, minutes: 5}": "needs a kind", "{kind: cron, expr: soon}": "not a cron", "minutes: -1": "not one",
	} {
		_, err := readSchedule(expect.YAML(t, source))
		expect.Error(t, source, err, why)
	}
}

// An accepted string must give an object that reads back as itself.
func FuzzSchedule(f *testing.F) {
	for _, seeds := range []map[string]string{schedules, badSchedules} {
		for s := range seeds {
			f.Add(s)
		}
	}
	f.Fuzz(func(t *testing.T, s string) {
		schedule, err := readSchedule(s)
		if err != nil {
			return
		}
		again, err := readSchedule(schedule)
		if err != nil || !keyed.Equal(again, schedule) {
			t.Fatalf("%s reads back as %s, %v", keyed.JSON(schedule), keyed.JSON(again), err)
		}
		if expr := schedule.Text("expr"); expr != "" {
			_, err := parseSchedule(expr)
			expect.NoError(t, err)
		}
	})
}
