package manifest_test

import (
	"fmt"

	"github.com/hermesdistro/hermes-distro/manifest"
)

func ExampleManifest_Accepts() {
	m := manifest.Manifest{Name: "research-bot", HermesRequires: ">=0.18.0"}
	for _, version := range []string{"0.17.4", "0.18.2"} {
		ok, err := m.Accepts(version)
		if err != nil {
			panic(err)
		}
		fmt.Println(version, ok)
	}
	// Output:
	// 0.17.4 false
	// 0.18.2 true
}

func ExampleManifest_Marshal() {
	m := manifest.Manifest{Name: "research-bot", Version: "1.2.0", License: "MIT"}
	fmt.Printf("%s", m.Marshal())
	// Output:
	// name: research-bot
	// version: 1.2.0
	// license: MIT
}
