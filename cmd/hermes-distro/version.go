package main

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// releaseVersion is set by the linker in a release build.
var releaseVersion string

// version is that of the release or else of the module, which the go command
// takes from git when it builds.
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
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
