package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/hermes/setting"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// inValues returns the capabilities in a file whose values Hermes acts on.
func (s *fileSet) inValues(f File) ([]Capability, error) {
	switch strings.ToLower(s.role(f.Path)) { // some disks ignore case
	case hermes.ConfigFile:
		return compare(s, f, yamldoc.ParseMap, s.inConfig)
	case hermes.ProfileFile:
		return compare(s, f, yamldoc.ParseMap, s.inProfile)
	case hermes.JobsFile:
		return compare(s, f, cron.Parse, s.inJobs)
	case hermes.ManifestFile:
		return compare(s, f, requiredVariables, inManifest)
	}
	return nil, nil
}

// compare parses both sides of a file and judges them. An old file that does not
// parse gave Hermes nothing, so it counts as empty.
func compare[T any](s *fileSet, f File, parse func([]byte) (T, error), judge func(before, after T) []Capability) ([]Capability, error) {
	before, _, err := load(s, f.Old, parse)
	if err != nil {
		return nil, err
	}
	after, parses, err := load(s, f.New, parse)
	if err != nil {
		return nil, err
	}
	if !parses {
		return []Capability{{
			Kind: Config, Name: f.Path, Change: newOrChanged(f.Old.Exists()), Rule: Unparsed,
			Level: High, Effect: "does not parse, so it is not reviewed, and Hermes may drop every guard in it",
		}}, nil
	}
	return judge(before, after), nil
}

// load parses a file. One that is absent is empty, and one that is too large does not parse.
func load[T any](s *fileSet, f blob.File, parse func([]byte) (T, error)) (parsed T, parses bool, err error) {
	data, err := s.read(f)
	if err != nil || data == nil {
		return parsed, f.Size <= keyed.MaxSize, err
	}
	parsed, syntaxErr := parse(data)
	return parsed, syntaxErr == nil, nil
}

// Configs returns the real values of a YAML file before and after. A side that is
// absent or does not parse is empty.
func Configs(f File, contents blob.Source) (before, after *keyed.Map, err error) {
	s := &fileSet{contents: contents}
	if before, _, err = load(s, f.Old, yamldoc.ParseMap); err != nil {
		return nil, nil, err
	}
	after, _, err = load(s, f.New, yamldoc.ParseMap)
	return before, after, err
}

func (s *fileSet) inJobs(before, after []cron.Job) (found []Capability) {
	was, stays := cron.ByID(before), cron.ByID(after)
	for _, job := range after {
		if c := s.ofJob(was[job.ID()], job); c.Level != "" {
			found = append(found, c)
		}
	}
	for _, job := range before {
		if _, ok := stays[job.ID()]; !ok {
			c := jobCapability(job, Removed)
			c.raise(verdict{level: Narrows, effect: "only restricts"})
			found = append(found, c)
		}
	}
	return found
}

// ofJob judges a job as a whole. old is the zero Job for a new one. The result has
// no Level if the change is harmless.
func (s *fileSet) ofJob(old, job cron.Job) Capability {
	existed := old.Map != nil
	c := jobCapability(job, newOrChanged(existed))
	var before value
	if !existed || job.Enabled() && !old.Enabled() { // all that it does is new
		c.raise(verdict{level: Review, effect: "runs the agent on a schedule"})
	} else {
		before = value{old.Authored(), true}
	}
	j := judge{table: setting.Job(), before: s.config, after: s.config}
	for _, e := range j.edits(nil, before, value{job.Authored(), true}) {
		v := j.verdict(e)
		if e.path.String() == "inference.model" && strings.EqualFold(strings.TrimSpace(job.Text("provider")), "moa") {
			v = j.ofUnusualValue(j.table.Lookup(e.path), e)
		}
		c.note(e.field(0), v)
	}
	if existed && old.Enabled() && !job.Enabled() {
		c.raise(verdict{level: Narrows, effect: "only restricts"})
	}
	return c
}

func jobCapability(job cron.Job, change string) Capability {
	return Capability{
		Kind: CronJob, Name: job.ID(), Change: change, Rule: CronJob,
		Title: keyed.Text(secrets.Mask(nil, job.Name())), Enabled: job.Enabled(), Schedule: job.ScheduleWords(),
	}
}

func inManifest(before, after []string) (found []Capability) {
	for _, name := range after {
		if !slices.Contains(before, name) {
			found = append(found, Capability{Kind: Variable, Name: name, Change: New, Rule: Variable, Level: Review, Effect: "must be set"})
		}
	}
	return found
}

// requiredVariables never fails: Hermes runs nothing from a manifest.
func requiredVariables(manifestText []byte) (names []string, _ error) {
	m, _ := manifest.Parse(manifestText)
	for _, v := range cmp.Or(m, &manifest.Manifest{}).EnvRequires {
		if v.Required {
			names = append(names, v.Name)
		}
	}
	return names, nil
}
