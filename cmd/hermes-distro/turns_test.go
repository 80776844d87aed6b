package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestUpdatesToDifferentVersionsTakeTurns(t *testing.T) {
	t.Parallel()
	const versions = 4
	repo, home := gittest.New(t), t.TempDir()
	for n := range versions + 1 {
		version := fmt.Sprintf("1.%d.0", n)
		repo.Release("v"+version, gittest.Files{"distribution.yaml": "name: bot\nversion: " + version + "\n", "SOUL.md": version + "\n"})
	}
	run := func(args ...string) string {
		out, err := inHome(home, args...).CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", args, err, out)
		}
		return string(out)
	}
	run("install", repo.URL()+"#v1.0.0", "-y")
	var all sync.WaitGroup
	for n := range versions {
		all.Go(func() { run("update", "bot", "-y", "--ref", fmt.Sprintf("v1.%d.0", n+1)) })
	}
	all.Wait()

	soul, err := os.ReadFile(filepath.Join(home, "profiles", "bot", "SOUL.md"))
	if status := run("status", "bot"); err != nil || !strings.Contains(status, "is as release "+strings.TrimSpace(string(soul))) {
		t.Errorf("SOUL.md is %q (%v), and status says %q", soul, err, status)
	}
	if changes, _ := os.ReadDir(filepath.Join(home, "profiles", "bot", "local", "hermes-distro", "history")); len(changes) != versions+1 {
		t.Errorf("history has %d changes", len(changes))
	}
}
