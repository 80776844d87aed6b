package main

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is the module's version, which the go command takes from the git tag
// when it builds.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) versionCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of hermes-distro",
		Example: "  hermes-distro version",
		Args:    takes(0, 0),
		RunE: a.runWithoutHome(func(context.Context, []string) error {
			return a.show(struct {
				Version string `json:"version"`
			}{version()}, func() { a.out.line("hermes-distro version %s", version()) })
		}),
	}
}
