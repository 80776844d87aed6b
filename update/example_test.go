package update_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/update"
)

// The author changes the first line, and the recipient the last. Both survive.
func ExamplePlan() {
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
	write := func(dir, name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			panic(err)
		}
	}

	source, err := os.MkdirTemp("", "bot")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(source)
	write(source, "distribution.yaml", "name: bot\nversion: 1.0.0\n")
	write(source, "SOUL.md", "Cite a source.\nBe brief.\nWrite in English.\n")
	plan, err := install.Install(ctx, home, distro.Source{Location: source}, install.Options{})
	if err != nil {
		panic(err)
	}
	if _, err := plan.Apply(ctx); err != nil {
		panic(err)
	}

	write(plan.Dir, "SOUL.md", "Cite a source.\nBe brief.\nWrite in French.\n")
	write(source, "distribution.yaml", "name: bot\nversion: 1.1.0\n")
	write(source, "SOUL.md", "Cite two sources.\nBe brief.\nWrite in English.\n")

	plan, err = update.Plan(ctx, home, "bot", update.Options{})
	if err != nil {
		panic(err)
	}
	if _, err := plan.Apply(ctx); err != nil { // install.ErrConflict, had both changed one line
		panic(err)
	}
	soul, err := os.ReadFile(filepath.Join(plan.Dir, "SOUL.md"))
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s to %s\n%s", plan.From.Version, plan.To.Version, soul)
	// Output:
	// 1.0.0 to 1.1.0
	// Cite two sources.
	// Be brief.
	// Write in French.
}
