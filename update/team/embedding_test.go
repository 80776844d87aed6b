package team_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/update/team"
)

func TestRelativePathsStartAtConfigDir(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "")
	botFiles("1.0.0").Write(t, filepath.Join(m.user, "agents", "bot"))
	gittest.Files{
		"hermes-team.yaml":        "profiles: {a: {source: ./agents/bot}}",
		"agents/hermes-team.yaml": "profiles: {a: {source: ./bot}}",
	}.Write(t, m.user)
	for file, folder := range map[string]string{"": "", "agents": "agents", "agents/hermes-team.yaml": "agents"} {
		plan, err := team.Sync(t.Context(), m.home(), file, team.Options{})
		check(t, err)
		same(t, filepath.Join(m.user, folder, "hermes-team.lock"), plan.Lock)
		m.apply(plan.Members[0], nil)
	}
	draft, err := team.Init(t.Context(), m.home(), "new.yaml")
	check(t, err)
	same(t, filepath.Join(m.user, "new.yaml"), draft.File)
}

// ownRegistries is a program's own implementation, with one listing.
type ownRegistries struct{ listing *distro.Listing }

func (r ownRegistries) Find(context.Context, string, string, string) (*distro.Listing, error) {
	return r.listing, nil
}

func TestSyncUsesAndKeepsTheCallersRegistries(t *testing.T) {
	t.Parallel()
	files, callers := gittest.New(t), gittest.New(t)
	list(files, newBot(t, "1.0.0"), "1.0.0")
	list(callers, newBot(t, "2.0.0"), "2.0.0")
	m := newMachine(t, "{registries: {acme: %q}, profiles: {a: {source: acme/bot}, b: {source: mine/bot}}}", files.URL())
	sync := func(home *distro.Home) {
		plan, err := team.Sync(t.Context(), home, m.dir, team.Options{})
		check(t, err)
		same(t, []string{"1.0.0", "2.0.0"}, []string{plan.Members[0].To.Version, plan.Members[1].To.Version})
		// The file's acme won for that call only.
		release, err := home.Resolve(t.Context(), distro.Source{Registry: "acme", Name: "bot"}, distro.ResolveOptions{})
		check(t, err)
		same(t, "2.0.0", release.Version)
	}
	home := m.home()
	set := registry.Attach(home, map[string]string{"Mine": callers.URL(), "ACME": callers.URL()})
	sync(home)

	listing, err := set.Find(t.Context(), "mine", "", "bot")
	check(t, err)
	home.SetRegistries(ownRegistries{listing})
	sync(home)
}

func TestAProgramGetsAdvice(t *testing.T) {
	t.Parallel()
	advises := func(err, kind error, detail, hint string) {
		t.Helper()
		details, hints := distro.Advice(err)
		same(t, true, kind == nil || errors.Is(err, kind))
		contains(t, strings.Join(details, "\n"), detail)
		contains(t, strings.Join(hints, "\n"), hint)
	}
	bot := newBot(t, "1.0.0")
	const layout = "profiles: {a: {source: %[1]q, ref: %[2]s}, b: {source: %[1]q, ref: %[2]s}}"
	m := newMachine(t, layout, bot.URL(), "^1")
	m.sync(team.Options{})
	gittest.Files{"a/SOUL.md": "Mine.\n", "b/SOUL.md": "Mine.\n"}.Write(t, m.path("profiles"))
	publish(bot, "1.1.0")
	plan, err := team.Sync(t.Context(), m.home(), m.dir, team.Options{UpgradeAll: true})
	check(t, err)
	advises(plan.Members[0].Conflicts(), install.ErrConflict, "SOUL.md", "--on-conflict")
	advises(plan.Conflicts(), install.ErrConflict, "also "+plan.Members[1].Conflicts().Error(), "--on-conflict")

	_, err = m.try(upgrade("c"))
	same(t, true, errors.Is(err, distro.ErrUsage))

	m.describe(layout, bot.URL(), "^9")
	_, err = m.try(team.Options{})
	contains(t, fmt.Sprint(err), "a: ")
	advises(err, nil, "also b: ", "--ref is the entry's ref")
}
