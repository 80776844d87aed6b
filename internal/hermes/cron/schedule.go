package cron

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

const maxInterval = 100 * 365 * 24 * 60 // in minutes; far more overflows Hermes's dates

var (
	duration     = lazy.Regexp(`^(\d*) ?(?:(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?|(d)(?:ays?)?)$`)
	daysAndTime  = lazy.Regexp(`^(?:every )?([a-z, ]+?) (?:at )?(noon|midday|midnight|\d.*)$`)
	timeOfDay    = lazy.Regexp(`^(\d\d?)(?::([0-5]\d))? ?([ap]m)?$`)
	startsAsDate = lazy.Regexp(`^\d{4}-\d\d-\d\d`)
	cronItem     = lazy.Regexp(`^(?:\*|(\w+)(?:-(\w+))?)(?:/0*[1-9]\d{0,3})?$`)
	dayNames     = strings.Fields("sun mon tue wed thu fri sat")
	monthNames   = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
	dayGroups    = map[string]string{"day": "*", "daily": "*", "everyday": "*", "weekday": "1-5", "weekend": "0,6"}
	namedTimes   = map[string]string{"noon": "12", "midday": "12", "midnight": "0"}
)

// readSchedule turns a schedule, as text or as an object, into the object that
// every Hermes reads, less its display text. It never looks at the clock.
func readSchedule(v any) (*keyed.Map, error) {
	if keyed.IsBlank(v) {
		return nil, errors.New("it has no schedule")
	}
	object, ok := v.(*keyed.Map)
	if !ok {
		return parseSchedule(keyed.Text(v))
	}
	var core *keyed.Map
	var err error
	kind := object.Text("kind")
	has := func(k, key string) bool { return (kind == k || kind == "") && object.Text(key) != "" }
	switch {
	case has("interval", "minutes"):
		core, err = parseSchedule(object.Text("minutes") + "m")
	case has("once", "run_at"):
		core, err = onceSchedule(object.Text("run_at"))
	case has("cron", "expr"):
		// In an object, Hermes's cron library also takes @daily, L, # and years.
		fields := strings.Fields(object.Text("expr"))
		expr := strings.Join(fields, " ")
		core = cronSchedule(expr)
		if !strings.HasPrefix(expr, "@") && (len(fields) < 5 || len(fields) > 7) {
			err = fmt.Errorf("%q is not a cron expression", expr)
		}
	default:
		err = errors.New("its schedule needs a kind with its value: cron and expr, interval and minutes, or once and run_at")
	}
	if err != nil {
		return nil, err
	}
	for key, v := range object.All() {
		if !keyed.IsBlank(v) && !slices.Contains([]string{"kind", "minutes", "run_at", "expr", "display"}, key) {
			core.Set(key, keyed.Clone(v))
		}
	}
	return core, nil
}

// parseSchedule reads the schedule strings of older and newer Hermes. Where they
// differ, on a bare "30m", it takes the newer meaning: an interval.
func parseSchedule(s string) (*keyed.Map, error) {
	fields := strings.Fields(s)
	s = strings.Join(fields, " ")
	lower := strings.ToLower(s)

	if delay, ok := strings.CutPrefix(lower, "in "); ok && duration().MatchString(delay) {
		return nil, fmt.Errorf("schedule %q counts from the moment a job is made, so it cannot be shipped; give a date or an interval", s)
	}
	period, every := strings.CutPrefix(lower, "every ")
	if m := duration().FindStringSubmatch(period); m != nil && (every || m[1] != "") {
		return intervalSchedule(m[1], m[2]+m[3]+m[4])
	}
	if startsAsDate().MatchString(s) {
		return onceSchedule(s)
	}
	if m := daysAndTime().FindStringSubmatch(lower); m != nil {
		days, daysOK := cronDays(m[1])
		if hour, minute, ok := clockTime(m[2]); ok && daysOK {
			return cronSchedule(fmt.Sprintf("%d %d * * %s", minute, hour, days)), nil
		}
	}
	if validCron(fields) {
		return cronSchedule(s), nil
	}
	return nil, fmt.Errorf(`schedule %q is not one that Hermes reads, such as "every 2h", "weekdays at 9am" or "0 9 * * *"`, s)
}

