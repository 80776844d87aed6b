package team

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// choose checks the names and keys in opts, and marks the entries that Only leaves out.
func (all entries) choose(ctx context.Context, home *distro.Home, at paths, opts Options) error {
	var names []string
	for _, e := range all {
		names = append(names, e.name)
		e.skipped = len(opts.Only) > 0 && !slices.ContainsFunc(opts.Only, e.isCalled)
	}
	for _, name := range slices.Concat(opts.Only, opts.Upgrade) {
		if !slices.ContainsFunc(all, func(e *entry) bool { return e.isCalled(name) }) {
			return problem.Usage("%s has no entry %q%s", at.file, name, problem.DidYouMean(name, names))
		}
		if !slices.ContainsFunc(all, func(e *entry) bool { return e.isCalled(name) && !e.skipped }) {
			return problem.Usage("%s is to be upgraded, but --only leaves it out", name)
		}
	}
	for _, library := range all {
		uses := func(e *entry) bool {
			return !e.skipped && slices.Contains(e.overrides.SkillDirs, toRoot+library.target)
		}
		if library.skipped && slices.ContainsFunc(all, uses) {
			p, err := install.Open(ctx, home, library.target)
			library.skipped = !errors.Is(err, install.ErrNotFound) && (err != nil || p.Receipt != nil)
		}
	}
	return all.take(ctx, home, opts.Take)
}

// take gives each entry the keys at which the team's value is to win. It fails for
// one that no layer sets.
func (all entries) take(ctx context.Context, home *distro.Home, typed []string) error {
	if len(typed) == 0 {
		return nil
	}
	keys := slices.Clone(typed)
	for i, key := range keys {
		if strings.EqualFold(key, payload.SoulKey) || strings.EqualFold(key, hermes.SoulFile) {
			keys[i] = payload.SoulKey
		}
	}
	var known []string
	for _, e := range all {
		if !e.skipped {
			e.overrides.Take = keys
			known = append(known, e.keys(ctx, home)...)
		}
	}
	slices.Sort(known)
	known = slices.Compact(known)
	for _, key := range keys {
		if slices.ContainsFunc(known, func(k string) bool { return keyed.Within(k, key) }) {
			continue
		}
		err := problem.Usage("the team file sets no %q for these profiles%s", key, problem.DidYouMean(key, known))
		if known != nil {
			err = err.Hint("it sets: %s", strings.Join(known, ", "))
		}
		return err
	}
	return nil
}

// keys lists what the entry's layers set, also through a parameter of the installed release.
func (e *entry) keys(ctx context.Context, home *distro.Home) (keys []string) {
	for _, key := range e.overrides.Keys() {
		keys = append(keys, key.String())
	}
	if e.overrides.Soul != "" {
		keys = append(keys, payload.SoulKey)
	}
	p, err := install.Open(ctx, home, e.target)
	if err != nil || p.Manifest == nil { // planning reports a fault
		return keys
	}
	for name, declared := range p.Manifest.Parameters {
		name = strings.ToLower(name)
		if declared.Config != "" && e.overrides.Answers[name]+e.overrides.DefaultAnswers[name] != "" {
			keys = append(keys, declared.Config)
		}
	}
	return keys
}
