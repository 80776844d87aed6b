package cron

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// ScheduleWords says when the job runs, such as "Mondays at 08:00". A cron
// expression that has no short and exact wording is given as it is.
func (j Job) ScheduleWords() string {
	schedule, err := readSchedule(j.At("schedule"))
	if err != nil {
		return j.ScheduleText()
	}
	switch schedule.Text("kind") {
	case "interval":
		return intervalWords(int(keyed.As[int64](schedule, "minutes")))
	case "cron":
		return cmp.Or(cronWords(schedule.Text("expr")), "cron "+schedule.Text("expr"))
	}
	return scheduleText(schedule)
}

func intervalWords(minutes int) string {
	n, unit := minutes, "minute"
	switch {
	case minutes == 0:
	case minutes%(24*60) == 0:
		n, unit = minutes/(24*60), "day"
	case minutes%60 == 0:
		n, unit = minutes/60, "hour"
	}
	if n == 1 {
		return "every " + unit
	}
	return fmt.Sprintf("every %d %ss", n, unit)
}

var cronAliases = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *",
}

// cronWords returns "" for an expression that it cannot word.
func cronWords(expr string) string {
	expr = strings.ToLower(expr)
	fields := strings.Fields(cmp.Or(cronAliases[expr], expr))
	if len(fields) != 5 || !validCron(fields) || fields[3] != "*" {
		return ""
	}
	days := dayWords(fields[2], fields[4])
	times := timeWords(fieldValues(fields[0], 0), fieldValues(fields[1], 1))
	switch {
	case days == "" || times == "":
		return ""
	case strings.HasPrefix(times, "at "):
		return days + " " + times
	case days == "daily":
		return times
	}
	return days + ", " + times
}

// fieldValues lists what field i of a valid expression selects, in order. It is
// nil for the forms on which cron libraries disagree.
func fieldValues(field string, i int) (values []int) {
	spec := cronFields[i]
	number := func(text string) int {
		if at := slices.Index(spec.names, text); at >= 0 {
			return at + int(spec.low)
		}
		n, _ := strconv.Atoi(text)
		return n
	}
	for item := range strings.SplitSeq(field, ",") {
		span, stepText, stepped := strings.Cut(item, "/")
		from, to, ranged := strings.Cut(span, "-")
		low, high := number(from), number(cmp.Or(to, from))
		if span == "*" {
			low, high = int(spec.low), int(spec.high)
		} else if ranged && low >= high || stepped && !ranged {
			return nil
		}
		for n := low; n <= high; n += max(number(stepText), 1) {
			values = append(values, n)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func dayWords(ofMonth, ofWeek string) string {
	var names []string
	if ofMonth != "*" {
		for _, day := range fieldValues(ofMonth, 2) {
			names = append(names, strconv.Itoa(day))
		}
		if ofWeek != "*" || len(names) == 0 || len(names) > 4 {
			return ""
		}
		return "monthly on day " + listWords(names)
	}
	days := fieldValues(ofWeek, 4)
	for day := 1; day <= 7; day++ { // Sunday is 0 or 7
		if slices.Contains(days, day) || slices.Contains(days, day%7) {
			names = append(names, time.Weekday(day%7).String()+"s")
		}
	}
	switch {
	case len(names) == 7:
		return "daily"
	case slices.Equal(days, []int{1, 2, 3, 4, 5}):
		return "weekdays"
	}
	return listWords(names)
}

func timeWords(minutes, hours []int) string {
	var times []string
	for _, hour := range hours {
		for _, minute := range minutes {
			times = append(times, fmt.Sprintf("%02d:%02d", hour, minute))
		}
	}
	if len(times) == 0 {
		return ""
	}
	if len(times) <= 4 {
		return "at " + listWords(times)
	}
	at := func(i int) int { return hours[i/len(minutes)]*60 + minutes[i%len(minutes)] }
	gap := at(1) - at(0)
	for i := range times {
		if at(i) != at(0)+i*gap {
			return ""
		}
	}
	switch {
	case gap*len(times) != 24*60:
		return intervalWords(gap) + " from " + times[0] + " to " + times[len(times)-1]
	case at(0) != 0:
		return intervalWords(gap) + " from " + times[0]
	}
	return intervalWords(gap)
}

// listWords gives "a, b and c".
func listWords(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}
