package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

func (a *app) envCmd() *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use:   "env NAME",
		Short: "Show which variables are set, or set one",
		Long: `Show which of a profile's variables are set and which are missing. No value is
ever shown.

--set takes the value from a hidden prompt or from stdin, never from the command
line, and changes that one line of the profile's .env.`,
		Example: `  hermes-distro env research-bot
  hermes-distro env research-bot --set TAVILY_API_KEY
  pass show tavily | hermes-distro env research-bot --set TAVILY_API_KEY`,
	}
	a.onProfile(cmd, func(ctx context.Context, p *install.Profile, _ []string) error {
		setting := cmd.Flags().Changed("set")
		if setting {
			if err := a.setVariable(ctx, p, key); err != nil {
				return err
			}
		}
		variables, err := p.Variables()
		if err != nil {
			return err
		}
		data, _ := os.ReadFile(filepath.Join(p.Dir, hermes.EnvFile)) // Variables reports a failure to read it
		if err := hermes.CheckEnvEncoding(data); err != nil {
			return err
		}
		return a.show(struct {
			Profile   string             `json:"profile"`
			Variables []install.Variable `json:"variables"`
		}{p.Name, variables}, func() {
			switch {
			case setting:
				a.out.line("Set %s for %s.", key, p.Name)
			case len(variables) == 0:
				a.out.line("%s declares no variable.", p.Name)
			default:
				printVariables(a.out, "", variables)
			}
		})
	})
	cmd.Flags().StringVar(&key, "set", "", "set the variable `KEY`")
	completeFlag(cmd, "set", a.completer(ofProfile(variableNames)))
	return cmd
}

func (a *app) setVariable(ctx context.Context, p *install.Profile, key string) error {
	if strings.Contains(key, "=") {
		return problem.Usage("--set takes a name only, for a value on the command line ends up in the shell's history").
			Hint("type the value at the prompt, or pipe it in")
	}
	if err := hermes.CheckEnvName(key); err != nil {
		return err
	}
	value, err := a.readValue(ctx, key)
	if err != nil {
		return err
	}
	value = strings.TrimSpace(value)
	if value == "" {
		return problem.New("%w: no value was given for %s, so nothing was changed", errNotConfirmed, key)
	}
	return p.SetVariable(ctx, key, value)
}

func (a *app) readValue(ctx context.Context, key string) (string, error) {
	if isTerminal(a.stdin) {
		return a.askHidden(ctx, "Value of "+key+" (hidden):")
	}
	return interruptible(ctx, func() (string, error) {
		data, err := io.ReadAll(a.answers)
		return string(text.Decode(data)), err
	})
}

func printVariables(p *printer, indent string, variables []install.Variable) {
	var rows []row
	for _, v := range variables {
		need, state := "optional", dim("not set")
		if v.Required {
			need, state = "required", red("missing")
		}
		if v.Set {
			state = green("set in " + v.SetIn)
		}
		rows = append(rows, row{v.Name, need, state, oneLine(v.Description)})
	}
	p.table(indent, rows)
}
