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