func cronSchedule(expr string) *keyed.Map { return keyed.Of("kind", "cron", "expr", expr) }

func intervalSchedule(count, unit string) (*keyed.Map, error) {
	n, _ := strconv.ParseInt(cmp.Or(count, "1"), 10, 32) // too many digits give the largest value
	minutes := n * map[string]int64{"m": 1, "h": 60, "d": 24 * 60}[unit]
	if minutes > maxInterval {
		return nil, errors.New("its interval is longer than a century")
	}
	return keyed.Of("kind", "interval", "minutes", minutes), nil
}

// onceSchedule leaves a time that has no offset without one, to be read in the
// recipient's zone.
func onceSchedule(s string) (*keyed.Map, error) {
	stamp := strings.Replace(strings.ToUpper(s), " ", "T", 1)
	for _, clock := range []string{"", "T15", "T15:04", "T15:04:05"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			t, err := time.ParseInLocation(time.DateOnly+clock+zone, stamp, time.UTC)
			if _, offset := t.Zone(); err != nil || t.Year() == 0 || max(offset, -offset) >= 24*3600 || clock == "" && zone != "" {
				continue
			}
			layout := "2006-01-02T15:04:05"
			if zone != "" {
				layout += "-07:00"
			}
			return keyed.Of("kind", "once", "run_at", t.Format(layout)), nil
		}
	}
	return nil, fmt.Errorf("schedule %q is not a valid date and time", s)
}

// cronDays turns "mon, wed and friday" or "weekdays" into a day-of-week field.
func cronDays(s string) (field string, ok bool) {
	if field, ok := dayGroups[strings.TrimSuffix(s, "s")]; ok {
		return field, true
	}
	var days []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(s, ",", " ")) {
		if word == "and" {
			continue
		}
		word = strings.TrimSuffix(word, "s")
		day := slices.Index(dayNames, word[:min(3, len(word))])
		if day < 0 || !strings.HasPrefix(strings.ToLower(time.Weekday(day).String()), word) {
			return "", false
		}
		if number := strconv.Itoa(day); !slices.Contains(days, number) {
			days = append(days, number)
		}
	}
	return strings.Join(days, ","), days != nil
}

func clockTime(s string) (hour, minute int, ok bool) {
	m := timeOfDay().FindStringSubmatch(cmp.Or(namedTimes[s], s))
	if m == nil {
		return 0, 0, false
	}
	hour, _ = strconv.Atoi(m[1])
	minute, _ = strconv.Atoi(m[2]) // 0 if absent
	switch m[3] {
	case "am":
		return hour % 12, minute, 1 <= hour && hour <= 12
	case "pm":
		return hour%12 + 12, minute, 1 <= hour && hour <= 12
	}
	return hour, minute, hour < 24
}

// cronFields are in Hermes's order, which puts the optional seconds last.
var cronFields = []struct {
	low, high uint64
	names     []string
}{{0, 59, nil}, {0, 23, nil}, {1, 31, nil}, {1, 12, monthNames}, {0, 7, dayNames}, {0, 59, nil}}

func validCron(fields []string) bool {
	if len(fields) != 5 && len(fields) != 6 {
		return false
	}
	for i, field := range fields {
		for item := range strings.SplitSeq(strings.ToLower(field), ",") {
			m := cronItem().FindStringSubmatch(item)
			if m == nil {
				return false
			}
			for _, bound := range m[1:] {
				n, err := strconv.ParseUint(bound, 10, 8)
				inRange := err == nil && cronFields[i].low <= n && n <= cronFields[i].high
				if bound != "" && !inRange && !slices.Contains(cronFields[i].names, bound) {
					return false
				}
			}
		}
	}
	return true
}

// scheduleText words the result of readSchedule as Hermes displays it.
func scheduleText(schedule *keyed.Map) string {
	switch schedule.Text("kind") {
	case "interval":
		return "every " + schedule.Text("minutes") + "m"
	case "once":
		return "once at " + strings.Replace(text.Head(schedule.Text("run_at"), len("2006-01-02T15:04")), "T", " ", 1)
	}
	return schedule.Text("expr")
}
