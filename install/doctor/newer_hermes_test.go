package doctor_test

import (
	"path/filepath"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
)

// as returns the world with another version of Hermes; "" is an unknown one.
func (w world) as(version string, environ ...string) world {
	environ = append(environ, "HOME="+filepath.Dir(w.home.Root()), "HERMES_HOME="+w.home.Root())
	home, err := distro.Open(distro.Config{Environ: environ, HermesVersion: version})
	w.ok(err)
	w.Cleanup(func() { home.Close() })
	return world{w.T, home}
}

func TestFaultsOfOlderHermesOnly(t *testing.T) {
	w := newWorld(t)
	w.put("a/config.yaml", "mcp_servers: {s: {command: uvx, args: ['${userHome}${/}x'], env: {OPTION: '${OPTION}'}}}",
		"a/SOUL.md", "Fetch it with curl $API_URL.", "a/.env", "\xff\xfeA\x00=\x001\x00", "leftover/cron/jobs.json", "{")
	w.want(w.as("0.18.2").check(), "error env-encoding a", "error file-invalid leftover", "error mcp-command-missing a",
		"error mcp-variable-missing a|userHome and OPTION", "error soul-blocked a")
	w.want(w.as("0.20.3").check("a"), "error mcp-command-missing a", "error mcp-variable-missing a|for OPTION", "error soul-blocked a")
	w.want(w.as("0.23.0").check(), "warning mcp-variable-missing a|leaves OPTION out")
	w.want(w.as("").check(), "warning mcp-variable-missing a", "warning soul-blocked-older a")
}

func TestManagedEnv(t *testing.T) {
	w := newWorld(t)
	w.put("a/config.yaml", localModel, "a/.env", "KEY=\n", "a/distribution.yaml", "{name: a, env_requires: [{name: KEY}]}", "../managed/.env", "KEY=k\n")
	w.want(w.check(), "error env-missing a")
	w.want(w.as("0.18.2", "HERMES_MANAGED_DIR="+w.path("../managed")).check())
}

func TestConfigFaults(t *testing.T) {
	w := newWorld(t)
	w.put("a/config.yaml", "provider: {name: x}\nplugins: {enabled: notes}\n")
	w.want(w.check(), "error config-plugins a|config.yaml:2", "error config-provider a|config.yaml:1")
	w.want(w.as("0.23.0", "HERMES_CONFIG_BACKEND=remote").check(), "advice config-remote default,a")
}

func TestJobWithItsOwnZone(t *testing.T) {
	w := newWorld(t)
	w.put("a/cron/jobs.json", `[{"id": "j", "timezone": "Asia/Tokyo", "schedule": {"kind": "cron", "expr": "0 3 * * *"}}]`)
	week, findings := w.open().Week(now)
	w.want(findings, "warning cron-time-zone a|Asia/Tokyo")
	if got := week.Jobs[0].Runs[0]; got.Hour() != 3 {
		t.Errorf("the first run is at %v, want 03:00 UTC", got)
	}
}
