package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"github.com/hermesdistro/hermes-distro/install/doctor"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// A line of the timeline is a label, a space, and the cells with a bar at each
// of the seven midnights: 15 + 1 + 57 + 7 = 80 columns.
const (
	weekLabel    = 15
	hoursPerCell = 3
	cellsPerDay  = 24 / hoursPerCell
	weekCells    = 7*cellsPerDay + 1 // the week begins and ends within a cell
)

func printWeek(p *printer, w doctor.Week) {
	switch {
	case len(w.Jobs)+w.Paused == 0:
		p.line("There is no cron job.")
		return
	case len(w.Jobs) == 0:
		p.line("No cron job is enabled; %s paused.", count(w.Paused, "job"))
		return
	}
	p.line("The week from %s. A column is %s hours.\n", w.From.Format("Mon 2 Jan 15:04 MST"), hoursPerCell)
	p.line("%s", bold(strings.Repeat(" ", weekLabel+1)+weekHeading(w.From)))
	rows := []row{heading("JOB", "SCHEDULE", "NEXT", "RUNS")}
	for i, job := range w.Jobs {
		if i == 0 || job.Profile != w.Jobs[i-1].Profile {
			p.line("%s", bold(job.Profile))
		}
		label := fitWidth(" "+text.OneLine(job.Name), weekLabel)
		p.line("%s%s %s", label, strings.Repeat(" ", weekLabel-lipgloss.Width(label)), weekLine(w.From, job))
		next := "-"
		if len(job.Runs) > 0 {
			next = job.Runs[0].Format("Mon 15:04")
		}
		schedule := strings.TrimSpace(job.Schedule + " " + job.TimeZone)
		rows = append(rows, row{fitWidth(job.Profile+"/"+text.OneLine(job.Name), 30), fitWidth(schedule, 30), next, len(job.Runs)})
	}
	p.line("\n%s\n", dim("o one run   # several   ~ estimated   ! collides with another profile"))
	p.table("", rows)
	if w.Paused > 0 {
		p.line("\nNot shown: %s.", count(w.Paused, "paused job"))
	}
}

// weekCell goes by the wall clock, so that a day of 23 or 25 hours keeps its width.
func weekCell(from, t time.Time) int {
	day := func(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }
	days := int(day(t).Sub(day(from)) / (24 * time.Hour))
	return min(max(days*cellsPerDay+t.Hour()/hoursPerCell-from.Hour()/hoursPerCell, 0), weekCells-1)
}

// weekDays cuts a line of cells at midnight.
func weekDays(from time.Time, cells []byte) [][]byte {
	today := cellsPerDay - from.Hour()/hoursPerCell
	return slices.AppendSeq([][]byte{cells[:today]}, slices.Chunk(cells[today:], cellsPerDay))
}

func weekHeading(from time.Time) string {
	var names []string
	for i, day := range weekDays(from, make([]byte, weekCells)) {
		name := from.AddDate(0, 0, i).Format("Mon 2")
		if len(name) > len(day) {
			name = name[:min(len("Mon"), len(day))]
		}
		names = append(names, fmt.Sprintf("%-*s", len(day), name))
	}
	return strings.TrimRight(strings.Join(names, "|"), " ")
}

func weekLine(from time.Time, job doctor.Job) string {
	cells := []byte(strings.Repeat(".", weekCells))
	for _, t := range job.Runs {
		switch cell := &cells[weekCell(from, t)]; {
		case job.Estimated:
			*cell = '~'
		case *cell == '.':
			*cell = 'o'
		default:
			*cell = '#'
		}
	}
	for _, t := range job.Collisions {
		cells[weekCell(from, t)] = '!'
	}
	return string(bytes.Join(weekDays(from, cells), []byte("|")))
}

// fitWidth escapes text and cuts it to a number of columns.
func fitWidth(text string, width int) string {
	text = escape(text)
	if lipgloss.Width(text) <= width {
		return text
	}
	return lipgloss.NewStyle().MaxWidth(width-2).Render(text) + ".."
}
