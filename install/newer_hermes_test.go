package install_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func warnings(plan *install.Plan) string { return strings.Join(plan.Warnings, "\n") }

func TestReservedPathsNeverInstall(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "One.\n"})
	w.install(w.repo.Dir)
	w.edit(files{"kanban.db": "mine"})
	reserved := files{}
	for name := range strings.FieldsSeq("kanban.db memory_store.db plugin-data/a/b lsp/bin/pyright-langserver lib/libfts5_cjk.so skills/a/.ssh/config") {
		reserved[name] = "theirs"
	}
	w.release("1.1.0", reserved)
	w.apply(w.settle(w.plan(), install.Theirs()))
	w.want("kanban.db", "mine")
	for name, content := range w.contents() {
		if strings.HasSuffix(content, " theirs") {
			t.Errorf("%s is installed", name)
		}
	}
}

func TestUnsafeConfigIsSetAside(t *testing.T) {
	t.Parallel()
	for _, bad := range []string{"a: [\n", "plugins: {enabled: notes}\n"} {
		w := newWorld(t)
		w.release("1.0.0", files{"SOUL.md": "One.\n", "config.yaml": bad})
		w.install(w.repo.Dir)
		w.want("config.yaml.invalid", bad)
		expect.Equal(t, "config of a first install", w.contents()["config.yaml"], "")

		w.release("1.1.0", files{"config.yaml": "a: 1\n"})
		w.update()
		expect.Equal(t, "copy once mended", w.contents()["config.yaml.invalid"], "")

		w.release("1.2.0", files{"SOUL.md": "Two.\n", "config.yaml": bad})
		plan := w.plan()
		expect.Equal(t, "warned", strings.Contains(warnings(plan), "set aside"), true)
		expect.NoError(t, plan.RefuseCapabilities())
		w.apply(plan, nil)
		w.want("SOUL.md", "Two.\n")
		w.want("config.yaml", "a: 1\n")

		w.edit(files{"config.yaml": "a: 1\nmine: 1\n"})
		w.release("1.3.0", files{"config.yaml": "a: 2\n"})
		w.update()
		w.want("config.yaml", "a: 2\nmine: 1\n")
	}
}

func TestRunningGateway(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "One.\n"})
	w.install(w.repo.Dir)
	w.release("1.1.0", files{"SOUL.md": "Two.\n", "config.yaml": "a: 1\n", "scripts/a.sh": "date\n", "README.md": "Read."})
	pid := os.Getpid()
	record := func(file, fields string) { w.edit(files{file: fmt.Sprintf(`{"pid": %d, %s}`, pid, fields)}) }
	const shared = "../../gateway_state.json"

	for _, fields := range []string{`"served_profiles": ["other"]`, `"served_profiles": ["bot"], "gateway_state": "stopped"`} {
		record(shared, fields)
		expect.Equal(t, fields, w.plan().Gateway, nil)
	}
	record(shared, `"served_profiles": ["bot"]`)
	want := &install.Gateway{PID: pid, Profile: "default", Loads: []string{"scripts"}, NewSession: []string{"SOUL.md"}, Restart: []string{"config.yaml"}}
	expect.Equal(t, "older", w.plan().Gateway, want)

	w.env = append(w.env, "HERMES_DISTRO_HERMES_VERSION=0.23.0")
	expect.Equal(t, "newer", w.plan().Gateway.Loads, []string{"config.yaml", "scripts"})

	record("gateway.pid", `"kind": "hermes-gateway"`)
	expect.Equal(t, "its own", strings.HasSuffix(warnings(w.plan()), "restart for config.yaml: hermes -p bot gateway restart"), true)
}

func TestUninstallMentionsDesktopPlugins(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"desktop-plugins/clock/plugin.js": "1"})
	w.install(w.repo.Dir)
	plan, err := w.profile().PlanUninstall(t.Context())
	w.check(err)
	expect.Equal(t, warnings(plan), strings.Contains(warnings(plan), filepath.Join(w.home().Root(), "desktop-plugins", "clock")), true)
}
