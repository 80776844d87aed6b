package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/install/setup"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// skipAnswer passes over a question whose default is a value.
const skipAnswer = "-"

// askAll asks for what is missing. Each answer is saved before the next question.
func (s *setupRun) askAll(ctx context.Context) error {
	for _, step := range []func(context.Context) error{s.askModel, s.askVariables, s.askParameters, s.askJobs} {
		err := step(ctx)
		if err == nil {
			err = s.refresh(ctx)
		}
		switch {
		case ctx.Err() != nil:
			s.errOut.line("Your answers so far are saved. To go on, run: hermes-distro setup %s", s.name)
			return ctx.Err()
		case errors.Is(err, io.EOF): // Ctrl-D skips the rest
			return nil
		case err != nil:
			return err
		}
	}
	return nil
}

// agree asks for yes or no. Enter gives usual.
func (s *setupRun) agree(ctx context.Context, question string, usual bool) (bool, error) {
	choices := map[bool]string{true: " [Y/n]", false: " [y/N]"}[usual]
	for {
		answer, err := s.ask(ctx, question+choices)
		switch {
		case err != nil:
			return false, err
		case answer == "":
			return usual, nil
		case answer == "y" || answer == "yes":
			return true, nil
		case answer == "n" || answer == "no" || answer == skipAnswer:
			return false, nil
		}
	}
}

func (s *setupRun) askModel(ctx context.Context) error {
	if s.Needs[0].State == setup.Ready {
		return nil
	}
	loan, err := s.chooseLoan(ctx, s.loans(ctx))
	if err != nil {
		return err
	}
	if loan != nil {
		if loan.Config != nil {
			if err := s.change(ctx, install.Setup{Config: loan.Config}, planFlags{}, false); err != nil {
				return err
			}
		}
		return s.take(ctx, loan)
	}
	// A declared key is asked for with the other variables.
	need := s.Needs[0]
	if need.Key == "" || slices.ContainsFunc(s.Needs[1:], func(n setup.Need) bool { return n.Name == need.Key }) {
		return nil
	}
	return s.askVariable(ctx, manifest.Variable{Name: need.Key, Description: "the key for " + cmp.Or(need.Address, need.Name)})
}

// loans returns what the other profiles can lend, the default one's first.
func (s *setupRun) loans(ctx context.Context) (loans []*setup.Loan) {
	names, _ := install.Names(s.home) // a profile that cannot be read lends nothing
	for _, name := range names {
		lender, err := install.Open(ctx, s.home, name)
		if err != nil || name == s.name {
			continue
		}
		loan, err := setup.Borrow(s.home, s.profile, lender)
		if err != nil {
			continue
		}
		report, err := setup.Check(s.home, lender)
		works := err == nil && report.Needs[0].State != setup.Missing
		if loan.Config != nil && loan.Model != "" && works || loan.Config == nil && len(loan.Variables) > 0 {
			loans = append(loans, loan)
		}
	}
	return loans
}

// chooseLoan returns the loan that the user agrees to, or nil.
func (s *setupRun) chooseLoan(ctx context.Context, loans []*setup.Loan) (*setup.Loan, error) {
	if len(loans) == 0 {
		return nil, nil
	}
	s.errOut.line("")
	loan := loans[0]
	if len(loans) > 1 {
		var rows []row
		for _, l := range loans {
			rows = append(rows, row{l.From, l.Model, keyAddress(l)})
		}
		s.errOut.line("%s can take what its model needs from another profile:", s.name)
		s.errOut.table("  ", rows)
		for loan = nil; loan == nil; {
			answer, err := s.ask(ctx, "Which one? ["+loans[0].From+", or - to skip]")
			if err != nil || answer == skipAnswer {
				return nil, err
			}
			if i := slices.IndexFunc(loans, func(l *setup.Loan) bool { return answer == "" || l.From == answer }); i >= 0 {
				loan = loans[i]
			}
		}
	}
	keys, question := strings.Join(loan.Variables, ", "), "Use it here too?"
	if loan.Config == nil {
		s.errOut.line("%s uses %s, and your profile %s has %s.", s.name, loan.Provider, loan.From, keys)
		question = "Copy it, to be sent to " + keyAddress(loan) + "?"
	} else {
		s.errOut.line("Your profile %s uses the model %s, at %s.", loan.From, loan.Model, keyAddress(loan))
		if keys != "" {
			question = "Use it here too, and copy " + keys + "?"
		}
	}
	if loan.NewAddress {
		s.errOut.line("%s", yellow(loan.From+" does not send it to that address."))
	}
	if yes, err := s.agree(ctx, question, !loan.NewAddress); !yes {
		return nil, err
	}
	return loan, nil
}

