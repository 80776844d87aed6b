package archive_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing/fstest"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install/archive"
)

// Export a profile without its key, and import it under another name.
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
	err = os.CopyFS(filepath.Join(root, "profiles", "bot"), fstest.MapFS{
		"SOUL.md": {Data: []byte("Be brief.\n")},
		".env":    {Data: []byte("API_KEY=mine\n")},
	})
	if err != nil {
		panic(err)
	}

	exported, err := archive.Export(ctx, home, "bot", archive.ExportOptions{Output: root})
	if err != nil {
		panic(err)
	}
	fmt.Println(filepath.Base(exported.File), "holds", exported.Paths)

	file, err := archive.Open(ctx, exported.File)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	plan, err := file.Import(ctx, home, "twin")
	if err != nil {
		panic(err)
	}
	if _, err := plan.Apply(ctx); err != nil {
		panic(err)
	}
	fmt.Println("imported", plan.Profile)
	// Output:
	// bot.tar.gz holds [SOUL.md]
	// imported twin
}
