package install_test

import (
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/wait"
	"github.com/hermesdistro/hermes-distro/update"
)

// talkingHome opens the home with a limit on waiting, and collects its warnings.
func (w *world) talkingHome(limit time.Duration) (*distro.Home, *strings.Builder) {
	w.t.Helper()
	said := &strings.Builder{}
	log := slog.New(slog.NewTextHandler(said, &slog.HandlerOptions{Level: slog.LevelWarn}))
	home, err := distro.Open(distro.Config{Environ: w.env, Timeout: limit, Log: log})
	w.check(err)
	w.t.Cleanup(func() { _ = home.Close() })
	return home, said
}

func jobsWith(prompt string) string {
	return `[{"id": "a", "prompt": "` + prompt + `", "schedule": "0 9 * * *"}]`
}

func TestAHeldLockIsNamedAndGivenUpOn(t *testing.T) {
	t.Parallel()
	for name, pattern := range map[string]string{
		"profile": "profiles/bot/" + state + "lock", "cron": "profiles/bot/cron/.jobs.lock", "store": "hermes-distro/store/*/*lock",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.release("1.0.0", files{"SOUL.md": "one\n", "cron/jobs.json": jobsWith("one")})
			w.install(w.repo.URL())
			w.edit(files{"cron/.jobs.lock": ""})
			w.release("2.0.0", files{"SOUL.md": "two\n", "cron/jobs.json": jobsWith("two")})
			home, said := w.talkingHome(2 * time.Second)
			locks, err := filepath.Glob(filepath.Join(home.Root(), pattern))
			w.check(err)
			unlock, err := txn.Lock(t.Context(), locks[0])
			w.check(err)

			before := w.contents()
			plan, err := update.Plan(t.Context(), home, "bot", update.Options{})
			if err == nil {
				_, err = plan.Apply(t.Context())
			}
			unlock()
			expect.Error(t, "update", err, locks[0])
			if !errors.Is(err, wait.ErrTimeout) || !strings.Contains(said.String(), "waiting up to 2 s") || !maps.Equal(w.contents(), before) {
				t.Errorf("update: %v; it said %q, and the profile is %q", err, said, w.contents())
			}
			w.update()
			w.want("SOUL.md", "two\n")
		})
	}
}

func TestABusyServerIsNoConflict(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	server, err := gittest.ServeHTTP(filepath.Dir(w.repo.Dir))
	w.check(err)
	defer server.Close()
	backend, err := url.Parse(server.URL)
	w.check(err)
	var busy atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(to http.ResponseWriter, r *http.Request) {
		if busy.Load() {
			http.Error(to, "slow down", http.StatusTooManyRequests)
			return
		}
		r.SetBasicAuth(server.User, server.Password)
		httputil.NewSingleHostReverseProxy(backend).ServeHTTP(to, r)
	}))
	defer front.Close()

	w.release("1.0.0", files{"SOUL.md": "one\n2\n3\n4\n"})
	w.install(front.URL + "/" + filepath.Base(w.repo.Dir) + "/.git")
	w.edit(files{"SOUL.md": "one\n2\n3\nmine\n"})
	w.release("2.0.0", files{"SOUL.md": "two\n2\n3\n4\n"})
	w.check(os.RemoveAll(filepath.Join(w.home().Root(), "hermes-distro", "store")))

	// The new release arrives, and then the server has had enough.
	home := w.home()
	profile, err := install.Open(t.Context(), home, "bot")
	w.check(err)
	release, err := home.Resolve(t.Context(), profile.Receipt.From(), distro.ResolveOptions{})
	w.check(err)
	busy.Store(true)
	_, err = profile.PlanRelease(t.Context(), release, install.MergeConfig)
	expect.Error(t, "the plan", err, "429")
	if errors.Is(err, install.ErrConflict) {
		t.Errorf("%v is a conflict", err)
	}

	busy.Store(false)
	w.update()
	w.want("SOUL.md", "two\n2\n3\nmine\n")
}
