package install_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
)

// Install a distribution, then ask what its recipient has changed.
func Example() {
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

	src, err := home.ParseSource("../examples/research-bot")
	if err != nil {
		panic(err)
	}
	plan, err := install.Install(ctx, home, src, install.Options{})
	if err != nil {
		panic(err)
	}
	for _, c := range plan.Capabilities { // what to show before going on
		if c.Kind == "mcp-server" {
			fmt.Println(c.Change, c.Kind, c.Name)
		}
	}
	if _, err := plan.Apply(ctx); err != nil {
		panic(err)
	}

	if err := os.WriteFile(filepath.Join(plan.Dir, "SOUL.md"), []byte("Be brief.\n"), 0o644); err != nil {
		panic(err)
	}
	profile, err := install.Open(ctx, home, "research-bot")
	if err != nil {
		panic(err)
	}
	changes, err := profile.Status(ctx)
	if err != nil {
		panic(err)
	}
	for _, c := range changes {
		fmt.Println(c.Kind, c.Path)
	}
	// Output:
	// new mcp-server github
	// edited SOUL.md
}
