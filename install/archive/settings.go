package archive

import (
	"maps"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// arrival is an unpacked archive on its way to becoming a profile.
type arrival struct {
	*contents
	name     string
	unpacked blob.Source
	made     blob.Memory
	warnings []string
}

// settings are the files that are parsed, each with what an import does to it.
var settings = map[string]func(*arrival, []byte) ([]byte, error){
	hermes.ConfigFile:   nil, // the plan shows its capabilities
	hermes.JobsFile:     (*arrival).pauseJobs,
	hermes.ProfileFile:  (*arrival).dropRole,
	hermes.ManifestFile: (*arrival).restamp,
}

// disarm edits the settings. A file that does not parse is left out, since
// Hermes might still find a running job or a role in it.
func (a *arrival) disarm() error {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		f, ok := a.files[name]
		if !ok || settings[name] == nil {
			continue
		}
		data, err := blob.Read(a.unpacked, f.ID)
		if err != nil {
			return err
		}
		if data, err = settings[name](a, data); err != nil {
			delete(a.files, name)
			a.leftOut[name] = reasonUnparsed
			a.warnings = append(a.warnings, err.Error()+"; the file is not imported")
			continue
		}
		a.files[name] = a.made.Add(data)
	}
	return nil
}

func (a *arrival) pauseJobs(data []byte) ([]byte, error) {
	jobs, err := cron.Parse(data)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	for _, job := range jobs {
		if job.Enabled() {
			job.Pause(now, "imported from an archive; review it, then resume it")
		}
	}
	return cron.Encode(jobs, now), nil
}

func (a *arrival) dropRole(data []byte) ([]byte, error) {
	doc, err := yamldoc.Parse(data)
	if err != nil {
		line, message := keyed.Explain(err)
		return nil, problem.At(hermes.ProfileFile, line, "%s", message)
	}
	if _, ok := doc.Root().Get(hermes.RoleKey); !ok {
		return data, nil
	}
	a.warnings = append(a.warnings, problem.Where(hermes.ProfileFile, doc.Line(hermes.RoleKey))+": an archive cannot set a role, so it is removed")
	return doc.Edit(nil, keyed.Edit{Path: keyed.Path{hermes.RoleKey}, Delete: true})
}

// restamp names the manifest after the profile, as every installer does.
func (a *arrival) restamp(data []byte) ([]byte, error) {
	m, err := manifest.Parse(data)
	if err != nil {
		return nil, err
	}
	source := secrets.WithoutLogin(m.Source)
	if m.Name == a.name && m.Source == source {
		return data, nil
	}
	if m.Source != source {
		a.warnings = append(a.warnings, hermes.ManifestFile+": "+loginRemoved)
	}
	m.Name, m.Source = a.name, source
	return m.Marshal(), nil
}

const loginRemoved = "source: the login is removed"
