package install

import (
	"cmp"
	"fmt"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// Diff is the difference in one file.
type Diff struct {
	Change
	// Patch is a unified diff, or one line that says why there is none. Config
	// and cron jobs are shown by value, with secrets masked.
	Patch string `json:"patch"`
}

// Diff shows what the plan does to each file. A conflict is shown as if it were
// settled by [Theirs].
func (p *Plan) Diff() ([]Diff, error) {
	if p.result == nil {
		return []Diff{}, nil
	}
	var steps []reconcile.Step
	for _, s := range p.result.Steps {
		if s.Kind == reconcile.Conflicted {
			s.New = cmp.Or(s.Theirs, p.compare.Incoming[s.Path])
		}
		steps = append(steps, s)
	}
	return diffs(steps, p.result)
}

func diffs(steps []reconcile.Step, contents blob.Source) ([]Diff, error) {
	all := []Diff{}
	for i, change := range changesOf(steps) {
		if !steps[i].Writes() {
			continue
		}
		text, err := patch(steps[i], contents)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", change.Path, err)
		}
		all = append(all, Diff{change, text})
	}
	return all, nil
}

func patch(s reconcile.Step, contents blob.Source) (string, error) {
	if s.Old.ID == s.New.ID {
		return cmp.Or(s.From, s.Path) + " keeps its content\n", nil
	}
	names := [2]string{"a/" + cmp.Or(s.From, s.Path), "b/" + s.Path}
	var texts [2][]byte
	for i, f := range []blob.File{s.Old, s.New} {
		if !f.Exists() {
			names[i] = "/dev/null"
			continue
		}
		if f.Size > merge.MaxText {
			return s.Path + " differs, and is too large to show\n", nil
		}
		data, err := blob.Read(contents, f.ID)
		if err != nil {
			return "", err
		}
		var why string
		if texts[i], why = shown(s.Path, data); why != "" {
			return s.Path + " differs, and " + why + "\n", nil
		}
	}
	return cmp.Or(merge.Unified(names[0], names[1], texts[0], texts[1]), s.Path+" differs only in layout, run state or masked values\n"), nil
}

// shown returns the text that stands for a file in a diff, or why none can.
// Comments and unparsed text cannot be masked, so the keyed files are written
// out again from their values.
func shown(path string, data []byte) (text []byte, why string) {
	const unparsed = "is not shown, because it does not parse and may hold secrets"
	switch path {
	case hermes.ConfigFile:
		doc, err := yamldoc.Parse(data)
		if err != nil {
			return nil, unparsed
		}
		return masked(doc.Root()), ""
	case hermes.JobsFile:
		jobs, err := cron.Parse(data)
		if err != nil {
			return nil, unparsed
		}
		byID := &keyed.Map{}
		for _, job := range jobs {
			byID.Set(job.ID(), job.Authored())
		}
		return masked(byID), ""
	case hermes.MCPFile: // there if Hermes made the installation
		servers, err := hermes.ParseMCP(data)
		if err != nil {
			return nil, unparsed
		}
		return masked(keyed.Of(hermes.ServersKey, servers)), ""
	case hermes.ManifestFile:
		m, err := manifest.Parse(data)
		if err != nil {
			return nil, unparsed
		}
		if clean := secrets.WithoutLogin(m.Source); clean != m.Source {
			m.Source = clean
			return m.Marshal(), ""
		}
	}
	if !merge.IsText(data) {
		return nil, "is not text"
	}
	return data, ""
}

func masked(m *keyed.Map) []byte { return yamldoc.Encode(secrets.Mask(nil, m).(*keyed.Map)) }
