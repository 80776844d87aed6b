//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/internal/testutil/modeltest"
)

// converse runs the program on a pseudo-terminal. turns are by turns a text to
// wait for and the keys to press then.
func converse(t *testing.T, cmd *exec.Cmd, turns ...string) (screen string, code int) {
	t.Helper()
	cmd.Env = append(cmd.Env, "NO_COLOR=1")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	var seen strings.Builder
	for reader := bufio.NewReader(terminal); ; {
		b, err := reader.ReadByte()
		if err != nil {
			break
		}
		seen.WriteByte(b)
		if len(turns) > 0 && strings.HasSuffix(seen.String(), turns[0]) {
			_, _ = terminal.WriteString(turns[1]) // a failure shows as a question that never comes
			turns = turns[2:]
		}
	}
	code = exitCode(cmd.Wait())
	if len(turns) > 0 {
		t.Fatalf("%q never came:\n%s", turns[0], &seen)
	}
	return seen.String(), code
}

// lendingHome has a default profile that uses a model server and has other keys too.
func lendingHome(t *testing.T, address string) (home, example string) {
	t.Helper()
	home = t.TempDir()
	gittest.Files{
		"config.yaml": fmt.Sprintf("model: {provider: lab, default: m}\nproviders:\n  lab: {api: %q, key_env: LAB_KEY}\n", address),
		".env":        "LAB_KEY=right-key\nOPENROUTER_API_KEY=not-this-key\nTELEGRAM_BOT_TOKEN=not-this-token\n",
		"keys.env":    "TAVILY_API_KEY=tavily-value\nXAI_API_KEY=not-this-either\n",
	}.Write(t, home)
	example = filepath.Join(t.TempDir(), "bot")
	if err := os.CopyFS(example, os.DirFS("../../examples/research-bot")); err != nil {
		t.Fatal(err)
	}
	return home, example
}

func profileFile(t *testing.T, home, profile, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(home, "profiles", profile, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestSetupOnATerminal(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t)
	home, example := lendingHome(t, model.URL)
	screen, code := converse(t, inHome(home, "install", example),
		"whole change] ", "y\n",
		"and copy LAB_KEY? [Y/n] ", "\n",
		"(hidden) [Enter skips]: ", "tavily-value\n",
		"Set any now? [y/N] ", "\n",
		"[a curious general reader]: ", "a Battery Chemist\n",
		"Resume it? [y/N] ", "\x03")
	if code != 130 {
		t.Errorf("exit code %d after Ctrl-C", code)
	}
	wantAll(t, screen, "at "+model.URL, "Mondays at 08:00", "answers so far are saved")
	wantAll(t, profileFile(t, home, "research-bot", "SOUL.md"), "write for a Battery Chemist.")
	wantAll(t, profileFile(t, home, "research-bot", ".env"), "LAB_KEY=right-key", "TAVILY_API_KEY=tavily-value")

	screen, code = converse(t, inHome(home, "setup", "research-bot"), "Set any now? [y/N] ", "\n", "Resume it? [y/N] ", "y\n")
	if code != 0 || strings.Contains(screen, "LAB_KEY") || strings.Contains(screen, "Answer") {
		t.Errorf("exit code %d, or a question came again:\n%s", code, screen)
	}
	wantAll(t, screen, "research-bot is ready", "active", "hermes -p research-bot chat")
	if hermes := os.Getenv("HERMES_BIN"); hermes != "" {
		wantAnswer(t, hermes, home, model)
	}
}

func TestSetupOffersDefaultsAndOldValues(t *testing.T) {
	t.Parallel()
	home, source := t.TempDir(), t.TempDir()
	gittest.Files{
		"distribution.yaml": `name: bot
env_requires: [{name: HELPDESK_TOKEN}, {name: REGION, default: eu}, {name: QUEUE, default: main}]
parameters:
  depth: {choices: [brief, full], config: skills.config.depth}
renamed: {env: {DESK_TOKEN: HELPDESK_TOKEN}}
`,
		"config.yaml": "model: {provider: xai, default: m}\nskills: {config: {depth: brief}}\n",
	}.Write(t, source)
	if out, err := inHome(home, "install", source, "-y").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	gittest.Files{"profiles/bot/.env": "DESK_TOKEN=old-value\n"}.Write(t, home)
	screen, _ := converse(t, inHome(home, "setup", "bot"),
		"[Enter skips]: ", "xai-value\n",
		"gave DESK_TOKEN? [Y/n] ", "\n",
		"[eu, or - to skip]: ", "\n",
		"[main, or - to skip]: ", "-\n",
		"full [brief]: ", "long\n",
		"full [brief]: ", "\n")
	wantAll(t, screen, "the key for https://api.x.ai/v1", "error:", "bot is not ready", "QUEUE is not set")
	wantAll(t, profileFile(t, home, "bot", ".env"), "XAI_API_KEY=xai-value", "HELPDESK_TOKEN=old-value", "REGION=eu")
}

func TestOneInstallAndHermesAnswers(t *testing.T) {
	hermes := os.Getenv("HERMES_BIN")
	if hermes == "" {
		t.Skip("HERMES_BIN is not set")
	}
	t.Parallel()
	model := modeltest.Start(t)
	home, example := lendingHome(t, model.URL)
	out, err := inHome(home, "install", example, "-y", "--model-from", "default", "--env-file", "keys.env",
		"--param", "reader=a Battery Chemist", "--resume", "all").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	wantAnswer(t, hermes, home, model)
}

// wantAnswer has a real Hermes run the example as the tests above set it up.
func wantAnswer(t *testing.T, hermes, home string, model *modeltest.Server) {
	t.Helper()
	if out, err := exec.Command("grep", "-rl", "not-this-", filepath.Join(home, "profiles")).Output(); exitCode(err) != 1 {
		t.Errorf("another key was copied: %s %v", out, err)
	}
	run := func(args ...string) string {
		out, err := command(home, hermes, append([]string{"-p", "research-bot"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("hermes %q: %v\n%s", args, err, out)
		}
		return string(out)
	}
	wantAll(t, run("chat", "-q", "Hello"), modeltest.Answer)
	var sent strings.Builder
	for _, r := range model.Requests() {
		if r.Authorization != "Bearer right-key" {
			t.Errorf("the key was %q", r.Authorization)
		}
		fmt.Fprint(&sent, r.Messages)
	}
	wantAll(t, sent.String(), "write for a Battery Chemist.")
	wantAll(t, run("cron", "list"), "weekly-digest [active]")
}
