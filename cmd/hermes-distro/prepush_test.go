package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

func TestSecretScripts(t *testing.T) { runScripts(t, "testdata/secrets", secretCommands) }

var secretCommands = map[string]scriptCommand{
	// keys sets $KEY to a key of a known shape, and $OWN to one of none.
	"keys": func(ts *testscript.TestScript, neg bool, args []string) {
		usage(ts, neg || len(args) != 0, "keys")
		ts.Setenv("KEY", secretstest.Recognisable(1)[0].Value)
		ts.Setenv("OWN", secretstest.Shapeless(1)[0].Value)
	},
	"agree": agree,
	// offpath FOLDER copies the program there, and takes it off PATH.
	"offpath": func(ts *testscript.TestScript, neg bool, args []string) {
		usage(ts, neg || len(args) != 1, "offpath FOLDER")
		has := func(dir string) bool {
			_, err := os.Stat(filepath.Join(dir, "hermes-distro"))
			return err == nil
		}
		dirs := filepath.SplitList(ts.Getenv("PATH"))
		ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(dirs[slices.IndexFunc(dirs, has)])))
		ts.Setenv("PATH", strings.Join(slices.DeleteFunc(dirs, has), string(filepath.ListSeparator)))
	},
	// exported FOLDER TEXT asserts that TEXT is in a file under FOLDER that Hermes's export would pack.
	"exported": func(ts *testscript.TestScript, neg bool, args []string) {
		usage(ts, len(args) != 2, "exported FOLDER TEXT")
		var found []string
		ts.Check(filepath.WalkDir(ts.MkAbs(args[0]), func(path string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() && !slices.Contains(strings.Split(filepath.ToSlash(path), "/"), ".env") && strings.Contains(ts.ReadFile(path), args[1]) {
				found = append(found, path)
			}
			return err
		}))
		if neg == (found != nil) {
			ts.Fatalf("the text is in %v", found)
		}
	},
}

// agree RULE refused|omitted|warned FILE... puts the files in skill a of the
// profile bot and of its source, runs each command that scans, and takes them away.
func agree(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) < 3, "agree RULE refused|omitted|warned FILE...")
	rule, outcome, names := "["+args[0]+"]", args[1], args[2:]
	git := func(args ...string) { ts.Check(ts.Exec("git", append([]string{"-C", "src"}, args...)...)) }
	copyTo := func(dir string) {
		for _, name := range names {
			appendLine(ts, false, []string{dir + "/skills/a/" + name, ts.ReadFile(name)})
		}
	}
	run := func(code, mark string, command ...string) {
		exits(ts, false, append([]string{code}, command...))
		said := ts.ReadFile("stdout") + ts.ReadFile("stderr")
		for _, name := range names {
			top, _, _ := strings.Cut(name, "/")
			if !slices.ContainsFunc(strings.Split(filepath.ToSlash(said), "\n"), func(line string) bool {
				return strings.Contains(line, "skills/a/"+top) && strings.Contains(line, mark)
			}) {
				ts.Fatalf("%v does not say %s of %s", command, mark, name)
			}
		}
		if strings.Contains(said, ts.Getenv("KEY")) || strings.Contains(said, ts.Getenv("OWN")) {
			ts.Fatalf("%v shows the value", command)
		}
	}
	copyCode, copyMark, sendCode, pushCode := "4", rule, "4", "1"
	switch outcome {
	case "omitted":
		copyCode, copyMark = "0", "credential"
	case "warned":
		copyCode, sendCode, pushCode = "0", "0", "0"
	}
	copyTo(ts.Getenv("P"))
	run(copyCode, copyMark, "hermes-distro", "export", "bot", "-v")
	run(copyCode, copyMark, "hermes-distro", "capture", "bot", "src", "-v")
	git("clean", "-qfdx")
	copyTo("src")
	git("add", "-f", "skills")
	git("commit", "-qm", "Add files")
	run(sendCode, rule, "hermes-distro", "check", "src")
	run(sendCode, rule, "hermes-distro", "publish", "src", "--bump", "minor", "--dry-run")
	run(pushCode, rule, "git", "-C", "src", "push", "--dry-run", "origin", "main")
	git("reset", "-q", "--hard", "HEAD~1")
	for _, name := range names {
		ts.Check(os.Remove(filepath.Join(ts.Getenv("P"), "skills", "a", name)))
	}
}
