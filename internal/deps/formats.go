package deps

import (
	"fmt"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// formats are the files in which a base's values and the author's are merged. Unlike
// a profile's, an author's jobs have no state, and no scheduler writes them.
var formats = func() format.Table {
	jobs := format.Profile.Of(hermes.JobsFile)
	jobs.Live, jobs.Merge = false, mergeJobs
	config := format.Profile.Of(hermes.ConfigFile)
	config.Merge = mergeConfig
	return format.Table{config, jobs}
}()

// mergeConfig merges config.yaml as in a profile, except that a heading with nothing
// under it, such as "mcp_servers:", does not override a section that is new in the base.
func mergeConfig(in format.Sides) (format.Merged, error) {
	before, theirs := valuesOf(hermes.ConfigFile, in.Base), valuesOf(hermes.ConfigFile, in.Theirs)
	var blank []keyed.Edit
	keyed.Walk(valuesOf(hermes.ConfigFile, in.Mine), func(at keyed.Path, v any) bool {
		if v == nil && before.At(at...) == nil && keyed.As[*keyed.Map](theirs, at...).Len() > 0 {
			blank = append(blank, keyed.Edit{Path: at, Delete: true})
		}
		return true
	})
	if blank != nil {
		doc, err := yamldoc.Parse(in.Mine)
		if err == nil {
			in.Mine, err = doc.Edit(nil, blank...)
		}
		if err != nil {
			return format.Merged{}, err
		}
	}
	return format.Profile.Of(hermes.ConfigFile).Merge(in)
}

// mergeJobs merges cron/jobs.json by job id and field.
func mergeJobs(in format.Sides) (format.Merged, error) {
	if in.Unedited {
		return format.Merged{Outcome: format.Updated, Data: in.Theirs}, nil
	}
	var sides [3]*keyed.Map
	for i, data := range [][]byte{in.Base, in.Mine, in.Theirs} {
		jobs, err := cron.Parse(data)
		if err != nil {
			return format.Merged{}, err
		}
		sides[i] = &keyed.Map{}
		for _, job := range jobs {
			if job.ID() == "" || sides[i].At(job.ID()) != nil {
				return format.Merged{}, problem.At(hermes.JobsFile, 0, "cannot be merged with the base's jobs").Hint("give each job an id of its own")
			}
			sides[i].Set(job.ID(), job.Map)
		}
	}
	edits, kept := merge.Keys(sides[0], sides[1], sides[2], jobRules{})
	var out format.Merged
	for _, at := range kept {
		out.Notes = append(out.Notes, fmt.Sprintf("both sides changed %s; your value stays", at))
	}
	if len(edits) == 0 {
		return out, nil
	}
	sides[1].Apply(edits...)
	if in.Retired && sides[1].Len() == 0 {
		return format.Merged{Outcome: format.Removed}, nil
	}
	out.Outcome, out.Data = format.Combined, encodeJobs(sides[1])
	return out, nil
}

func encodeJobs(byID *keyed.Map) []byte {
	var jobs []cron.Job
	for _, id := range byID.Keys() {
		jobs = append(jobs, cron.Job{Map: keyed.As[*keyed.Map](byID, id)})
	}
	return cron.Encode(jobs, time.Time{})
}

// jobRules are cron.Rules for jobs by id. A job that both sides added is the author's whole.
type jobRules struct{}

func (jobRules) Whole(at keyed.Path, base, mine, theirs *keyed.Map) bool {
	return len(at) == 1 && base == nil || len(at) > 0 && cron.Rules{}.Whole(at[1:], base, mine, theirs)
}

func (jobRules) Set(at keyed.Path) bool { return len(at) > 1 && cron.Rules{}.Set(at[1:]) }

func (jobRules) Local(keyed.Path) bool { return false }
