package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

// TestGitea runs the stories that need a real git host, all against one server.
func TestGitea(t *testing.T) {
	t.Parallel()
	gitea := gittest.ServeGitea(t)
	runScripts(t, "testdata/gitea", map[string]scriptCommand{
		// gitea signs the user in, and sets $GITEA to the address of their repositories.
		"gitea": func(ts *testscript.TestScript, neg bool, args []string) {
			usage(ts, neg || len(args) != 0, "gitea")
			ts.Setenv("GIT_ALLOW_PROTOCOL", "http")
			ts.Setenv("GITEA", gitea.URL+"/"+gitea.User)
			ts.Check(gitea.Login(ts.Getenv("HOME")))
		},
		// protect REPO lets nobody push to its main branch; "! protect" lifts that.
		"protect": func(ts *testscript.TestScript, neg bool, args []string) {
			usage(ts, len(args) != 1, "protect REPO")
			rules := "/api/v1/repos/" + gitea.User + "/" + args[0] + "/branch_protections"
			if neg {
				ts.Check(gitea.Request(t.Context(), "DELETE", rules+"/main", ""))
			} else {
				ts.Check(gitea.Request(t.Context(), "POST", rules, `{"rule_name": "main"}`))
			}
		},
	})
}
