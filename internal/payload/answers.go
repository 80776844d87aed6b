package payload

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

const maxAnswer = 16 << 10

// reference is what Hermes expands in any text of config.yaml. It has no escape.
var reference = lazy.Regexp(`\$\{[^}]+\}`)

// Answered is a payload with a recipient's answers in it.
type Answered struct {
	*Payload
	// Settings are the answers' changes to config.yaml.
	Settings []keyed.Edit
	// Unused says why each answer that is in no file could not be used.
	Unused map[string]error
}

// Answer is the last layer of rendering. It leaves p as it is.
func (p *Payload) Answer(answers map[string]string) (*Answered, error) {
	out := *p
	out.Files, out.Rendered = maps.Clone(p.Files), maps.Clone(p.Rendered)
	a := &Answered{Payload: &out, Unused: map[string]error{}}
	config, jobs := p.config(), p.Jobs()
	byID := cron.ByID(jobs)
	inFiles, inPrompts := map[string]swaps{}, map[string]swaps{}
	jobsChange := false

	for _, name := range slices.Sorted(maps.Keys(answers)) {
		t, answer := p.targets[name], answers[name]
		if t == nil {
			a.Unused[name] = errors.New("the release has no such parameter")
			continue
		}
		declared := p.Manifest.Parameters[name]
		answer, err := allowed(answer, declared.Choices)
		if err != nil {
			a.Unused[name] = err
			continue
		}
		setting, job, err := t.values(answer, config, byID)
		if err == nil && len(t.places("")) == 0 {
			err = errors.New(t.faults[0].Message)
		}
		if err != nil {
			a.Unused[name] = err
			continue
		}

		// An answer is tried together with those before it, as two could spell a command.
		one := swap{declared.Replaces, answer}
		texts := map[string][]byte{}
		for _, file := range t.files {
			data, err := p.load(file)
			if err != nil {
				return nil, err
			}
			data = text.Decode(data)
			texts[file] = append(slices.Clip(inFiles[file]), one).inFile(file, data)
			if !samePowers(file, data, texts[file]) {
				a.Unused[name] = fmt.Errorf("in %s, Hermes would take part of the answer for a command", file)
			}
		}
		if a.Unused[name] != nil {
			continue
		}
		for file, data := range texts {
			inFiles[file] = append(inFiles[file], one)
			answered := out.Rendered.Add(data)
			answered.Exec = p.Files[file].Exec
			out.Files[file] = answered
		}
		for _, id := range t.prompts {
			inPrompts[id], jobsChange = append(inPrompts[id], one), true
		}
		if t.config != nil {
			a.Settings = append(a.Settings, keyed.Edit{Path: t.config, Value: setting})
		}
		if t.job != "" {
			byID[t.job], jobsChange = job, true
		}
	}

	if jobsChange {
		for i, job := range jobs {
			jobs[i] = byID[job.ID()]
			if s := inPrompts[job.ID()]; s != nil {
				jobs[i].Set("prompt", s.in(jobs[i].Prompt()))
			}
		}
		if err := out.render(hermes.JobsFile, cron.Encode(jobs, time.Time{})); err != nil {
			return nil, err
		}
	}
	if a.Settings == nil {
		return a, nil
	}
	return a, out.renderEdited(hermes.ConfigFile, config, a.Settings...)
}

// allowed returns an answer as its choice is spelled, if there are choices.
func allowed(answer string, choices []string) (string, error) {
	unprintable := func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }
	hides := false
	for range text.Hidden(answer) {
		hides = true
	}
	switch {
	case len(answer) > maxAnswer:
		return "", errors.New("the answer is longer than 16 KiB")
	case !utf8.ValidString(answer) || hides || strings.ContainsFunc(answer, unprintable):
		return "", errors.New("the answer holds characters that are hidden, or are not UTF-8 text")
	case len(choices) == 0 || slices.Contains(choices, answer):
		return answer, nil
	}
	for _, choice := range choices {
		if strings.EqualFold(choice, strings.TrimSpace(answer)) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("the answer must be one of: %s", strings.Join(choices, ", "))
}

// values returns the setting and the job that an answer makes, where the parameter has them.
func (t *targets) values(answer string, config *yamldoc.Doc, jobs map[string]cron.Job) (setting any, job cron.Job, err error) {
	if t.config != nil {
		if reference().MatchString(answer) {
			return nil, job, errors.New("in a setting Hermes would replace ${...} with a variable's value, so the answer cannot hold that")
		}
		if setting, err = parseLike(config.Root().At(t.config...), answer); err != nil {
			return nil, job, err
		}
	}
	if t.job == "" {
		return setting, job, nil
	}
	value, err := parseLike(jobs[t.job].At(t.field), answer)
	if err != nil {
		return nil, job, err
	}
	job, err = jobs[t.job].With(t.field, value)
	return setting, job, err
}

// parseLike reads an answer as a value of the committed one's type. Where there
// is none, it is text. A list's items are separated by commas.
func parseLike(committed any, answer string) (any, error) {
	word := strings.TrimSpace(answer)
	switch committed := committed.(type) {
	case bool:
		switch strings.ToLower(word) {
		case "true", "yes", "y", "on":
			return true, nil
		case "false", "no", "n", "off":
			return false, nil
		}
		return nil, errors.New("the answer must be yes or no")
	case int64, keyed.BigInt:
		n, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			return nil, errors.New("the answer must be a whole number")
		}
		return n, nil
	case float64:
		n, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsInf(n, 0) || math.IsNaN(n) {
			return nil, errors.New("the answer must be a number, such as 0.5")
		}
		return n, nil
	case []any:
		var like any
		if len(committed) > 0 {
			like = committed[0]
		}
		list := []any{}
		for item := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == ',' }) {
			v, err := parseLike(like, strings.TrimSpace(item))
			if err != nil {
				return nil, fmt.Errorf("%w, or several with commas between", err)
			}
			list = append(list, v)
		}
		return list, nil
	}
	return answer, nil
}

// ValueOf returns what a parameter's setting or job holds, in the form of an
// answer. A secret is masked.
func ValueOf(declared manifest.Parameter, config *keyed.Map, jobs map[string]cron.Job) string {
	id, field := jobField(declared)
	value := jobs[id].At(field)
	if declared.Config != "" {
		at := strings.Split(declared.Config, ".")
		value = secrets.Mask(at, config.At(at...))
	} else if field == "schedule" {
		return jobs[id].ScheduleText()
	}
	var items []string
	for _, item := range keyed.List(value) {
		items = append(items, keyed.Text(item))
	}
	return strings.Join(items, ", ")
}
