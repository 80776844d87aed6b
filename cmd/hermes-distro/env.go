package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

func (a *app) envCmd() *cobra.Command {
	var set, unset []string
	cmd := &cobra.Command{
		Use:   "env NAME",
		Short: "Show which variables are set, or set or unset some",
		Long: `Show which of a profile's variables are set and which are missing. No value is
ever shown.

--set takes the value from a hidden prompt or from stdin, never from the command
line, and changes that one line of the profile's .env. Given several times, it
asks for each value in turn, or takes one line of stdin for each. --unset
removes a variable from .env, and can be repeated too.`,
		Example: `  hermes-distro env research-bot
  hermes-distro env research-bot --set TAVILY_API_KEY
  hermes-distro env research-bot --set DESK_URL --set DESK_TOKEN --unset OLD_KEY
  pass show tavily | hermes-distro env research-bot --set TAVILY_API_KEY`,
	}
	a.onProfile(cmd, func(ctx context.Context, p *install.Profile, _ []string) error {
		data, _ := os.ReadFile(filepath.Join(p.Dir, hermes.EnvFile)) // Variables reports a failure to read it
		if err := hermes.CheckEnvEncoding(data); err != nil {
			return err
		}
		set, unset := distinct(set), distinct(unset)
		if err := a.changeVariables(ctx, p, set, unset); err != nil {
			return err
		}
		variables, err := p.Variables()
		if err != nil {
			return err
		}
		return a.show(struct {
			Profile   string             `json:"profile"`
			Variables []install.Variable `json:"variables"`
		}{p.Name, variables}, func() {
			switch {
			case len(set)+len(unset) > 0:
				if len(set) > 0 {
					a.out.line("Set %s for %s.", strings.Join(set, ", "), p.Name)
				}
				a.printUnset(p.Name, unset, hermes.ParseEnv(data), variables)
			case len(variables) == 0:
				a.out.line("%s declares no variable.", p.Name)
			default:
				printVariables(a.out, "", variables)
			}
		})
	})
	cmd.Flags().StringArrayVar(&set, "set", nil, "set the variable `KEY` (repeatable)")
	cmd.Flags().StringArrayVar(&unset, "unset", nil, "remove the variable `KEY` from .env (repeatable)")
	completeFlag(cmd, "set", a.completer(ofProfile(variableNames)))
	completeFlag(cmd, "unset", a.completer(ofProfile(variableNames)))
	return cmd
}

// distinct returns the names in their order, each once.
func distinct(names []string) (once []string) {
	for _, name := range names {
		if !slices.Contains(once, name) {
			once = append(once, name)
		}
	}
	return once
}

// changeVariables checks every name before it asks for or writes anything.
func (a *app) changeVariables(ctx context.Context, p *install.Profile, set, unset []string) error {
	for _, key := range set {
		if strings.Contains(key, "=") {
			return problem.Usage("--set takes a name only, for a value on the command line ends up in the shell's history").
				Hint("type the value at the prompt, or pipe it in")
		}
		if err := hermes.CheckEnvName(key); err != nil {
			return err
		}
		if slices.Contains(unset, key) {
			return problem.Usage("--set and --unset both name %s", key).Hint("give only one of them")
		}
	}
	for _, key := range unset {
		if _, err := hermes.UnsetEnv(nil, key); err != nil {
			return err
		}
	}
	setAll := a.setEach
	if len(set) > 1 && !isTerminal(a.stdin) {
		setAll = a.setFromLines
	}
	if err := setAll(ctx, p, set); err != nil {
		return err
	}
	for _, key := range unset {
		if err := p.UnsetVariable(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

// setEach writes each value as it is given, so that Ctrl-C loses none.
func (a *app) setEach(ctx context.Context, p *install.Profile, keys []string) error {
	for i, key := range keys {
		value, err := a.readValue(ctx, key)
		if err != nil {
			return err
		}
		value = strings.TrimSpace(value)
		switch {
		case value == "" && i == 0:
			return problem.New("%w: no value was given for %s, so nothing was changed", errNotConfirmed, key)
		case value == "":
			return problem.New("%w: no value was given for %s, so only %s was set", errNotConfirmed, key, strings.Join(keys[:i], ", "))
		}
		if err := p.SetVariable(ctx, key, value); err != nil {
			return err
		}
	}
	return nil
}

// setFromLines takes one line of stdin for each key, and writes none unless all are good.
func (a *app) setFromLines(ctx context.Context, p *install.Profile, keys []string) error {
	input, err := a.readValue(ctx, keys[0])
	if err != nil {
		return err
	}
	var values []string
	for line := range strings.Lines(input) {
		if value := strings.TrimSpace(line); value != "" {
			values = append(values, value)
		}
	}
	if len(values) != len(keys) {
		return problem.New("%w: stdin has %s for %s, so nothing was changed", errNotConfirmed, count(len(values), "value"), count(len(keys), "variable")).
			Hint("give one line for each --set, in their order")
	}
	for i, key := range keys {
		if _, err := hermes.SetEnv(nil, key, values[i]); err != nil {
			return err
		}
	}
	for i, key := range keys {
		if err := p.SetVariable(ctx, key, values[i]); err != nil {
			return err
		}
	}
	return nil
}

// printUnset says what became of each key, given the .env as it was before.
func (a *app) printUnset(profile string, keys []string, before map[string]string, now []install.Variable) {
	for _, key := range keys {
		if _, had := before[key]; had {
			a.out.line("Removed %s from the .env of %s.", key, profile)
		} else {
			a.out.line("%s was not in the .env of %s.", key, profile)
		}
		if i := slices.IndexFunc(now, func(v install.Variable) bool { return v.Name == key && v.Set }); i >= 0 {
			a.out.line("It is still set in: %s.", now[i].SetIn)
		}
	}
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
		rows = append(rows, row{v.Name, need, state, text.OneLine(v.Description)})
	}
	p.table(indent, rows)
}