func (s *setupRun) askVariables(ctx context.Context) error {
	variables, err := s.profile.Variables()
	if err != nil {
		return err
	}
	var optional []manifest.Variable
	var names []string
	for i, v := range variables {
		declared := s.profile.Manifest.EnvRequires[i]
		if v.Set || hermes.CheckEnvName(v.Name) != nil {
			continue
		}
		moved, err := s.offerOldValue(ctx, v.Name)
		switch {
		case err != nil || moved:
		case v.Required:
			err = s.askVariable(ctx, declared)
		default:
			optional, names = append(optional, declared), append(names, v.Name)
		}
		if err != nil {
			return err
		}
	}
	if len(optional) == 0 {
		return nil
	}
	s.errOut.line("\nOptional, and not set: %s", strings.Join(names, ", "))
	if yes, err := s.agree(ctx, "Set any now?", false); !yes {
		return err
	}
	for _, v := range optional {
		if err := s.askVariable(ctx, v); err != nil {
			return err
		}
	}
	return nil
}

// offerOldValue offers what .env holds under a variable's former name. The old
// line stays, since a rollback needs it.
func (s *setupRun) offerOldValue(ctx context.Context, name string) (taken bool, err error) {
	data, _ := os.ReadFile(filepath.Join(s.profile.Dir, hermes.EnvFile)) // Variables has reported a failure
	own, renamed := hermes.ParseEnv(data), s.profile.Manifest.Renamed.Env
	for _, old := range slices.Sorted(maps.Keys(renamed)) {
		if renamed[old] != name || own[old] == "" {
			continue
		}
		s.errOut.line("\nThe author says that %s is now called %s.", old, name)
		if yes, err := s.agree(ctx, "Use the value that you gave "+old+"?", true); !yes {
			return false, err
		}
		return true, s.set(ctx, name, s.home.Hermes().Load(s.name, data).Getenv(old))
	}
	return false, nil
}

func (s *setupRun) askVariable(ctx context.Context, v manifest.Variable) error {
	s.introduce(v.Name, v.Description)
	question := "Value (hidden) [Enter skips]:"
	if v.Default != "" {
		question = "Value (hidden) [" + v.Default + ", or - to skip]:"
	}
	for {
		answer, err := s.askHidden(ctx, question)
		value := cmp.Or(strings.TrimSpace(answer), v.Default)
		if err != nil || value == "" || value == skipAnswer {
			return err
		}
		if err = s.set(ctx, v.Name, value); err == nil {
			return nil
		}
		_ = s.report(err) // the question is asked again
	}
}

func (s *setupRun) introduce(name, description string) {
	s.errOut.line("\n%s", strings.TrimSuffix(name+": "+text.OneLine(description), ": "))
}

func (s *setupRun) askParameters(ctx context.Context) error {
	for _, p := range s.profile.Parameters() {
		if p.Answered {
			continue
		}
		if err := s.askParameter(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// askParameter stores nothing for Enter, so that the author's later values are
// followed. A required parameter needs an answer, so there Enter gives the value
// in force, unless that is only the text to be replaced.
func (s *setupRun) askParameter(ctx context.Context, p install.Parameter) error {
	s.introduce(p.Name, p.Description)
	question, usual := "Answer", ""
	if len(p.Choices) > 0 {
		question = "One of " + strings.Join(p.Choices, ", ")
	}
	switch {
	case p.Value == "" || p.Required && s.profile.Manifest.Parameters[p.Name].Replaces != "":
		question += " [Enter skips]:"
	case p.Required:
		question, usual = question+" ["+p.Value+", or - to skip]:", p.Value
	default:
		question += " [" + p.Value + "]:"
	}
	for {
		answer, err := s.askText(ctx, question)
		if answer = cmp.Or(answer, usual); err != nil || answer == "" || answer == skipAnswer {
			return err
		}
		err = s.change(ctx, install.Setup{Parameters: map[string]string{p.Name: answer}}, planFlags{}, false)
		if err == nil || ctx.Err() != nil {
			return err
		}
		_ = s.report(err) // the question is asked again
	}
}

func (s *setupRun) askJobs(ctx context.Context) error {
	for _, job := range s.Jobs {
		if !job.Paused {
			continue
		}
		s.errOut.line("\n%s", describeJob(job))
		yes, err := s.agree(ctx, "This job is paused. Resume it?", false)
		if yes {
			err = s.change(ctx, install.Setup{Resume: []string{job.ID}}, planFlags{}, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
