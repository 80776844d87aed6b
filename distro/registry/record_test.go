package registry

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestPublishingKeepsWhatTheKeeperWrote(t *testing.T) {
	w := newWorld(t)
	first := w.publish("1.0.0", "")
	w.edit("releases:\n", "Keywords: [review] # by hand\nReleases:\n  # the first\n")
	second := w.publish("2.0.0", "")
	backport := w.publish("1.0.1", "")
	w.apply(w.set().PlanYank(t.Context(), "acme/bot", "1.0.0", ""))
	w.equal(w.entry(), fmt.Sprintf(`format: 1
name: bot
source: %s
description: Reviews at 2.0.0
skills:
  - diff-triage
variables:
  - TOKEN
Keywords: [review] # by hand
Releases:
  # the first
  - version: 1.0.0
    tag: v1.0.0
    commit: %s
    yanked: true
  - version: 2.0.0
    tag: v2.0.0
    commit: %s
  - version: 1.0.1
    tag: v1.0.1
    commit: %s
`, w.bot.URL(), first, second, backport))

	again, err := w.set().PlanRelease(t.Context(), w.publication("2.0.0"))
	w.ok(err)
	w.equal(again.Needed, false)
}

func TestPublishingAtOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: waits between retries of a push")
	}
	w := newWorld(t)
	w.keeper.Git("config", "core.bare", "true")
	var changes []*Change
	for _, version := range []string{"1.0.0", "1.1.0", "1.2.0", "1.3.0"} {
		w.tag(version, "")
		author := &world{t, t.TempDir(), w.keeper, w.bot}
		c, err := Attach(author.set().home, map[string]string{"acme": w.keeper.URL()}).PlanRelease(t.Context(), w.publication(version))
		w.ok(err)
		changes = append(changes, c)
	}
	w.ok(parallel.Each(t.Context(), parallel.Network, len(changes), func(i int) error { return changes[i].Apply(t.Context()) }))
	w.equal(strings.Count(w.keeper.Git("show", "main:profiles/bot.yaml"), "commit:"), 4)
	w.equal(w.keeper.Git("rev-list", "--count", "main"), "5")
}

func TestPublishingToABranch(t *testing.T) {
	w := newWorld(t)
	gittest.Files{".git/hooks/update": "#!/bin/sh\ntest $1 != refs/heads/main\n"}.Write(t, w.keeper.Dir)
	w.tag("1.0.0", "")
	p := w.publication("1.0.0")
	c, err := w.set().PlanRelease(t.Context(), p)
	w.ok(err)
	w.fails(c.Apply(t.Context()), "cannot push to", "hook declined", "--branch")

	p.Branch = "a b"
	w.fails(errOf(w.set().PlanRelease(t.Context(), p)), "name of a branch")
	p.Branch = "review/bot"
	w.apply(w.set().PlanRelease(t.Context(), p))
	w.fails(errOf(w.resolve("acme/bot", plain)), "has no profile bot")
	w.keeper.Git("merge", "--ff-only", p.Branch)
	w.equal(w.install("acme/bot").Version, "1.0.0")
}

func TestWhatCannotBePublished(t *testing.T) {
	w := newWorld(t)
	key, _ := w.key()
	other, public := w.key()
	w.publish("1.0.0", key)
	before := w.entry()

	w.refused(w.set().Admit(t.Context(), w.publication("1.0.0"), true, false), "has bot 1.0.0 already")
	w.ok(w.set().Admit(t.Context(), w.publication("1.0.0"), false, true))
	w.refused(w.set().Admit(t.Context(), w.publication("1.1.0"), false, false), "--sign")
	stranger := w.publication("1.1.0")
	stranger.Source.Location += "-fork"
	w.refused(w.set().Admit(t.Context(), stranger, true, false), "belongs to "+w.bot.URL())

	w.tag("1.0.0", key)
	w.refused(errOf(w.set().PlanRelease(t.Context(), w.publication("1.0.0"))), "never changes")
	w.tag("1.1.0", other)
	w.refused(errOf(w.set().PlanRelease(t.Context(), w.publication("1.1.0"))), public)
	w.equal(w.entry(), before)
}

func TestSpellingsOfARepository(t *testing.T) {
	for location, want := range map[string]string{
		"https://Example.com/a/bot": "example.com/a/bot", "git@example.com:a/bot.git": "example.com/a/bot",
		"ssh://git@example.com:2222/a/bot.git/": "example.com/a/bot", "file:///srv/bot.git": "/srv/bot", "/srv/bot": "/srv/bot",
	} {
		if got := repositoryOf(location); got != want {
			t.Errorf("%s: got %s, want %s", location, got, want)
		}
	}
}
