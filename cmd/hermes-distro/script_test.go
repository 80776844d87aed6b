package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"hermes-distro": main})
}

// runScripts runs the command-line stories in dir. Each has an empty home, with
// the Hermes root in $ROOT and its profiles in $PROFILES. To git,
// https://github.com/ is the folder $WORK/github, and no other host exists.
func runScripts(t *testing.T, dir string, extra map[string]scriptCommand) {
	t.Helper()
	commands := map[string]scriptCommand{"exits": exits, "release": release, "snapshot": snapshot, "replace": replace, "append": appendLine}
	maps.Copy(commands, extra)
	condition := func(name string) (bool, error) {
		if name != "hermes" {
			return false, fmt.Errorf("unknown condition %q", name)
		}
		return os.Getenv("HERMES_BIN") != "", nil
	}
	testscript.Run(t, testscript.Params{Dir: dir, Setup: setUpScript, Cmds: commands, Condition: condition, RequireExplicitExec: true})
}

type scriptCommand = func(ts *testscript.TestScript, neg bool, args []string)

// quickScripts are the only ones that run under -short.
var quickScripts = []string{"check", "env", "format1_offline", "library", "round_trip", "update_merge"}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow: starts the program many times, or waits for a time limit")
	}
}

func setUpScript(env *testscript.Env) error {
	if name := strings.TrimPrefix(filepath.Base(env.WorkDir), "script-"); testing.Short() && !slices.Contains(quickScripts, name) {
		env.T().Skip("slow: starts the program many times")
	}
	home := filepath.Join(env.WorkDir, "home")
	for _, entry := range gittest.Environ(home) {
		if name, value, _ := strings.Cut(entry, "="); env.Getenv(name) == "" || name == "HOME" || name == "USERPROFILE" {
			env.Setenv(name, value)
		}
	}
	root := filepath.Join(home, ".hermes")
	if filepath.Separator != '/' {
		root = filepath.Join(home, "hermes")
	}
	url := "file:///" + strings.TrimPrefix(filepath.ToSlash(env.WorkDir), "/")
	env.Setenv("ROOT", root)
	env.Setenv("PROFILES", filepath.Join(root, "profiles"))
	env.Setenv("WORK_URL", url)
	env.Setenv("HERMES_DISTRO_HERMES_VERSION", "0.18.2")
	env.Setenv("GIT_ALLOW_PROTOCOL", "file")
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	if err := os.MkdirAll(home, 0o755); err != nil {
		return err
	}
	config := fmt.Sprintf("[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n[url %q]\ninsteadOf = https://github.com/\n", url+"/github/")
	return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o644)
}

func usage(ts *testscript.TestScript, wrong bool, text string) {
	if wrong {
		ts.Fatalf("usage: %s", text)
	}
}

// exits CODE PROGRAM ARG... is exec with an exact exit code. With --json, it
// also checks that a failure is the result's "error".
func exits(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) < 2, "exits CODE PROGRAM ARG...")
	code := 0
	if err, exit := ts.Exec(args[1], args[2:]...), (*exec.ExitError)(nil); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	if code != 0 && args[1] == "hermes-distro" && slices.Contains(args, "--json") {
		cmdField(ts, false, []string{"stdout", "error.exit_code", args[0]})
		if n := strings.Count(ts.ReadFile("stdout"), "\n  \"error\":"); n != 1 {
			ts.Fatalf("the result has %d error fields", n)
		}
	}
}

// release REPO FOLDER [TAG [NOTES]] makes the files of FOLDER the next commit of
// the bare repository REPO, which it creates if need be, and tags it.
func release(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) < 2 || len(args) > 4, "release REPO FOLDER [TAG [NOTES]]")
	repo := ts.MkAbs(args[0])
	if _, err := os.Stat(repo); err != nil {
		ts.Check(ts.Exec("git", "init", "-q", "--bare", "--template=", repo))
	}
	git := func(rest ...string) {
		ts.Check(ts.Exec("git", append([]string{"--git-dir", repo, "--work-tree", ts.MkAbs(args[1])}, rest...)...))
	}
	ts.Check(os.RemoveAll(filepath.Join(repo, "index")))
	git("add", "-A", "-f")
	git("commit", "-q", "--allow-empty", "-m", "Change")
	if len(args) > 2 {
		git("tag", "-f", "-a", "-m", args[len(args)-1], args[2])
	}
}

// snapshot FOLDER FILE writes the name, mode and hash of every file and link in
// FOLDER to FILE, leaving out this program's own state and Hermes's cron lock.
func snapshot(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 2, "snapshot FOLDER FILE")
	var list strings.Builder
	root := ts.MkAbs(args[0])
	ts.Check(filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || d.Name() == ".jobs.lock":
			return err
		case d.IsDir() && d.Name() == "hermes-distro":
			return fs.SkipDir
		case d.IsDir():
			return nil
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = blob.Sum([]byte(ts.ReadFile(path))).String()
		}
		fmt.Fprintln(&list, filepath.ToSlash(strings.TrimPrefix(path, root)), info.Mode(), content)
		return nil
	}))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(list.String()), 0o644))
}

// replace FILE OLD NEW replaces text that must be there. \n is a line break.
func replace(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 3, "replace FILE OLD NEW")
	lines := strings.NewReplacer(`\n`, "\n")
	text, old := ts.ReadFile(args[0]), lines.Replace(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s lacks %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, old, lines.Replace(args[2]))), 0o644))
}

// append FILE LINE adds a line to a file, making it and its folder if need be.
func appendLine(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 2, "append FILE LINE")
	name := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(name), 0o755))
	text, _ := os.ReadFile(name)
	ts.Check(os.WriteFile(name, append(text, args[1]+"\n"...), 0o644))
}
