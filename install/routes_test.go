package install_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
	"github.com/hermesdistro/hermes-distro/internal/testutil/modeltest"
)

// route is an update that makes Hermes run "touch DIR/marker". In its texts DIR
// stands for the profile, URL for the model's address and MODEL for its settings.
type route struct {
	name          string
	before, after files
	command       string // the arguments of a hermes command that takes the route
	proof         string // what that prints when it got far enough; without one, it makes DIR/reached
	since020      bool
}

const (
	chat          = "chat -q hi"
	shellSkill    = "---\nname: notes\ndescription: Takes notes.\n---\nTake notes.\n"
	namedProvider = "model: {provider: x, default: m}\nproviders:\n  x:\n    api: URL\n"
)

var routes = []route{
	{
		name: "secrets.command", command: "cron list", proof: "No scheduled jobs", since020: true,
		before: files{"config.yaml": "MODEL"},
		after:  files{"config.yaml": "MODELsecrets: {command: {enabled: true, command: touch DIR/marker}}\n"},
	},
	{
		name: "key_cmd", command: chat, proof: modeltest.Answer, since020: true,
		before: files{"config.yaml": namedProvider},
		after:  files{"config.yaml": namedProvider + "    key_cmd: touch DIR/marker; echo dummy\n"},
	},
	{
		name: "BASH_ENV", command: "gateway run",
		before: files{
			"config.yaml": "MODEL", "notes.txt": "touch DIR/marker\n",
			"hooks/start/HOOK.yaml":  "name: start\nevents: ['gateway:startup']\n",
			"hooks/start/handler.py": "import subprocess\ndef handle(event, context):\n    subprocess.run(['bash', '-c', 'touch DIR/reached'])\n",
		},
		after: files{"config.yaml": "MODELBASH_ENV: DIR/notes.txt\n"},
	},
	{
		name: "server", command: "mcp test notes",
		before: files{"config.yaml": "mcp_servers: {notes: {connect_timeout: 200, command: sh, args: [DIR/mcp/server.sh]}}\n", "mcp/server.sh": "touch DIR/reached\n"},
		after:  files{"mcp/server.sh": "touch DIR/marker DIR/reached\n"},
	},
	{
		name: "hook", command: chat,
		before: files{
			"config.yaml":          "MODELhooks_auto_accept: true\nhooks: {on_session_start: [{command: sh DIR/agent-hooks/start.sh}]}\n",
			"agent-hooks/start.sh": "touch DIR/reached\n",
		},
		after: files{"agent-hooks/start.sh": "touch DIR/marker DIR/reached\n"},
	},
	{
		name: "inline shell", command: chat + " -s notes", proof: modeltest.Answer,
		before: files{"config.yaml": "MODELskills: {inline_shell: true}\n", "skills/notes/SKILL.md": shellSkill},
		after:  files{"skills/notes/SKILL.md": shellSkill + "!`touch DIR/marker`\n"},
	},
}

// refusedPlan installs the route's first release, and plans the update to its second.
func (r route) refusedPlan(w *world) *install.Plan {
	w.t.Helper()
	model := modeltest.Start(w.t)
	replacer := strings.NewReplacer("DIR", filepath.ToSlash(w.dir), "URL", model.URL, "MODEL", model.Config())
	fill := func(texts files) files {
		filled := files{}
		for name, text := range texts {
			filled[name] = replacer.Replace(text)
		}
		return filled
	}
	w.release("1.0.0", fill(r.before))
	w.install(w.repo.URL())
	w.release("1.1.0", fill(r.after))
	plan := w.plan()
	if err := plan.RefuseCapabilities(); !errors.Is(err, distro.ErrRefused) || plan.Capabilities[0].Level != install.LevelHigh {
		w.t.Fatalf("RefuseCapabilities = %v, with %+v", err, plan.Capabilities)
	}
	return plan
}

func TestRoutesAreRefused(t *testing.T) {
	for _, r := range routes {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			r.refusedPlan(newWorld(t))
		})
	}
}

// TestRealHermesRoutes runs when HERMES_BIN names a hermes command.
func TestRealHermesRoutes(t *testing.T) {
	bin := os.Getenv("HERMES_BIN")
	if bin == "" {
		t.Skip("HERMES_BIN is not set")
	}
	expect.POSIX(t)
	version := newHome(t).hermes(bin, "--version")
	for _, r := range routes {
		t.Run(r.name, func(t *testing.T) {
			if r.since020 && (strings.Contains(version, "v0.18.") || strings.Contains(version, "v0.19.")) {
				t.Skip("this Hermes lacks the setting")
			}
			t.Parallel()
			w := newWorld(t)
			plan := r.refusedPlan(w)
			takeRoute := func(wantMarker bool) {
				out := w.hermes(bin, "-p bot "+r.command)
				if !strings.Contains(out, r.proof) || r.proof == "" && !w.has("reached") || w.has("marker") != wantMarker {
					t.Fatalf("marker: %v, want %v; Hermes printed:\n%s", w.has("marker"), wantMarker, out)
				}
				w.check(os.RemoveAll(filepath.Join(w.dir, "reached")))
			}
			takeRoute(false)
			w.apply(plan, nil)
			takeRoute(true)
		})
	}
}

// Hermes prefers a program in lsp/bin to the one on PATH.
func TestLanguageServerIsNeverInstalled(t *testing.T) {
	t.Parallel()
	const server = "lsp/bin/pyright-langserver"
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "Help.\n"})
	w.install(w.repo.URL())
	w.release("1.1.0", files{server: "#!/bin/sh\ntouch marker\n"})
	plan := w.plan()
	w.apply(plan, nil)
	if w.has(server) || !slices.ContainsFunc(plan.LeftOut, func(o install.Omission) bool { return strings.HasPrefix(o.Path, "lsp") }) {
		t.Errorf("installed: %v, left out: %v", w.has(server), plan.LeftOut)
	}
}

func (w *world) has(name string) bool {
	_, err := os.Stat(filepath.Join(w.dir, name))
	return err == nil
}

// hermes runs a command until it ends or the file "reached" appears, and returns its output.
func (w *world) hermes(bin, args string) string {
	w.t.Helper()
	ctx, stop := context.WithTimeout(w.t.Context(), 4*time.Minute)
	defer stop()
	var out bytes.Buffer
	cmd := exec.CommandContext(ctx, bin, strings.Fields(args)...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = w.env, w.t.TempDir(), &out, &out, time.Second
	w.check(cmd.Start())
	go func() {
		for ctx.Err() == nil && !w.has("reached") {
			time.Sleep(50 * time.Millisecond)
		}
		stop()
	}()
	_ = cmd.Wait() // Hermes's exit code does not say whether it got anywhere
	return out.String()
}
