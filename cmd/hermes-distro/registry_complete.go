package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
)

// byPosition gives each argument its own candidates, and further ones none.
func byPosition(sources ...candidates) candidates {
	return func(ctx context.Context, q request) []cobra.Completion {
		if len(q.args) >= len(sources) {
			return nil
		}
		return sources[len(q.args)](ctx, q)
	}
}

func knownRegistries(_ context.Context, q request) []cobra.Completion {
	names, _ := registryNames(registry.Attach(q.home, nil))
	return names
}

func furtherRegistries(ctx context.Context, q request) []cobra.Completion {
	return slices.DeleteFunc(knownRegistries(ctx, q), func(name string) bool { return slices.Contains(q.args, name) })
}

// listedVersions offers those of the first argument that are not yanked.
func listedVersions(ctx context.Context, q request) (versions []cobra.Completion) {
	for _, ref := range refsOfSource(ctx, q) {
		if version := distro.TagVersionOf(ref); version != "" {
			versions = append(versions, version)
		}
	}
	return versions
}
