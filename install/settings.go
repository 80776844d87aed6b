package install

import (
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// The values of [Setting.Layer], from the lowest. Later versions may add more.
const (
	LayerRelease      = "release"
	LayerTeamDefaults = "team_defaults"
	LayerTeamEntry    = "team_entry"
	LayerTeam         = "team" // either of those two: an older program wrote the receipt
	LayerAnswer       = "answer"
	LayerLocal        = "local"
)

// Setting is a value of config.yaml that is in force.
type Setting struct {
	// Key is its dotted path.
	Key string `json:"key"`
	// Value is for people: one line, with secrets masked.
	Value string `json:"value"`
	// Layer is where the value comes from: [LayerRelease] or another constant of that group.
	Layer string `json:"layer"`
}

// Settings lists the values of config.yaml in its order, each with its layer. There
// are none if nothing was installed or laid over the profile, or it is a library.
func (p *Profile) Settings() ([]Setting, error) {
	if p.state == nil || p.IsLibrary() {
		return nil, nil
	}
	local, err := p.localConfig()
	if err != nil {
		return nil, hermes.InFile(hermes.ConfigFile, err)
	}
	shipped, err := p.shippedConfig()
	if err != nil {
		return nil, err
	}
	search, err := p.newKeySearch()
	if err != nil {
		return nil, err
	}
	var settings []Setting
	for _, key := range keyed.Leaves(local) {
		if (hermes.ConfigRules{}).Local(key) {
			continue
		}
		s := Setting{Key: search.scanner.Redact(key.String()), Value: search.scanner.Redact(valueText(key, local.At(key...))), Layer: LayerLocal}
		if value, has := shipped.Get(key...); has && keyed.Equal(value, local.At(key...)) {
			s.Layer = p.layerOf(key)
		}
		settings = append(settings, s)
	}
	return settings, nil
}

// ShippedJobs returns the ids of the cron jobs that the installed release brought,
// each with whether it is still as shipped. To pause or resume a job is no edit.
func (p *Profile) ShippedJobs() (unedited map[string]bool, err error) {
	bases, err := p.bases(p.state)
	if err != nil || p.IsLibrary() || !bases[hermes.JobsFile].Exists() {
		return nil, err
	}
	base, err := blob.Read(p.blobs(p.state), bases[hermes.JobsFile].ID)
	if err != nil {
		return nil, err
	}
	mine, err := p.readLocal(hermes.JobsFile)
	if err != nil {
		return nil, err
	}
	parse := p.formats().Of(hermes.JobsFile).Parse
	shipped, _ := parse(base) // a file that does not parse holds no jobs
	local, _ := parse(mine)
	unedited = map[string]bool{}
	for id, job := range shipped.All() {
		unedited[id] = keyed.Equal(job, local.At(id))
	}
	return unedited, nil
}

// layerOf names the highest layer that sets a shipped key.
func (p *Profile) layerOf(key keyed.Path) string {
	team := p.state.Overrides
	for name := range p.state.usedAnswers() {
		_, byTeam := p.state.TeamAnswers[name]
		switch {
		case parameterKey(p.Manifest, name).String() != key.String():
		case !byTeam:
			return LayerAnswer
		case team.Answers[strings.ToLower(name)] != "":
			return LayerTeamEntry
		default:
			return LayerTeamDefaults
		}
	}
	switch {
	case !key.In(team.Keys()):
		return LayerRelease
	case team.FromDefaults == nil:
		return LayerTeam
	case team.EntrySets(key):
		return LayerTeamEntry
	}
	return LayerTeamDefaults
}
