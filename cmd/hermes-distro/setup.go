package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/install/setup"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

func (a *app) setupCmd() *cobra.Command {
	var (
		flags setupFlags
		check bool
	)
	cmd := &cobra.Command{
		Use:   "setup NAME",
		Short: "Take a profile to an agent that answers",
		Long: `Give a profile what it still lacks: a model and its key, variables, answers to
the author's parameters, and jobs to resume. It is safe to repeat.

On a terminal it asks, and saves each answer at once. With -y or any of the
flags for a step it asks nothing, except to confirm a --param that lets Hermes
do something new. It installs and runs nothing. rollback undoes its changes,
apart from those to .env.

--check changes nothing, and exits 1 if something is missing or cannot be told.`,
		Example: `  hermes-distro setup research-bot
  hermes-distro setup bot --model-from default --env-file keys.env --resume all
  hermes-distro setup research-bot --check --json`,
	}
	a.onProfile(cmd, func(ctx context.Context, p *install.Profile, _ []string) error {
		if check {
			if flags.given() {
				return problem.Usage("--check changes nothing, so it goes with no flag for a step")
			}
			return a.checkSetup(p)
		}
		if err := flags.load(ctx, a); err != nil {
			return err
		}
		result, err := a.setUp(ctx, p.Name, &flags)
		if err != nil {
			return err
		}
		return a.show(result, func() {})
	})
	cmd.Flags().BoolVar(&check, "check", false, "only say whether the profile is ready")
	flags.register(a, cmd)
	return cmd
}

// setupResult is the state that setup left, as --json gives it.
type setupResult struct {
	*setup.Report
	Plan *install.Plan `json:"plan,omitempty"`
	// Set names the variables that were written to .env.
	Set []string `json:"set,omitempty"`
}

// asksSetup reports whether setup's questions are put to the user.
func (a *app) asksSetup(f *setupFlags) bool {
	return isTerminal(a.stdin) && !a.yes && !a.json && !f.given()
}

// setUp does the steps that the flags or the user ask for, and says what is left.
func (a *app) setUp(ctx context.Context, name string, f *setupFlags) (*setupResult, error) {
	s := &setupRun{app: a, name: name}
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	var err error
	if a.asksSetup(f) {
		err = s.askAll(ctx)
	} else {
		err = s.follow(ctx, f)
	}
	if err != nil {
		return nil, err
	}
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	if !a.json {
		if f.given() || a.asksSetup(f) {
			a.out.line("")
		}
		a.printReadiness(s.Report)
	}
	return &s.setupResult, nil
}

// setupRun is the setting up of one profile.
type setupRun struct {
	*app
	setupResult
	name    string
	profile *install.Profile
}

// refresh reads the profile again.
func (s *setupRun) refresh(ctx context.Context) (err error) {
	if s.profile, err = install.Open(ctx, s.home, s.name); err != nil {
		return err
	}
	s.Report, err = setup.Check(s.home, s.profile)
	return err
}

// follow does what the flags say. The plan comes first, since it is what can be refused.
func (s *setupRun) follow(ctx context.Context, f *setupFlags) (err error) {
	values, err := s.declaredValues(f)
	if err != nil {
		return err
	}
	choices := install.Setup{Parameters: f.answers, Resume: f.resume, Deliver: f.deliver}
	var loan *setup.Loan
	if f.lender != nil {
		if loan, err = setup.Borrow(s.home, s.profile, f.lender); err != nil {
			return err
		}
		choices.Config = loan.Config
	}
	if len(choices.Parameters)+len(choices.Resume)+len(choices.Config) > 0 {
		if err := s.change(ctx, choices, planFlags{noCapabilities: f.noCapabilities}, true); err != nil {
			return err
		}
	}
	switch {
	case loan == nil:
	case loan.NewAddress:
		s.warn("nothing was copied from the .env of " + loan.From + ", as " + s.name + " would send " + strings.Join(loan.Variables, ", ") +
			" to " + loan.Address + "; to allow that, run on a terminal: hermes-distro setup " + s.name)
	default:
		if err := s.take(ctx, loan); err != nil {
			return err
		}
	}
	for _, name := range values {
		if err := s.set(ctx, name, f.values[name]); err != nil {
			return err
		}
		s.screen().line("Set %s from %s.", name, f.envFile)
	}
	return nil
}

// declaredValues names the variables of the manifest that --env-file has a value for.
func (s *setupRun) declaredValues(f *setupFlags) (names []string, err error) {
	variables, err := s.profile.Variables()
	if err != nil {
		return nil, err
	}
	if names, err = f.declared(variables); err != nil {
		return nil, err
	}
	if f.envFile != "" && len(names) == 0 {
		s.warn(f.envFile + " sets none of the variables that " + s.name + " declares")
	}
	return names, nil
}

// change plans and applies choices. The user has made them, so they are confirmed
// only where an answer, whose effect the author chose, lets Hermes do something new.
func (s *setupRun) change(ctx context.Context, choices install.Setup, flags planFlags, show bool) error {
	// An answer that was given is saved, even if Ctrl-C follows at once.
	saving := context.WithoutCancel(ctx)
	plan, err := s.profile.PlanSetup(saving, choices)
	if err != nil {
		return err
	}
	risky := false
	if len(choices.Parameters) > 0 && plan.RefuseCapabilities() != nil {
		answersAlone, err := s.profile.PlanSetup(saving, install.Setup{Parameters: choices.Parameters})
		if err != nil {
			return err
		}
		risky = answersAlone.RefuseCapabilities() != nil
	}
	defer func(was bool) { s.yes = was }(s.yes)
	s.yes = s.yes || !risky
	s.warn(plan.Warnings...)
	plans := []*install.Plan{plan}
	_, err = s.carryOut(ctx, flags, proposal{
		empty: plan.Empty(), plans: plans, doing: "setting up " + s.name,
		print: func(p *printer) {
			if show || risky {
				s.printPlan(p, plans[0])
			}
		},
		apply: func() error {
			result, err := plans[0].Apply(saving)
			s.warnSkipped("", plans[0], result)
			return err
		},
	})
	if err != nil {
		return err
	}
	s.Plan = plans[0]
	return s.refresh(saving)
}

// take copies a loan's variables, once its settings are in place.
func (s *setupRun) take(ctx context.Context, loan *setup.Loan) error {
	if err := loan.CopyVariables(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	s.Set = append(s.Set, loan.Variables...)
	if loan.Config == nil {
		s.screen().line("%s keeps its provider, %s.", s.name, loan.Provider)
	}
	if len(loan.Variables) > 0 {
		s.screen().line("Copied %s from %s, for %s.", strings.Join(loan.Variables, ", "), loan.From, keyAddress(loan))
	}
	return nil
}

func (s *setupRun) set(ctx context.Context, name, value string) error {
	if err := s.profile.SetVariable(context.WithoutCancel(ctx), name, value); err != nil {
		return err
	}
	if !slices.Contains(s.Set, name) {
		s.Set = append(s.Set, name)
	}
	return nil
}
