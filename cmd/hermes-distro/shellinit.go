package main

import (
	"context"
	_ "embed"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// The hermes function in each language. @VERBS@ stands for the verbs that it
// sends here, separated by spaces.
var (
	//go:embed shell/hermes.sh
	bashFunction string
	//go:embed shell/hermes.fish
	fishFunction string
	//go:embed shell/hermes.ps1
	powerShellFunction string
)

// dialect is what this program has for one shell.
type dialect struct {
	function   string
	completion func(root *cobra.Command, w io.Writer) error
}

var shells = map[string]dialect{
	"bash":       {bashFunction, func(root *cobra.Command, w io.Writer) error { return root.GenBashCompletionV2(w, true) }},
	"zsh":        {bashFunction, zshCompletion},
	"fish":       {fishFunction, func(root *cobra.Command, w io.Writer) error { return root.GenFishCompletion(w, true) }},
	"powershell": {powerShellFunction, (*cobra.Command).GenPowerShellCompletionWithDesc},
}

// zshCompletion is cobra's script, but for one word. That script evaluates the
// command line, and zsh would take the # of SOURCE#REF for a pattern.
func zshCompletion(root *cobra.Command, w io.Writer) error {
	var script strings.Builder
	if err := root.GenZshCompletion(&script); err != nil {
		return err
	}
	_, err := io.WriteString(w, strings.Replace(script.String(), "$(eval ${requestComp}", "$(eval noglob ${requestComp}", 1))
	return err
}

func (a *app) shellInitCmd() *cobra.Command {
	return a.forShell(&cobra.Command{
		Use:   "shell-init SHELL",
		Short: `Print a shell function that sends "hermes profile install" here`,
		Long: `Print a function called hermes for bash, zsh, fish or powershell to load at
start-up.

It sends "hermes profile VERB" here for install, update, info, export, import
and the verbs that Hermes lacks. All else goes to Hermes, "hermes profile list"
too.`,
		Example: `  eval "$(hermes-distro shell-init bash)"
  hermes-distro shell-init fish | source
  hermes-distro shell-init powershell | Out-String | Invoke-Expression`,
	}, func(root *cobra.Command, s dialect) error {
		_, err := io.WriteString(a.out.w, strings.ReplaceAll(s.function, "@VERBS@", strings.Join(ownVerbs(root), " ")))
		return err
	})
}

// ownVerbs lists the commands that "hermes profile" hands over.
func ownVerbs(root *cobra.Command) (verbs []string) {
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() && !hermes.KeepsVerb(cmd.Name()) {
			verbs = append(append(verbs, cmd.Name()), cmd.Aliases...)
		}
	}
	return verbs
}

func (a *app) completionCmd() *cobra.Command {
	return a.forShell(&cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for a shell",
		Long: `Print the completion script for bash, zsh, fish or powershell to load at
start-up.

It completes commands, flags, profiles, versions, variables and paths. bash
needs the bash-completion package, and zsh needs compinit to have run.`,
		Example: `  eval "$(hermes-distro completion bash)"
  hermes-distro completion fish | source
  hermes-distro completion powershell | Out-String | Invoke-Expression`,
	}, func(root *cobra.Command, s dialect) error { return s.completion(root, a.out.w) })
}

// forShell finishes a command whose one argument names a shell.
func (a *app) forShell(cmd *cobra.Command, write func(root *cobra.Command, s dialect) error) *cobra.Command {
	cmd.Args, cmd.ValidArgs = takes(1, 1), slices.Sorted(maps.Keys(shells))
	cmd.RunE = a.runWithoutHome(func(_ context.Context, args []string) error {
		s, ok := shells[strings.ToLower(args[0])]
		if !ok {
			return problem.Usage("there is no script for %q", args[0]).Hint("the shells are: %s", strings.Join(cmd.ValidArgs, ", "))
		}
		return write(cmd.Root(), s)
	})
	return cmd
}
