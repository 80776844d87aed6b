package install

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Parameter is a question that the installed release asks its recipient.
type Parameter struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Required    bool     `json:"required"`
	Choices     []string `json:"choices,omitempty"`
	// Value is what is in force: the answer, the author's value, or an edit of either.
	Value string `json:"value"`
	// Answered says that an answer is stored, the user's or a team's, and that the release takes it.
	Answered bool `json:"answered"`
}

// Parameters lists those that the installed manifest declares, by name.
func (p *Profile) Parameters() []Parameter {
	list := []Parameter{}
	if p.Manifest == nil {
		return list
	}
	// A file that cannot be read has no value in force.
	config, _ := p.localConfig()
	jobsText, _ := blob.ReadPath(p.path(hermes.JobsFile))
	jobs, _ := cron.Parse(jobsText)
	answers := p.state.usedAnswers()
	for _, name := range slices.Sorted(maps.Keys(p.Manifest.Parameters)) {
		declared := p.Manifest.Parameters[name]
		value, answered := answers[name]
		switch {
		case declared.Replaces == "":
			value = payload.ValueOf(declared, config, cron.ByID(jobs))
		case !answered:
			value = declared.Replaces
		}
		list = append(list, Parameter{
			Name: name, Description: declared.Description, Required: declared.Required,
			Choices: slices.Clone(declared.Choices), Value: value, Answered: answered,
		})
	}
	return list
}

// usedAnswers returns the answers that the release took, the team's among them.
// The receipt may be nil.
func (r *receipt) usedAnswers() map[string]string {
	if r == nil {
		return nil
	}
	used := map[string]string{}
	maps.Copy(used, r.Answers)
	maps.DeleteFunc(used, func(name, _ string) bool { return slices.Contains(r.UnusedAnswers, name) })
	maps.Copy(used, r.TeamAnswers)
	return used
}

// answer lays the team's, the stored and the given answers over a rendering, and
// enters them in after. A given answer that the release cannot take is an error,
// and a stored one a warning. That one stays stored, in case a later release takes
// it again. faults are about the team's.
func (p *Profile) answer(ctx context.Context, files *payload.Payload, given map[string]string, after *receipt,
) (_ *payload.Payload, warnings []problem.Finding, faults []error, err error) {
	own, err := p.ownAnswers(ctx, files, given, after)
	if err != nil {
		return nil, nil, nil, err
	}
	team, faults, err := p.teamAnswers(ctx, files, after.Overrides)
	if err != nil || len(own)+len(team) == 0 {
		return files, nil, faults, err
	}
	answers := maps.Clone(team)
	maps.Copy(answers, own)
	answered, err := files.Answer(answers)
	if err != nil {
		return nil, nil, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(answered.Unused)) {
		why := answered.Unused[name]
		if given[name] != "" {
			return nil, nil, nil, problem.Usage("parameter %s: %w", name, why)
		}
		if own[name] == "" {
			faults = append(faults, problem.New("the team's parameter %s: %w", name, why))
			continue
		}
		after.UnusedAnswers = append(after.UnusedAnswers, name)
		warnings = append(warnings, problem.Finding{
			Rule: "answer-unused", Subject: name, Message: "your answer to " + name + " is not used: " + why.Error(),
			Hint: "to change it or, with no value, to drop it, run: hermes-distro setup " + p.Name + " --param " + name + "=VALUE",
		})
	}
	maps.DeleteFunc(team, func(name, _ string) bool { return own[name] != "" || answered.Unused[name] != nil })
	after.Answers, after.TeamAnswers = own, team
	return answered.Payload, warnings, faults, nil
}

// ownAnswers returns the recipient's stored answers, as the given ones change them.
func (p *Profile) ownAnswers(ctx context.Context, files *payload.Payload, given map[string]string, after *receipt) (map[string]string, error) {
	answers := map[string]string{}
	if r := p.stored; r != nil && (r.Name == after.Name || r.Source == after.Source && r.Path == after.Path) {
		maps.Copy(answers, r.Answers)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, stored := answers[name]; stored && given[name] == "" {
			delete(answers, name)
			continue
		}
		if err := files.CheckParameter(name); err != nil {
			return nil, err
		}
		if err := p.refuseSecret(ctx, name, files.Manifest.Parameters[name].Config, given[name]); err != nil {
			return nil, err
		}
		if given[name] != "" {
			answers[name] = given[name]
		}
	}
	return answers, nil
}

// teamAnswers returns the team's answers to the release's parameters. faults name
// those of the entry that it does not declare.
func (p *Profile) teamAnswers(ctx context.Context, files *payload.Payload, team payload.Overrides) (answers map[string]string, faults []error, err error) {
	answers = files.TeamAnswers(team)
	declared := slices.Sorted(maps.Keys(answers))
	for _, name := range slices.Sorted(maps.Keys(team.Answers)) {
		if team.Answers[name] != "" && !slices.ContainsFunc(declared, func(d string) bool { return strings.EqualFold(d, name) }) {
			fault := files.CheckParameter(name)
			faults = append(faults, problem.New("the team's parameters: %s", fault.Error()).Inherit(fault))
		}
	}
	for _, name := range declared {
		// The team file's scan could not know the key, which may say that it holds a secret.
		if key := files.Manifest.Parameters[name].Config; key != "" {
			if err := p.refuseSecret(ctx, name, key, answers[name]); err != nil {
				return nil, nil, err
			}
		}
	}
	return answers, faults, nil
}

// refuseSecret scans an answer by itself, under its parameter's name, and under
// the config key that it sets.
func (p *Profile) refuseSecret(ctx context.Context, name, key, answer string) error {
	scanner, err := secrets.ForHome(p.home.Hermes())
	if err != nil {
		return err
	}
	found := scanner.Answer(name, answer)
	if key != "" {
		config := &keyed.Map{}
		config.Apply(keyed.Edit{Path: strings.Split(key, "."), Value: answer})
		inConfig, err := scanner.File(ctx, hermes.ConfigFile, bytes.NewReader(yamldoc.Encode(config)))
		if err != nil {
			return err
		}
		found = append(found, inConfig...)
	}
	if secrets.Refusal(found) == nil {
		return nil
	}
	return problem.Refused("parameter %s: the answer looks like a secret, and answers are stored as plain text", name).
		Hint("a key belongs in a variable: hermes-distro env %s --set NAME", p.Name)
}

// renderInstalled renders the installed release again, without its answers.
func (p *Profile) renderInstalled(ctx context.Context, r *receipt) (*payload.Payload, error) {
	id, err := blob.ParseID(r.Commit)
	if err != nil {
		return nil, err
	}
	repo := p.home.Store().Repo(r.Source, nil)
	if !repo.Part(r.Path).Has(id) {
		// No store has the zero id, so asking for it has the release fetched again.
		if _, err := p.fetching(ctx, r).Open(blob.ID{}); !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if !repo.Part(r.Path).Has(id) {
			return nil, problem.New("neither the store nor the source still has version %s of %s", r.Version, p.Name).
				Hint("first run: hermes-distro update %s", p.Name)
		}
	}
	commit, err := repo.Commit(id)
	if err != nil {
		return nil, err
	}
	return payload.Render(ctx, repo, commit.Tree, r.Path, payload.Options{Overrides: r.Overrides, Library: p.IsLibrary()})
}
