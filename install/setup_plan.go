package install

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Setup is what a recipient chooses for a profile. An empty field changes nothing.
type Setup struct {
	// Parameters are answers by name. They join the stored ones, and "" withdraws one.
	Parameters map[string]string
	// Config is a JSON object to lay over config.yaml, as an edit of the user's.
	// Mappings merge key by key, except "model", which is replaced whole.
	Config json.RawMessage
	// Resume names the jobs to resume, by id or name. "all" is every paused one.
	Resume []string
	// Deliver is where the jobs of Resume send their results.
	Deliver string
}

// PlanSetup plans the choices as one change. A changed answer is merged like an
// update, from the installed release, which is fetched only if the store lost it.
func (p *Profile) PlanSetup(ctx context.Context, s Setup) (*Plan, error) {
	edits, err := s.edits()
	if err != nil {
		return nil, err
	}
	if len(s.Parameters) == 0 && p.stored == p.state {
		in := reconcile.Input{Edits: edits, Blobs: p.blobs(p.state)}
		return newPlan(ActionSetup, request{profile: p, after: p.state, compare: in}).compared(ctx)
	}
	r, err := p.installed()
	if err != nil {
		return nil, err
	}
	files, err := p.renderInstalled(ctx, r)
	if err != nil {
		return nil, err
	}
	files.LeftOut, files.Findings = nil, nil // the installation has reported them
	return p.planRelease(ctx, wanted{
		action: ActionSetup, release: &distro.Release{Origin: r.Origin}, overrides: r.Overrides, files: files, answers: s.Parameters, edits: edits,
	})
}

func (s Setup) edits() (map[string]reconcile.Edit, error) {
	edits := map[string]reconcile.Edit{}
	if len(s.Config) > 0 {
		settings := &keyed.Map{}
		if err := json.Unmarshal(s.Config, settings); err != nil {
			return nil, problem.Usage("the settings are not a JSON object: %w", err)
		}
		edits[hermes.ConfigFile] = func(data []byte) ([]byte, []string, error) {
			data, err := withSettings(data, settings)
			return data, nil, err
		}
	}
	switch {
	case len(s.Resume) > 0:
		s.Resume = slices.Clone(s.Resume) // Apply reads it again
		edits[hermes.JobsFile] = s.resume
	case s.Deliver != "":
		return nil, problem.Usage("a place to deliver to needs a job to resume").Hint("add --resume JOB, or --resume all")
	}
	return edits, nil
}

func withSettings(config []byte, settings *keyed.Map) ([]byte, error) {
	doc, err := yamldoc.Parse(config)
	if err != nil {
		return nil, problem.New("%w", hermes.InFile(hermes.ConfigFile, err)).Hint("mend the profile's file first")
	}
	root := doc.Root()
	var edits []keyed.Edit
	keyed.Walk(settings, func(path keyed.Path, v any) bool {
		// Half of one model and half of another could send a key to the wrong address.
		if _, isMap := v.(*keyed.Map); isMap && !slices.Equal(path, keyed.Path{"model"}) {
			return true
		}
		if !keyed.Equal(root.At(path...), v) {
			edits = append(edits, keyed.Edit{Path: slices.Clone(path), Value: v})
		}
		return false
	})
	return doc.Edit(nil, edits...)
}

// resume is the reconcile.Edit of cron/jobs.json.
func (s Setup) resume(data []byte) (_ []byte, notes []string, err error) {
	var jobs []cron.Job
	if len(data) > 0 {
		if jobs, err = cron.Parse(data); err != nil {
			return nil, nil, err
		}
	}
	chosen := map[string]bool{}
	for _, name := range s.Resume {
		if name == allJobs {
			for _, job := range jobs {
				chosen[job.ID()] = chosen[job.ID()] || !job.Enabled() && job.Text("state") != "completed"
			}
			continue
		}
		id, err := findJob(jobs, name)
		if err != nil {
			return nil, nil, err
		}
		chosen[id] = true
	}
	for _, job := range jobs {
		if chosen[job.ID()] && !job.Enabled() {
			job.Resume()
			notes = append(notes, "job "+job.ID()+": resumed")
		}
		if chosen[job.ID()] && s.Deliver != "" && job.Text("deliver") != s.Deliver {
			job.Set("deliver", s.Deliver)
			notes = append(notes, "job "+job.ID()+": delivers to "+s.Deliver)
		}
	}
	if notes == nil {
		return data, nil, nil
	}
	return cron.Encode(jobs, time.Time{}), notes, nil
}
