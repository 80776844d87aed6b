package distro_test

import (
	"context"
	"fmt"
	"os"

	"github.com/hermesdistro/hermes-distro/distro"
)

func ExampleHome_ParseSource() {
	home, err := distro.Open(distro.Config{Environ: os.Environ()})
	if err != nil {
		panic(err)
	}
	defer home.Close()

	src, err := home.ParseSource("git.example.com/team/agents//writer#^1.2")
	if err != nil {
		panic(err)
	}
	fmt.Println(src.Location)
	fmt.Println(src.Dir, src.Ref)
	// Output:
	// https://git.example.com/team/agents
	// writer ^1.2
}

// A git URL resolves in the same way, and follows its version tags.
func ExampleHome_Resolve() {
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
	release, err := home.Resolve(context.Background(), src, distro.ResolveOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println(release.Name, release.Version, "follows the", release.Follows)
	// Output: research-bot 1.0.0 follows the directory
}
