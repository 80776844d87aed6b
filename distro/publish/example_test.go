package publish_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
)

// Start a distribution, put an unknown key in its manifest, and check it.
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

	dir := filepath.Join(root, "bot")
	if _, err := publish.Init(ctx, home, dir, "bot"); err != nil {
		panic(err)
	}
	text := "name: bot\nversion: 1.0.0\nmaintainer: Me\n"
	if err := os.WriteFile(filepath.Join(dir, "distribution.yaml"), []byte(text), 0o644); err != nil {
		panic(err)
	}

	report, err := publish.Check(ctx, home, dir)
	if err != nil {
		panic(err)
	}
	for _, f := range report.Findings {
		if f.Severity != publish.Warning {
			fmt.Printf("%s:%d %s\n", f.Path, f.Line, f.Rule)
		}
	}
	fmt.Println("fit to publish:", report.Err() == nil)
	// Output:
	// distribution.yaml:3 manifest-unknown-key
	// fit to publish: false
}
