package main

import (
	"context"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/install"
)

// completeSource offers refs after a "#". Before it, it offers the names in the
// registries or, where none fits, directories.
func (a *app) completeSource(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	switch {
	case len(args) > 0:
		return nil, cobra.ShellCompDirectiveNoFileComp
	case strings.Contains(word, "#"):
		return a.completer(sourceWithRefs)(cmd, args, word)
	}
	if names, directive := a.completer(listedNames)(cmd, args, word); len(names) > 0 {
		return names, directive
	}
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func listedNames(ctx context.Context, q request) (names []cobra.Completion) {
	found, err := registry.Attach(q.home, nil).Search(ctx, registry.Query{Offline: true})
	if err != nil {
		return nil
	}
	for _, m := range found.Profiles {
		names = append(names, described(m.Registry+"/"+m.Name, m.Description))
	}
	return names
}

func sourceWithRefs(ctx context.Context, q request) []cobra.Completion {
	source, _, _ := strings.Cut(q.word, "#")
	q.args = []string{source}
	refs := refsOfSource(ctx, q)
	for i, ref := range refs {
		refs[i] = source + "#" + ref
	}
	return refs
}

func refsOfSource(ctx context.Context, q request) []cobra.Completion {
	if len(q.args) == 0 {
		return nil
	}
	src, err := q.home.ParseSource(q.args[0])
	if err != nil {
		return nil
	}
	return refsOf(ctx, q.home, src, distro.Origin{})
}

func refsOfProfile(ctx context.Context, q request, p *install.Profile) []cobra.Completion {
	switch {
	case p.Receipt != nil:
		return refsOf(ctx, q.home, p.Receipt.From(), p.Receipt.Origin)
	case p.Manifest != nil: // Hermes installed it
		q.args = []string{p.Manifest.Source}
		return refsOfSource(ctx, q)
	}
	return nil
}

// refsOf lists "latest", the version tags from the highest, and the branches.
// It goes by their names, and fetches no release.
func refsOf(ctx context.Context, home *distro.Home, src distro.Source, installed distro.Origin) []cobra.Completion {
	var tags, branches []string
	if src.Name != "" {
		if listing, err := registry.Attach(home, nil).Find(ctx, src.Registry, installed.RegistryURL, src.Name); err == nil {
			for _, release := range listing.Releases {
				if !release.Yanked {
					tags = append(tags, release.Tag)
				}
			}
		}
	} else if refs, err := home.Repo(src).Refs(ctx); err == nil {
		for _, tag := range refs.Tags {
			// In a repository of several distributions, each has its own prefix.
			if prefix := tagPrefix(tag.Name); installed.Tag == "" || prefix == "" || prefix == tagPrefix(installed.Tag) {
				tags = append(tags, tag.Name)
			}
		}
		for _, branch := range refs.Branches {
			branches = append(branches, branch.Name)
		}
	}
	if len(tags)+len(branches) == 0 {
		return nil
	}

	versions := map[string]*semver.Version{}
	tags = slices.DeleteFunc(tags, func(tag string) bool {
		var err error
		versions[tag], err = semver.NewVersion(distro.TagVersionOf(tag))
		return err != nil
	})
	slices.SortStableFunc(tags, func(a, b string) int { return versions[b].Compare(versions[a]) })
	return slices.Concat([]string{"latest"}, tags, branches)
}

// tagPrefix returns what comes before the version, such as "bots/writer/".
func tagPrefix(tag string) string {
	return strings.TrimRight(strings.TrimSuffix(tag, distro.TagVersionOf(tag)), "vV")
}

func knownRegistries(_ context.Context, q request) []cobra.Completion {
	names, _ := registryNames(registry.Attach(q.home, nil))
	return names
}

func furtherRegistries(ctx context.Context, q request) []cobra.Completion {
	return without(knownRegistries(ctx, q), q.args)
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
