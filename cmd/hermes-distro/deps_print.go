package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/deps"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// pickSkills lists what a source has and, on a terminal, asks which to take.
func (a *app) pickSkills(ctx context.Context, from distro.Origin, offers []deps.Offer) ([]string, error) {
	selectors := make([]string, len(offers))
	for i, o := range offers {
		selectors[i] = o.Name
		if slices.ContainsFunc(offers, func(other deps.Offer) bool { return other.Name == o.Name && other != o }) {
			selectors[i] = "./" + o.Path
		}
	}
	list := func(p *printer) {
		p.line("%s (%s) has %s:", bold(sourceOf(from)), placeOf(from), count(len(offers), "skill"))
		rows := make([]row, len(offers))
		for i, o := range offers {
			rows[i] = row{dim(strconv.Itoa(i + 1)), selectors[i], licenseOf(o.License), dim(clip(o.Description, 50))}
		}
		p.table("  ", rows)
	}
	if a.yes || a.json || !isTerminal(a.stdin) {
		result := struct {
			From   distro.Origin `json:"from"`
			Skills []deps.Offer  `json:"skills"`
		}{from, offers}
		return nil, a.show(result, func() {
			list(a.out)
			a.out.line("\nNothing was added. Choose with --skill NAME.")
		})
	}
	list(a.out)
	for {
		answer, err := a.askText(ctx, "Which skills? Give names or numbers, or nothing to stop:")
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		picked := strings.Fields(strings.ReplaceAll(answer, ",", " "))
		for i, word := range picked {
			if n, err := strconv.Atoi(word); err == nil && n >= 1 && n <= len(offers) {
				picked[i] = selectors[n-1]
			}
		}
		unknown := slices.IndexFunc(picked, func(word string) bool { return !slices.Contains(selectors, word) })
		if unknown < 0 {
			return picked, nil
		}
		a.warn(fmt.Sprintf("%q is not in the list%s", picked[unknown], problem.DidYouMean(picked[unknown], selectors)))
	}
}

func (a *app) printDependencies(name string, entries []deps.Entry) {
	if len(entries) == 0 {
		a.out.line("%s has no dependencies. Add one with: hermes-distro deps add SOURCE", bold(name))
	}
	for i, e := range entries {
		if i > 0 {
			a.out.line("")
		}
		title := e.Name
		if e.Base {
			title += " (the base)"
		}
		if e.Locked != nil {
			title += " " + versionOf(e.Locked)
		}
		a.out.line("%s %s %s", bold(title), dim("from"), distro.Source{Location: e.Source, Ref: e.Ref}.String())
		switch {
		case e.Stale:
			a.out.line("  %s", yellow("the manifest and the lock disagree; run hermes-distro deps update"))
		case e.Update != nil:
			a.out.line("  %s %s", yellow("outdated:"), step(e.Locked, e.Update))
		case !e.Unchecked:
			a.out.line("  %s", green("up to date"))
		}
		if e.Newer != "" {
			a.out.line("  version %s is held back by the ref", e.Newer)
		}
		var rows []row
		for _, s := range e.Skills {
			rows = append(rows, row{s.Name, licenseOf(s.License), dim(cmp.Or(s.From.Source, s.Path))})
		}
		a.out.table("  ", rows)
		a.printEdits(e)
	}
}

func (a *app) printEdits(e deps.Entry) {
	list := func(label string, paths []string) {
		if !a.verbose {
			paths = abridge(paths)
		}
		if len(paths) > 0 {
			a.out.list(yellow(label), paths)
		}
	}
	list("edited", e.Edited)
	list("deleted", e.Deleted)
}

func (a *app) printTrace(found *deps.Trace) {
	e := found.From
	if e == nil {
		a.out.line("%s is your own.", bold(found.Path))
		return
	}
	name := e.Name
	if e.Base {
		name = "the base " + name
	}
	a.out.line("%s comes from %s", bold(found.Path), name)
	rows := []row{{dim("source"), e.Source + " (" + placeOf(*e.Locked) + ")"}}
	if signature := signatureOf(*e.Locked); signature != "" {
		rows = append(rows, row{dim("signature"), signature})
	}
	if s := found.Skill; s != nil {
		rows = append(rows, row{dim("skill"), s.Name + ", in " + s.Path}, row{dim("licence"), licenseOf(s.License)})
		if s.From.Source != "" {
			rows = append(rows, row{dim("first from"), s.From.Source + " (" + s.From.Path + ", commit " + short(s.From.Commit) + ")"})
		}
	}
	a.out.table("  ", rows)
	a.printEdits(*e)
	if len(e.Edited)+len(e.Deleted) == 0 {
		a.out.line("  not edited")
	}
}
