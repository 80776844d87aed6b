package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// TestFormat1 works on copies of homes that earlier versions wrote, from format 1 on.
func TestFormat1(t *testing.T) {
	runScripts(t, "testdata/compatibility", map[string]scriptCommand{
		"exported": secretCommands["exported"],
		"field":    cmdField,
		// fixture NAME copies that folder of testdata, and makes its home the Hermes home.
		"fixture": func(ts *testscript.TestScript, neg bool, args []string) {
			usage(ts, neg || len(args) != 1, "fixture NAME")
			ts.Check(os.CopyFS(ts.MkAbs("fixture"), os.DirFS("testdata/"+args[0])))
			ts.Check(os.Rename(ts.MkAbs("fixture/home"), ts.Getenv("ROOT")))
		},
		// serve NAME... makes the fixture's sources reachable at https://git.example.com/.
		"serve": func(ts *testscript.TestScript, neg bool, args []string) {
			usage(ts, neg || len(args) == 0, "serve NAME...")
			ts.Check(ts.Exec("git", "config", "--global", "url."+ts.Getenv("WORK_URL")+"/served/.insteadOf", "https://git.example.com/"))
			for _, name := range args {
				repo := ts.MkAbs("served/" + name + ".git")
				ts.Check(ts.Exec("git", "init", "-q", "--bare", "--template=", repo))
				cmd := exec.Command("git", "--git-dir", repo, "fast-import", "--quiet")
				cmd.Env, cmd.Stdin = gittest.Environ(ts.Getenv("HOME")), strings.NewReader(ts.ReadFile("fixture/sources/"+name+".txt"))
				ts.Check(cmd.Run())
			}
		},
	})
}
