package main

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"
)

func TestAuthorScripts(t *testing.T) {
	runScripts(t, "testdata/author", map[string]scriptCommand{"field": cmdField, "checkout": checkout, "job": workflowJob})
}

// checkout URL FOLDER makes FOLDER what a CI job starts with: the newest commit of
// main alone, detached and without tags.
func checkout(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 2, "checkout URL FOLDER")
	url, dir := args[0], args[1]
	ts.Check(ts.Exec("git", "init", "-q", dir))
	ts.Check(ts.Exec("git", "-C", dir, "remote", "add", "origin", url))
	ts.Check(ts.Exec("git", "-C", dir, "fetch", "-q", "--no-tags", "--depth=1", "origin", "+main:refs/remotes/origin/main"))
	ts.Check(ts.Exec("git", "-C", dir, "checkout", "-q", "--detach", "origin/main"))
}

// exampleWorkflows has the file of each job.
var exampleWorkflows = map[string]string{"check": "workflows/release.yml", "publish": "workflows/release.yml", "upgrade": "deploy/upgrade-lock.yml"}

// job NAME [FLAG...] runs the shell steps of a job of an example workflow
// without a git identity, and gives the last one the flags. It leaves out the step
// that downloads this program.
func workflowJob(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) == 0, "job NAME [FLAG...]")
	data, err := os.ReadFile("../../examples/" + exampleWorkflows[args[0]])
	ts.Check(err)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	ts.Check(yaml.Unmarshal(data, &workflow))
	var script string
	for _, step := range workflow.Jobs[args[0]].Steps {
		if step.Run != "" && step.Name != "Install hermes-distro" {
			script += "\n" + strings.TrimSpace(step.Run)
		}
	}
	if script == "" {
		ts.Fatalf("job %s has no shell steps", args[0])
	}
	script = "unset GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}" + script + " " + strings.Join(args[1:], " ")
	if err := ts.Exec("bash", "-e", "-c", script); (err != nil) != neg {
		ts.Fatalf("the job ended with error %v", err)
	}
}
