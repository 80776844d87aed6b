package registry_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
)

// Start a registry, add an entry, and check it without asking its source.
func ExampleCheck() {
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

	dir := filepath.Join(root, "registry")
	if _, err := registry.Init(ctx, home, dir, "team"); err != nil {
		panic(err)
	}
	entry := `format: 1
name: writer
source: https://git.example.com/team/writer.git
releases:
  - version: 1.2.0
    tag: v1.2.0
    commit: 3f786850e387550fdab836ed7e6dc881de23001b
`
	if err := os.WriteFile(filepath.Join(dir, "profiles", "writer.yaml"), []byte(entry), 0o644); err != nil {
		panic(err)
	}

	const offline = true
	report, err := registry.Check(ctx, home, dir, offline)
	if err != nil {
		panic(err)
	}
	fmt.Println("profiles:", report.Profiles, "releases:", report.Releases, "errors:", report.Errors)
	// Output: profiles: 1 releases: 1 errors: []
}
