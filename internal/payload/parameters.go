package payload

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// The rules of the faults in a parameter's declaration.
const (
	missingTarget = "parameter-target"
	aimedAtCode   = "parameter-code"
)

// targets are the sound places of one parameter, and the faults of the others.
type targets struct {
	files, prompts []string // where Replaces stands: paths, and job ids
	config         keyed.Path
	job, field     string
	faults         []problem.Finding
}

func (t *targets) fault(rule, hint, format string, args ...any) {
	t.faults = append(t.faults, problem.Finding{Rule: rule, Message: fmt.Sprintf(format, args...), Hint: hint})
}

// findTargets works out where each parameter's answer goes, and reports its faults.
func (p *Payload) findTargets(m manifestFile) error {
	if len(m.Parameters) == 0 {
		return nil
	}
	config, jobs := p.config(), p.Jobs()
	doc, _ := yamldoc.Parse(m.data) // only for the lines
	p.targets = map[string]*targets{}
	owners := map[[2]string]string{}
	for _, name := range slices.Sorted(maps.Keys(m.Parameters)) {
		declared, t := m.Parameters[name], &targets{}
		p.targets[name] = t
		if declared.Config != "" {
			t.findSetting(declared.Config, config)
		}
		if declared.Job != "" {
			t.findField(declared, cron.ByID(jobs))
		}
		if declared.Replaces != "" && (len(declared.In) > 0 || !replacesInPrompt(declared)) {
			if err := p.findText(t, declared, jobs); err != nil {
				return err
			}
		}
		for _, choice := range declared.Choices {
			if _, _, err := t.values(choice, config, cron.ByID(jobs)); err != nil {
				t.fault(missingTarget, "correct the choice", "its choice %q cannot be used: %v", choice, err)
			}
		}
		for _, place := range t.places(declared.Replaces) {
			if other, taken := owners[place]; taken && other != name {
				t.fault(missingTarget, "keep one of them", "it sets the same thing as parameter %s", other)
				break
			}
			owners[place] = name
		}
		for _, f := range t.faults {
			f.Path, f.Subject, f.Message = m.name, name, "parameter "+name+": "+f.Message
			if doc != nil {
				f.Line = doc.Line("parameters", name)
			}
			p.Findings = append(p.Findings, f)
		}
	}
	return nil
}

// places names each thing that the parameter sets.
func (t *targets) places(replaces string) (places [][2]string) {
	for _, where := range slices.Concat(t.files, t.prompts) {
		places = append(places, [2]string{"in " + where, replaces})
	}
	if t.config != nil {
		places = append(places, [2]string{"config", t.config.String()})
	}
	if t.job != "" {
		places = append(places, [2]string{"job " + t.job, t.field})
	}
	return places
}

// config is nil if the file does not parse.
func (p *Payload) config() *yamldoc.Doc {
	doc, _ := yamldoc.Parse(p.Rendered[p.Files[hermes.ConfigFile].ID])
	return doc
}

// Jobs returns the cron jobs that the release ships.
func (p *Payload) Jobs() []cron.Job {
	jobs, _ := cron.Parse(p.Rendered[p.Files[hermes.JobsFile].ID]) // fails only where there are none
	return jobs
}

func (t *targets) findSetting(key string, config *yamldoc.Doc) {
	const hint = "name a key of config.yaml that holds text, a number, true or false, or a list of those"
	at := keyed.Path(strings.Split(key, "."))
	if config == nil {
		t.fault(missingTarget, "mend config.yaml", "config.yaml does not parse")
		return
	}
	root := config.Root()
	reachable := !slices.Contains(at, "")
	for i := 1; i < len(at); i++ {
		parent := root.At(at[:i]...)
		_, isMap := parent.(*keyed.Map)
		reachable = reachable && (isMap || parent == nil)
	}
	if !reachable || !isSimple(root.At(at...)) {
		t.fault(missingTarget, hint, "%s is not a setting that an answer can fill", key)
		return
	}
	t.config = at
}

func isSimple(v any) bool {
	return !slices.ContainsFunc(keyed.List(v), func(item any) bool {
		_, isMap := item.(*keyed.Map)
		_, isList := item.([]any)
		return isMap || isList
	})
}

// jobField splits JOB.FIELD. An id may hold dots.
func jobField(declared manifest.Parameter) (id, field string) {
	ext := path.Ext(declared.Job)
	return strings.TrimSuffix(declared.Job, ext), strings.TrimPrefix(ext, ".")
}

func replacesInPrompt(declared manifest.Parameter) bool {
	_, field := jobField(declared)
	return declared.Replaces != "" && field == "prompt"
}

