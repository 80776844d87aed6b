package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

func (a *app) installCmd() *cobra.Command {
	var (
		opts    install.Options
		source  sourceFlags
		release releaseFlags
		plan    planFlags
		steps   setupFlags
	)
	cmd := &cobra.Command{
		Use:   "install SOURCE",
		Short: "Install a distribution as a profile",
		Long: `Install a distribution as a profile, after showing what it holds.

SOURCE is host/owner/repo, a git URL or a directory, optionally followed by
//FOLDER and #REF. REF is a tag, branch, commit or range such as ^1.2. Without
one, the highest stable version tag is installed or, if there is none, the
default branch. [REGISTRY/]NAME, with or without #REF, installs from a registry.
Nothing from the release is run, and its cron jobs arrive paused.

On a terminal and without -y, it goes on to ask for what the profile still
lacks, as setup does. It takes setup's flags, and with any of them asks none of
that.`,
		Example: `  hermes-distro install github.com/you/research-bot --alias
  hermes-distro install 'git@git.example.com:team/agents.git//writer#^1.2'
  hermes-distro install acme/bot -y --model-from default --env-file keys.env
  hermes-distro install ./my-bot --name trial --dry-run`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeSource,
		RunE: a.run(func(ctx context.Context, args []string) error {
			src, err := source.parse(a.home, args[0])
			if err != nil {
				return err
			}
			if opts.Config, err = release.config(); err != nil {
				return err
			}
			if err := steps.load(ctx, a); err != nil {
				return err
			}
			opts.Parameters = new(steps.answers)
			plan.setupFollows = !plan.dryRun && (steps.given() || a.asksSetup(&steps))
			plan.replan = func() (*install.Plan, error) { return install.Install(ctx, a.home, src, opts) }
			p, err := plan.replan()
			if err != nil {
				return err
			}
			if err := steps.fit(ctx, a, p); err != nil {
				return err
			}
			o := a.apply(ctx, p, plan)
			if o.Error == nil && plan.setupFollows {
				steps.answers, steps.noCapabilities = nil, plan.noCapabilities // the plan held the answers
				if o.Setup, err = a.setUp(ctx, o.Profile, &steps); err != nil {
					_ = a.show(o, func() {}) // --json still tells of the installation
					return problem.New("%w", err).Inherit(err).Hint("%s is installed; to go on, run: hermes-distro setup %[1]s", o.Profile)
				}
			}
			return a.conclude(o, o.Error)
		}),
	}
	cmd.Flags().StringVar(&opts.Name, "name", "", "the profile's `name` (default: the distribution's)")
	cmd.Flags().BoolVar(&opts.Alias, "alias", false, "also write a command, named after the profile, that runs it")
	cmd.Flags().BoolVar(&opts.Force, "force", false, "install into an existing profile, keeping its edits and data")
	cmd.Flags().StringVar(&source.ref, "ref", "", "the tag, branch, range or commit to install, as `REF` after # would say")
	source.register(cmd)
	release.register(cmd, &opts.AcceptMovedTag, &opts.Trust)
	plan.registerMerge(cmd)
	steps.register(a, cmd)
	completeFlag(cmd, "ref", a.completer(refsOfSource))
	return cmd
}

// sourceFlags are the other way to write SOURCE//FOLDER#REF.
type sourceFlags struct{ path, ref string }

func (f *sourceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "path", "", "the distribution's `folder` in the repository")
}

func (f *sourceFlags) parse(home *distro.Home, arg string) (distro.Source, error) {
	src, err := home.ParseSource(arg)
	for _, part := range []struct {
		flag, given string
		field       *string
	}{{"--path", f.path, &src.Dir}, {"--ref", f.ref, &src.Ref}} {
		switch {
		case err != nil || part.given == "":
		case *part.field != "" && *part.field != part.given:
			err = problem.Usage("%s says %s, but the source says %s", part.flag, part.given, *part.field).Hint("give only one of them")
		default:
			*part.field = part.given
		}
	}
	return src, err
}
