package install

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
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
	// Answered says that an answer is stored, and that the release takes it.
	Answered bool `json:"answered"`
}

// Parameters lists those that the installed manifest declares, by name.
func (p *Profile) Parameters() []Parameter {
	list := []Parameter{}
	if p.Manifest == nil {
		return list
	}
	// A file that cannot be read has no value in force.
	configText, _ := os.ReadFile(p.path(hermes.ConfigFile))
	config, _ := format.Profile.Of(hermes.ConfigFile).Parse(configText)
	jobsText, _ := os.ReadFile(p.path(hermes.JobsFile))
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

// usedAnswers returns the answers that the release took. The receipt may be nil.
func (r *receipt) usedAnswers() map[string]string {
	if r == nil {
		return nil
	}
	used := maps.Clone(r.Answers)
	maps.DeleteFunc(used, func(name, _ string) bool { return slices.Contains(r.UnusedAnswers, name) })
	return used
}

// answer lays the stored and the given answers over a rendering, and enters them
// in after. A given answer that the release cannot take is an error, and a stored
// one a warning. That one stays stored, in case a later release takes it again.
func (p *Profile) answer(ctx context.Context, files *payload.Payload, given map[string]string, after *receipt) (*payload.Payload, []problem.Finding, error) {
	answers := map[string]string{}
	if r := p.stored; r != nil && (r.Name == after.Name || r.Source == after.Source && r.Path == after.Path) {
		maps.Copy(answers, r.Answers)
	}
	if len(answers)+len(given) == 0 {
		return files, nil, nil
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, stored := answers[name]; stored && given[name] == "" {
			delete(answers, name)
			continue
		}
		if err := files.CheckParameter(name); err != nil {
			return nil, nil, err
		}
		if err := p.refuseSecret(ctx, name, files.Manifest.Parameters[name].Config, given[name]); err != nil {
			return nil, nil, err
		}
		if given[name] != "" {
			answers[name] = given[name]
		}
	}

	answered, err := files.Answer(answers)
	if err != nil {
		return nil, nil, err
	}
	var warnings []problem.Finding
	for _, name := range slices.Sorted(maps.Keys(answered.Unused)) {
		if _, isNew := given[name]; isNew {
			return nil, nil, problem.Usage("parameter %s: %w", name, answered.Unused[name])
		}
		after.UnusedAnswers = append(after.UnusedAnswers, name)
		warnings = append(warnings, problem.Finding{
			Rule: "answer-unused", Subject: name, Message: "your answer to " + name + " is not used: " + answered.Unused[name].Error(),
			Hint: "to change it or, with no value, to drop it, run: hermes-distro setup " + p.Name + " --param " + name + "=VALUE",
		})
	}
	if len(answers) > 0 {
		after.Answers, after.Format = answers, answersFormat
	}
	return answered.Payload, warnings, nil
}

// refuseSecret scans an answer by itself, under its parameter's name, and under
// the config key that it sets.
func (p *Profile) refuseSecret(ctx context.Context, name, key, answer string) error {
	scanner, err := secrets.ForHome(p.home.Hermes())
	if err != nil {
		return err
	}
	found := scanner.Text(name, answer+"\n"+name+"="+answer+"\n")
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
