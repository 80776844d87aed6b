package cron

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/adhocore/gronx"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// Runs are the minutes in which a job starts.
type Runs struct {
	Times []time.Time
	// Certain counts the leading Times that are fixed. The rest are estimates,
	// for an interval counts from the end of the run before.
	Certain int
	Zone    *time.Location
}

// Runs returns the job's starts after from and up to until, as if it were
// enabled. zone is the profile's, which Hermes goes by even if the job has an OwnZone.
func (j Job) Runs(from, until time.Time, zone *time.Location) (Runs, error) {
	if j.Text("schedule") != "" {
		return Runs{}, errors.New("its schedule is text, and Hermes reads only an object")
	}
	schedule, err := readSchedule(j.At("schedule"))
	if err != nil {
		return Runs{}, err
	}
	runs := Runs{Zone: zone}
	switch schedule.Text("kind") {
	case "once":
		if at := readStamp(schedule.Text("run_at"), zone); at.After(from) && !at.After(until) {
			runs.Times, runs.Certain = []time.Time{at.Truncate(time.Minute)}, 1
		}
	case "interval":
		step := time.Duration(max(1, keyed.As[int64](schedule, "minutes"))) * time.Minute
		at := readStamp(j.Text("next_run_at"), zone)
		switch {
		case at.After(from):
			runs.Certain = 1
		case at.IsZero():
			at = from.Add(step)
		default: // overdue, so it starts at the scheduler's next pass
			at = from.Add(time.Minute)
		}
		for ; !at.After(until); at = at.Add(step) {
			runs.Times = append(runs.Times, at.Truncate(time.Minute))
		}
	default:
		expr := schedule.Text("expr")
		if runs.Times, err = cronTimes(expr, from.In(zone), until); err != nil {
			return Runs{}, fmt.Errorf("%q is not a cron expression that can be worked out", expr)
		}
		runs.Certain = len(runs.Times)
	}
	if times := keyed.As[int64](j.Map, "repeat", "times"); times > 0 {
		left := max(0, times-keyed.As[int64](j.Map, "repeat", "completed"))
		runs.Times = runs.Times[:min(int64(len(runs.Times)), left)]
	}
	runs.Certain = min(runs.Certain, len(runs.Times))
	return runs, nil
}

// OwnZone returns the time zone that the job names for itself, or "".
func (j Job) OwnZone() string { return strings.TrimSpace(j.Text("timezone")) }

// readStamp gives the zero time for what is no ISO time.
func readStamp(s string, zone *time.Location) time.Time {
	t, err := time.Parse(time.RFC3339, s)
	if err != nil {
		t, _ = time.ParseInLocation("2006-01-02T15:04:05", s, zone)
	}
	return t
}

// The positions of gronx's segments.
const (
	atMinute = iota + 1
	atHour
	atDay
	atMonth
	atWeekday
	atYear
)

// cronTimes goes by the clock of from's zone. Seconds are ignored.
func cronTimes(expr string, from, until time.Time) (times []time.Time, err error) {
	if fields := strings.Fields(expr); len(fields) > 5 { // gronx has the seconds first
		expr = strings.Join(slices.Concat([]string{"0"}, fields[:5], fields[6:]), " ")
	}
	segments, err := gronx.Segments(strings.Replace(expr, "@midnight", "@daily", 1))
	if err != nil {
		return nil, err
	}
	segments = append(segments, "*") // the year, unless one is given
	for i, field := range cronFields[:5] {
		segments[atMinute+i] = unwrap(segments[atMinute+i], int(field.low), int(field.high))
	}
	segments[atWeekday] = lastWeekday().ReplaceAllString(segments[atWeekday], "${1}L")
	var checker gronx.SegmentChecker
	due := func(at int, t time.Time) bool {
		checker.SetRef(t)
		ok, fault := checker.CheckDue(segments[at], at)
		err = cmp.Or(err, fault)
		return ok
	}
	var minutes [60]bool
	for m := range minutes {
		minutes[m] = due(atMinute, time.Time{}.Add(time.Duration(m)*time.Minute))
	}
	open := func(at int) bool { return segments[at] == "*" || segments[at] == "?" }
	for t := from.Truncate(time.Minute).Add(time.Minute); !t.After(until) && err == nil; {
		// Where both kinds of day are given, either will do.
		day, weekday := due(atDay, t), due(atWeekday, t)
		onDay := day && weekday || !open(atDay) && !open(atWeekday) && (day || weekday)
		inHour := due(atHour, t) && due(atMonth, t) && due(atYear, t) && onDay
		for m := t.Minute(); m < len(minutes); m, t = m+1, t.Add(time.Minute) {
			if inHour && minutes[m] && !t.After(until) {
				times = append(times, t)
			}
		}
	}
	return times, err
}

// Hermes's cron library takes L5 for the last Friday, and ranges that run past
// the end, such as 22-2 or sat-sun. gronx has to be told in other words.
var (
	lastWeekday = lazy.Regexp(`L(\d)`)
	plainRange  = lazy.Regexp(`^(\d+)-(\d+)$`)
)

func unwrap(segment string, low, high int) string {
	items := strings.Split(segment, ",")
	for i, item := range items {
		if m := plainRange().FindStringSubmatch(item); m != nil {
			first, _ := strconv.Atoi(m[1]) // digits, by the pattern
			last, _ := strconv.Atoi(m[2])
			if first > last && first <= high && last >= low {
				var values []string
				for n := low; n <= high; n++ {
					if n <= last || n >= first {
						values = append(values, strconv.Itoa(n))
					}
				}
				items[i] = strings.Join(values, ",")
			}
		}
	}
	return strings.Join(items, ",")
}

// shiftable is an expression with one minute or an even step, and with nothing
// that older Hermes's "cron edit" refuses.
var shiftable = lazy.Regexp(`^(?:(\d\d?)|\*/([2-9]|[1-5]\d))( [\d*,/ -]+)$`)

// Shifted returns the job's cron expression with its starts moved by some
// minutes within their hour, or "" if it has no such form.
func (j Job) Shifted(minutes int) string {
	m := shiftable().FindStringSubmatch(j.ScheduleText())
	if m == nil {
		return ""
	}
	n, _ := strconv.Atoi(m[1] + m[2]) // digits, by the pattern
	if m[1] != "" {
		return fmt.Sprintf("%d%s", (n+minutes)%60, m[3])
	}
	return fmt.Sprintf("%d-59/%d%s", minutes%n, n, m[3])
}
