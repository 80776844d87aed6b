package main

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/install/setup"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// setupFlags answer setup's questions beforehand.
type setupFlags struct {
	modelFrom, envFile, deliver string
	params, resume              []string
	noCapabilities              bool // install's

	// load fills these in.
	lender  *install.Profile
	values  map[string]string
	answers map[string]string
}

func (f *setupFlags) register(a *app, cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.modelFrom, "model-from", "", "copy this `profile`'s model, and only the key that it needs")
	cmd.Flags().StringVar(&f.envFile, "env-file", "", "take the declared variables from this `file`")
	cmd.Flags().StringArrayVar(&f.params, "param", nil, "answer a parameter, as `NAME=VALUE`; can be repeated")
	cmd.Flags().StringArrayVar(&f.resume, "resume", nil, "resume this paused `job`, or all; can be repeated")
	cmd.Flags().StringVar(&f.deliver, "deliver", "", "send the resumed jobs' results to this `target`, such as telegram")
	completeFlag(cmd, "model-from", a.completer(profileNames))
}

func (f *setupFlags) given() bool {
	return f.modelFrom+f.envFile+f.deliver != "" || len(f.params)+len(f.resume) > 0
}

// load reads what the flags name, so that a mistake shows before anything is written.
func (f *setupFlags) load(ctx context.Context, a *app) (err error) {
	if f.deliver != "" && len(f.resume) == 0 {
		return problem.Usage("--deliver needs a job to resume").Hint("add --resume JOB, or --resume all")
	}
	f.answers = map[string]string{}
	for _, param := range f.params {
		name, value, ok := strings.Cut(param, "=")
		if !ok || name == "" {
			return problem.Usage("--param takes NAME=VALUE")
		}
		f.answers[name] = value
	}
	if f.envFile != "" {
		data, err := os.ReadFile(f.envFile)
		if err != nil {
			return problem.New("cannot read --env-file: %w", err)
		}
		f.values = hermes.ParseEnv(data)
	}
	if f.modelFrom != "" {
		f.lender, err = install.Open(ctx, a.home, f.modelFrom)
	}
	return err
}

// fit checks the flags against an installation's plan, so that a mistake installs nothing.
func (f *setupFlags) fit(ctx context.Context, a *app, plan *install.Plan) error {
	if _, err := f.declared(plan.Variables); err != nil || len(f.resume) == 0 {
		return err
	}
	jobs := map[string]string{} // names, by id
	if p, err := install.Open(ctx, a.home, plan.Profile); err == nil {
		report, err := setup.Check(a.home, p)
		if err != nil {
			return err
		}
		for _, job := range report.Jobs {
			jobs[job.ID] = job.Name
		}
	}
	for _, c := range plan.Capabilities {
		if c.Kind == install.CapabilityCronJob && c.Change != install.CapabilityRemoved {
			jobs[c.Name] = c.Title
		}
	}
	for _, wanted := range f.resume {
		_, isID := jobs[wanted]
		named := slices.ContainsFunc(slices.Collect(maps.Values(jobs)), func(name string) bool { return strings.EqualFold(name, wanted) })
		if wanted != "all" && !isID && !named {
			return problem.Usage("there is no job %q%s", wanted, problem.DidYouMean(wanted, slices.Sorted(maps.Keys(jobs))))
		}
	}
	return nil
}

// declared names those of variables that --env-file has a value for.
func (f *setupFlags) declared(variables []install.Variable) (names []string, err error) {
	for _, v := range variables {
		if value := f.values[v.Name]; value != "" {
			if _, err := hermes.SetEnv(nil, v.Name, value); err != nil {
				return nil, err
			}
			names = append(names, v.Name)
		}
	}
	return names, nil
}
