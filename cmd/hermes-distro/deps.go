package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/capture"
	"github.com/hermesdistro/hermes-distro/internal/deps"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// onProject is run for a command on the distribution that holds the working directory.
func (a *app) onProject(do func(ctx context.Context, p *deps.Project, args []string) error) func(*cobra.Command, []string) error {
	return a.run(func(ctx context.Context, args []string) error {
		p, err := deps.Open(ctx, a.home)
		if err != nil {
			return err
		}
		defer p.Close()
		return do(ctx, p, args)
	})
}

func (a *app) depsCmd() *cobra.Command {
	var offline bool
	cmd := &cobra.Command{
		Use:   "deps [PATH]",
		Short: "Copy skills and a base from other repositories, and update them",
		Long: `Run in a distribution's folder. List its base and its dependencies, and which of
them are edited or outdated; with PATH, say where that file came from.

The sub-commands copy files into the folder, and record their origin in
distribution.lock. They commit nothing. To override a file, edit it; to drop
one, delete it.`,
		Example: `  hermes-distro deps
  hermes-distro deps skills/writing-plans/SKILL.md`,
		Args:              takes(0, 1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: a.onProject(func(ctx context.Context, p *deps.Project, args []string) error {
			if len(args) > 0 {
				found, err := p.Trace(ctx, args[0])
				if err != nil {
					return err
				}
				return a.show(found, func() { a.printTrace(found) })
			}
			entries, failed, err := p.List(ctx, offline)
			if err != nil {
				return err
			}
			result := struct {
				Dependencies []deps.Entry `json:"dependencies"`
			}{entries}
			return cmp.Or(a.show(result, func() { a.printDependencies(p.Name(), entries) }), failed)
		}),
	}
	cmd.Flags().BoolVar(&offline, "offline", false, "do not ask the sources for newer versions")
	cmd.AddCommand(a.depsAddCmd(), a.depsUpdateCmd(), a.depsRemoveCmd())
	return cmd
}

func registerChoice(cmd *cobra.Command, choice *deps.Choice) {
	cmd.Flags().StringVar(&choice.Ref, "ref", "", "follow this `ref`: a range such as ^2, a tag, a branch, a commit or latest")
	cmd.Flags().BoolVar(&choice.AcceptMovedTag, "accept-moved-tag", false, "go on although the locked tag now names another commit")
	registerTrust(cmd, &choice.Trust)
}

func (a *app) depsAddCmd() *cobra.Command {
	var opts deps.AddOptions
	var flags planFlags
	cmd := &cobra.Command{
		Use:   "add SOURCE [--skill NAME... | --extends]",
		Short: "Copy skills, or a base distribution, from a repository",
		Long: `Copy skills from SOURCE to skills/NAME, each with its licence. SOURCE needs no
manifest and no tags. A skill goes by the name in its frontmatter, or by its
path where two share a name. Without --skill it lists what SOURCE has and, on a
terminal, asks.

With --extends SOURCE is a distribution, which is laid under this one: your
files win, and settings, jobs, variables, parameters and programs are merged by
name.`,
		Example: `  hermes-distro deps add github.com/acme/skills --ref ^6 --skill triage handoff
  hermes-distro deps add acme/house-base --extends`,
		Args: takes(1, -1),
		RunE: a.onProject(func(ctx context.Context, p *deps.Project, args []string) error {
			switch {
			case len(args) > 1 && len(opts.Skills) == 0:
				return problem.Usage("deps add takes one source").Hint("name skills with --skill")
			case opts.Extends && (len(opts.Skills) > 0 || opts.As != ""):
				return problem.Usage("a base comes whole, so --extends takes neither --skill nor --as")
			}
			opts.Skills, opts.Placeholders = append(opts.Skills, args[1:]...), capture.Placeholders(p.Name())
			opts.Pick = func(from distro.Origin, offers []deps.Offer) ([]string, error) {
				return a.pickSkills(ctx, from, offers)
			}
			plan, err := p.Add(ctx, args[0], opts)
			if err != nil || plan == nil {
				return err
			}
			return a.applyDeps(ctx, plan, flags)
		}),
	}
	cmd.Flags().StringSliceVar(&opts.Skills, "skill", nil, "copy the skills of these `names` or paths")
	cmd.Flags().BoolVar(&opts.Extends, "extends", false, "take SOURCE as the base")
	cmd.Flags().StringVar(&opts.Path, "path", "", "look only in this `folder` of SOURCE")
	cmd.Flags().StringVar(&opts.As, "as", "", "the dependency's `name` (default: the repository's)")
	registerChoice(cmd, &opts.Choice)
	flags.registerMerge(cmd)
	return cmd
}

// completeDependencies offers the names that the distribution has.
func (a *app) completeDependencies(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	// Outside a distribution there is nothing to offer.
	_ = a.onProject(func(_ context.Context, p *deps.Project, _ []string) error {
		names = slices.DeleteFunc(p.Names(), func(name string) bool { return slices.Contains(args, name) || name != escape(name) })
		return nil
	})(cmd, args)
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) depsUpdateCmd() *cobra.Command {
	var choice deps.Choice
	var flags planFlags
	cmd := &cobra.Command{
		Use:   "update [NAME...]",
		Short: "Merge newer versions of what was copied with your edits",
		Long: `Update the named dependencies, or all and the base, to the newest version that
their refs allow. Your edits are merged, and what you deleted stays deleted. It
also carries out what you changed by hand under extends and dependencies in
distribution.yaml.`,
		Example: `  hermes-distro deps update --dry-run
  hermes-distro deps update superpowers --ref ^7`,
		ValidArgsFunction: a.completeDependencies,
		RunE: a.onProject(func(ctx context.Context, p *deps.Project, names []string) error {
			plan, err := p.Update(ctx, names, choice)
			if err != nil {
				return err
			}
			return a.applyDeps(ctx, plan, flags)
		}),
	}
	registerChoice(cmd, &choice)
	flags.registerMerge(cmd)
	return cmd
}

func (a *app) depsRemoveCmd() *cobra.Command {
	var skills []string
	var flags planFlags
	cmd := &cobra.Command{
		Use:   "remove NAME [--skill NAME...]",
		Short: "Remove a dependency or the base, and keep what you edited",
		Long: `Take NAME out of the manifest and the lock, and remove its files. A skill or
file that you edited stays, as your own. The base goes by its name, or by
"extends".`,
		Example: `  hermes-distro deps remove superpowers
  hermes-distro deps remove superpowers --skill executing-plans`,
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeDependencies,
		RunE: a.onProject(func(ctx context.Context, p *deps.Project, args []string) error {
			if len(args) > 1 && len(skills) == 0 {
				return problem.Usage("deps remove takes one dependency").Hint("name skills with --skill")
			}
			plan, err := p.Remove(ctx, args[0], append(skills, args[1:]...))
			if err != nil {
				return err
			}
			return a.applyDeps(ctx, plan, flags)
		}),
	}
	cmd.Flags().StringSliceVar(&skills, "skill", nil, "remove only the skills of these `names`")
	flags.registerMerge(cmd)
	return cmd
}
