// Package doctor looks for trouble in a home's profiles and between them,
// whoever installed them.
//
// Start with [Open]. Nothing here writes a file, and only [Exam.Connect] runs a
// program or uses the network. No result holds the value of a key.
package doctor

import (
	"context"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// Exam is a look at some profiles, with their settings as [Open] read them.
type Exam struct {
	home   hermes.Home
	all    []*profile
	chosen []*profile
}

// Open reads the named profiles, or all if none is named. The others are still
// read for comparison. A file that is broken is a finding, not an error.
func Open(home *distro.Home, names ...string) (*Exam, error) {
	known, err := install.Names(home)
	if err != nil {
		return nil, err
	}
	wanted, err := target.Choose(known, names)
	if err != nil {
		return nil, err
	}
	e := &Exam{home: home.Hermes()}
	for _, name := range known {
		p := readProfile(home, name)
		e.all = append(e.all, p)
		if slices.Contains(wanted, name) {
			e.chosen = append(e.chosen, p)
		}
	}
	return e, nil
}

// Profiles returns the names of the profiles under examination.
func (e *Exam) Profiles() []string {
	names := []string{}
	for _, p := range e.chosen {
		names = append(names, p.Name)
	}
	return names
}

// Check runs every check and returns the findings, the worst first. Jobs of a
// profile that names no time zone run in that of now. It fails only if ctx ends.
func (e *Exam) Check(ctx context.Context, now time.Time) ([]Finding, error) {
	var r report
	for _, p := range e.chosen {
		p.checkState(&r)
		p.checkStore(&r)
		p.checkSaved(&r)
		p.checkEnv(&r)
		p.checkReady(&r)
		p.checkSoul(ctx, &r)
		p.checkServers(&r)
		p.checkLinks(&r)
	}
	if len(e.chosen) == len(e.all) {
		checkProfileLinks(e.home, &r)
	}
	checkTokens(e.all, &r)
	checkSkills(ctx, e.all, &r)
	newCalendar(e.all, now, &r).checkCollisions(&r)
	return e.concerning(r), ctx.Err()
}

// concerning returns the findings about the chosen profiles, ready to show.
func (e *Exam) concerning(r report) []Finding {
	if names := e.Profiles(); len(names) < len(e.all) {
		r = slices.DeleteFunc(r, func(f Finding) bool {
			return !slices.ContainsFunc(f.Profiles, func(name string) bool { return slices.Contains(names, name) })
		})
	}
	return r.merged()
}
