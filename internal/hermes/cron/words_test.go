package cron

import (
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

func TestScheduleWords(t *testing.T) {
	for schedule, want := range map[string]string{
		"0 8 * * 1":         "Mondays at 08:00",
		"30 9,17 * * 1-5":   "weekdays at 09:30 and 17:30",
		"0 9 * * SUN,wed,7": "Wednesdays and Sundays at 09:00",
		"5 0 * * *":         "daily at 00:05",
		"0 6 1,15 * *":      "monthly on day 1 and 15 at 06:00",
		"* * * * *":         "every minute",
		"*/15 * * * *":      "every 15 minutes",
		"10 */2 * * *":      "every 2 hours from 00:10",
		"0 9-17 * * 1-5":    "weekdays, every hour from 09:00 to 17:00",
		"every 90m":         "every 90 minutes",
		"every 48h":         "every 2 days",
		"2030-01-02 03:04":  "once at 2030-01-02 03:04",
		"*/7 * * * *":       "cron */7 * * * *", // the gap at the full hour is shorter
		"0 8 1 * 1":         "cron 0 8 1 * 1",
		"0 8 * 6 *":         "cron 0 8 * 6 *",
		"0 8 * * 5-1":       "cron 0 8 * * 5-1",
		"0 8 * * * 30":      "cron 0 8 * * * 30",
		"whenever":          "whenever",
	} {
		if got := (Job{keyed.Of("schedule", schedule)}).ScheduleWords(); got != want {
			t.Errorf("%s: got %q, want %q", schedule, got, want)
		}
	}
}