func (t *targets) findField(declared manifest.Parameter, jobs map[string]cron.Job) {
	const hint = `write the job's id and a field, as in "weekly-digest.schedule"`
	id, field := jobField(declared)
	job, shipped := jobs[id]
	switch {
	case !shipped:
		t.fault(missingTarget, hint, "the release has no job %q%s", id, problem.DidYouMean(id, slices.Sorted(maps.Keys(jobs))))
	case slices.Contains(cron.ScriptFields(), field):
		t.fault(aimedAtCode, "have the script read a setting instead", "%s chooses the code that a job runs, which an answer may not", declared.Job)
	case !cron.Settable(field):
		t.fault(missingTarget, hint, "%q is not a field of a job that an answer can fill", field)
	case !replacesInPrompt(declared):
		t.job, t.field = id, field
	case strings.Contains(job.Prompt(), declared.Replaces):
		t.prompts = append(t.prompts, id)
	default:
		t.fault(missingTarget, "spell it as the prompt does", "%q is not in the prompt of job %s", declared.Replaces, id)
	}
}

// findText looks for Replaces in the files of In or, without any, in SOUL.md,
// every SKILL.md and every job's prompt.
func (p *Payload) findText(t *targets, declared manifest.Parameter, jobs []cron.Job) error {
	const hint = `spell it as the file does, or correct "in"`
	files, listed := declared.In, len(declared.In) > 0
	if !listed {
		files = append(slices.DeleteFunc(p.Files.Paths(), func(name string) bool {
			return name != hermes.SoulFile && path.Base(name) != hermes.SkillFile
		}), hermes.JobsFile)
	}
	for _, name := range files {
		found := false
		switch {
		case IsJobFile(name):
			for _, job := range jobs {
				if (name == hermes.JobsFile || p.jobOrigins[job.ID()] == name) && strings.Contains(job.Prompt(), declared.Replaces) {
					t.prompts, found = append(t.prompts, job.ID()), true
				}
			}
		case !p.Files[name].Exists() || p.Files[name].Size > maxParsed:
			t.fault(missingTarget, `correct "in"`, "%s is not a file of at most 8 MiB that the release installs", name)
			continue
		default:
			data, err := p.load(name)
			if err != nil {
				return err
			}
			data = text.Decode(data)
			if isCode(name, data, declared.Replaces, jobs) {
				t.fault(aimedAtCode, `have it read a setting, and fill that with "config"`, "in %s it would change more than prose, and an answer never goes into code", name)
				continue
			}
			found = bytes.Contains(data, []byte(declared.Replaces))
			if found {
				t.files = append(t.files, name)
			}
		}
		if listed && !found {
			t.fault(missingTarget, hint, "%q is not in %s", declared.Replaces, name)
		}
	}
	if !listed && len(t.files)+len(t.prompts)+len(t.faults) == 0 {
		t.fault(missingTarget, `name its files with "in"`, "%q is not in SOUL.md, a SKILL.md or a job's prompt", declared.Replaces)
	}
	return nil
}

// isCode reports whether replacing old in a file could change what runs.
func isCode(name string, data []byte, old string, jobs []cron.Job) bool {
	runs := func(job cron.Job) bool {
		return slices.ContainsFunc(cron.ScriptFields(), func(field string) bool {
			return strings.EqualFold(path.Join(hermes.ScriptsDir, job.Text(field)), name)
		})
	}
	if hermes.ContentOf(name) != hermes.Prose || bytes.HasPrefix(data, []byte("#!")) || slices.ContainsFunc(jobs, runs) {
		return true
	}
	return !samePowers(name, data, bytes.ReplaceAll(data, []byte(old), []byte("answer")))
}

// samePowers reports whether two texts of a file run the same commands and ask
// for the same credentials, which only a SKILL.md can.
func samePowers(name string, before, after []byte) bool {
	if path.Base(name) != hermes.SkillFile {
		return true
	}
	a, b := skill.PowersOf(before), skill.PowersOf(after)
	return slices.Equal(a.Commands, b.Commands) && slices.Equal(a.Lookalikes, b.Lookalikes) &&
		slices.Equal(a.Variables, b.Variables) && slices.Equal(a.Files, b.Files)
}

// CheckParameter says why a parameter cannot be answered, if it cannot.
func (p *Payload) CheckParameter(name string) error {
	t := p.targets[name]
	switch known := slices.Sorted(maps.Keys(p.targets)); {
	case len(known) == 0:
		return problem.Usage("the release has no parameter %q, nor any other", name)
	case t == nil:
		return problem.Usage("the release has no parameter %q%s", name, problem.DidYouMean(name, known)).Hint("it has: %s", strings.Join(known, ", "))
	case len(t.faults) > 0:
		return problem.New("parameter %s: %s", name, t.faults[0].Message).AuthorCan(t.faults[0].Hint)
	}
	return nil
}
