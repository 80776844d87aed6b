package team_test

import (
	"context"
	"fmt"
	"os"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/update/team"
)

func ExampleSync() {
	ctx := context.Background()
	root, err := os.MkdirTemp("", "hermes")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(root)
	home, err := distro.Open(distro.Config{Environ: append(os.Environ(), "HERMES_HOME="+root), HermesVersion: "0.18.2"})
	if err != nil {
		panic(err)
	}
	defer home.Close()
	dir, err := os.MkdirTemp("", "team") // a copy, because the lock is written beside the team file
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, os.DirFS("../../examples/team")); err != nil {
		panic(err)
	}

	plan, err := team.Sync(ctx, home, dir, team.Options{})
	if err != nil {
		panic(err)
	}
	for _, member := range plan.Members {
		fmt.Println(member.Action, member.Profile)
	}
	if _, err := plan.Apply(ctx); err != nil {
		panic(err)
	}
	// Output:
	// install team/handoffs
	// install team/libraries/house-skills
	// install engineer
	// install orchestrator
	// install researcher
	// install writer
}
