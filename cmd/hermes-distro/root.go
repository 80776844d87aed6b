package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/wait"
)

//go:generate go test -run ^TestReferenceIsCurrent$ -write-reference

const recipientsGroup = "recipients"

// helpWidth is the number of columns that --help fits in.
const helpWidth = 80

func (a *app) rootCmd() *cobra.Command {
	root := &cobra.Command{
		Use:   "hermes-distro",
		Short: "Distribute Hermes Agent profiles through git",
		Long: `hermes-distro installs, updates and publishes Hermes Agent profiles through git,
one at a time or as a locked team. It merges your edits, and never touches
memories, sessions or keys.`,
		Example: `  hermes-distro install github.com/you/research-bot --alias
  hermes-distro update research-bot`,
		Version:       version(),
		Args:          unknownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceErrors: true,
		SilenceUsage:  true,

		SuggestionsMinimumDistance: 2,
		PersistentPreRun:           hushCompletion,
	}
	narrower := strings.NewReplacer(
		".FlagUsages", fmt.Sprintf(".FlagUsagesWrapped %d", helpWidth),
		"for more information about a command", "for more",
	)
	root.SetUsageTemplate(narrower.Replace(root.UsageTemplate()))

	flags := root.PersistentFlags()
	flags.BoolVarP(&a.yes, "yes", "y", false, "do not ask for confirmation")
	flags.BoolVar(&a.json, "json", false, "write the result to stdout as JSON")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "list every path")
	flags.BoolVar(&a.debug, "debug", false, "log each step to stderr")
	flags.StringVar(&a.hermesVersion, "hermes-version", "", "check hermes_requires against this `version`, not the installed one")
	flags.Func("timeout", "give up on a silent server or a held lock after these `seconds` (default 60)", func(text string) (err error) {
		a.timeout, err = wait.Parse(text)
		return err
	})

	group := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = id
			root.AddCommand(cmd)
		}
	}
	group(recipientsGroup, "Use profiles:",
		a.showCmd(), a.installCmd(), a.setupCmd(), a.updateCmd(), a.uninstallCmd(), a.listCmd(), a.infoCmd(), a.versionsCmd(), a.outdatedCmd(),
		a.statusCmd(), a.diffCmd(), a.restoreCmd(), a.historyCmd(), a.rollbackCmd(), a.envCmd())
	group("authors", "Publish profiles:",
		a.initCmd(), a.captureCmd(), a.depsCmd(), a.checkCmd(), a.publishCmd(), a.prePushCmd(), a.exportCmd(), a.importCmd())
	group("teams", "Run a team:",
		a.registryCmd(), a.searchCmd(), a.syncCmd(), a.lockCmd(), a.bundleCmd(), a.doctorCmd(), a.auditCmd())
	group("tooling", "Tooling:",
		a.schemaCmd(), a.completionCmd(), a.shellInitCmd(), a.versionCmd())
	root.SetHelpCommandGroupID("tooling")
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		cmd, rest, _ := root.Find(topic)
		return unknownCommand(cmd, rest)
	}
	omitFileNames(root)
	return root
}

// unknownCommand refuses any argument of a command that only has sub-commands.
func unknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if !cmd.HasParent() && hermes.KeepsVerb(args[0]) {
		return fmt.Errorf("unknown command %q; that one is Hermes's own: hermes profile %s", args[0], args[0])
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// takes accepts from least to most arguments; most is -1 for any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing: %s", cmd.UseLine())
		case most >= 0 && len(args) > most:
			return fmt.Errorf("too many arguments: %s", cmd.UseLine())
		}
		return nil
	}
}
