package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// TeamChange is a difference between the team's layers before and after a plan.
type TeamChange struct {
	// Key is a dotted key of config.yaml, "soul", "policy", "resume" or "parameters.NAME".
	Key string `json:"key"`
	// Change is [CapabilityNew], [CapabilityChanged] or [CapabilityRemoved].
	Change string `json:"change"`
	// From and To are the values, for people. The text of "soul" is in the plan's diff.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

const policyKey = "policy"

// layerValues gives each value of the team's layers as text. The receipt may be nil.
func (r *receipt) layerValues() map[string]string {
	values := map[string]string{}
	if r == nil {
		return values
	}
	settings := r.Overrides.Over(nil)
	for _, key := range r.Overrides.Keys() {
		values[key.String()] = valueText(key, settings.At(key...))
	}
	for name, answer := range r.TeamAnswers {
		values["parameters."+name] = answer
	}
	if r.Overrides.Soul != "" {
		values[payload.SoulKey] = r.Overrides.Soul
	}
	if r.Overrides.Policy.Text != "" {
		values[policyKey] = r.Overrides.Policy.Text
	}
	if len(r.Overrides.Resume) > 0 {
		values["resume"] = strings.Join(r.Overrides.Resume, ", ")
	}
	return values
}

// valueText gives a setting on one line, with its secrets masked.
func valueText(key keyed.Path, value any) string {
	value = secrets.Mask(key, value)
	var line bytes.Buffer
	_ = json.Compact(&line, keyed.JSON(value)) // it is valid JSON
	return cmp.Or(keyed.Text(value), line.String())
}

// noteTeamChanges fills in TeamChanges. A first install has nothing to compare with.
func (p *Plan) noteTeamChanges() error {
	before, after := p.profile.state.layerValues(), p.after.layerValues()
	if maps.Equal(before, after) || p.action == ActionInstall || p.action == ActionUninstall && !p.profile.HasLayerOnly() {
		return nil
	}
	search, err := p.profile.newKeySearch()
	if err != nil {
		return err
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	p.TeamChanges = nil
	for _, key := range slices.Sorted(maps.Keys(all)) {
		c := TeamChange{Key: key, Change: CapabilityChanged}
		switch {
		case before[key] == after[key]:
			continue
		case before[key] == "":
			c.Change = CapabilityNew
		case after[key] == "":
			c.Change = CapabilityRemoved
		}
		if key != payload.SoulKey && key != policyKey {
			c.From, c.To = search.scanner.Redact(before[key]), search.scanner.Redact(after[key])
		}
		p.TeamChanges = append(p.TeamChanges, c)
	}
	return nil
}

// teamKeys lists the settings that the team's layers set, also through a parameter.
func (r *receipt) teamKeys(m *manifest.Manifest) []keyed.Path {
	keys := r.Overrides.Keys()
	for _, name := range slices.Sorted(maps.Keys(r.TeamAnswers)) {
		if key := parameterKey(m, name); key != nil && !key.In(keys) {
			keys = append(keys, key)
		}
	}
	return keys
}

// parameterKey returns the setting that a parameter fills, or nil.
func parameterKey(m *manifest.Manifest, name string) keyed.Path {
	if m == nil || m.Parameters[name].Config == "" {
		return nil
	}
	return strings.Split(m.Parameters[name].Config, ".")
}

// readLocal reads a file as Hermes does, through a link. It is nil if there is none.
func (p *Profile) readLocal(name string) ([]byte, error) {
	data, err := blob.ReadPath(p.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (p *Profile) localConfig() (*keyed.Map, error) {
	data, err := p.readLocal(hermes.ConfigFile)
	if err != nil {
		return nil, err
	}
	return yamldoc.ParseMap(data)
}

// shippedConfig returns the settings as the release and all layers gave them.
func (p *Profile) shippedConfig() (*keyed.Map, error) {
	if p.HasLayerOnly() {
		return p.state.Overrides.Over(nil), nil
	}
	bases, err := p.bases(p.state)
	if err != nil {
		return nil, err
	}
	return readConfig(p.blobs(p.state), bases[hermes.ConfigFile])
}

func readConfig(blobs blob.Source, f blob.File) (*keyed.Map, error) {
	if !f.Exists() {
		return nil, nil
	}
	data, err := blob.Read(blobs, f.ID)
	if err != nil {
		return nil, err
	}
	config, _ := yamldoc.ParseMap(data) // one that does not parse gave no values
	return config, nil
}

// editConfig adds an edit of config.yaml, after any that the plan has.
func (p *Plan) editConfig(edit reconcile.Edit) {
	all := map[string]reconcile.Edit{hermes.ConfigFile: edit}
	for name, earlier := range p.compare.Edits {
		all[name] = earlier.Then(all[name])
	}
	p.compare.Edits = all
}

// withdrawSettings takes out of an edited config.yaml the team's values that no
// layer has any more. The merge alone would keep one whose mapping or list goes
// with it, if the user has added to that.
func (p *Plan) withdrawSettings() error {
	before := p.profile.state
	if before == nil || before.Overrides.Equal(p.after.Overrides) {
		return nil
	}
	shipped, errShipped := p.profile.shippedConfig()
	local, errLocal := p.profile.localConfig()
	if errShipped != nil || errLocal != nil || keyed.Equal(shipped, local) {
		return nil //nolint:nilerr // the merge reports either fault
	}
	incoming, err := readConfig(p.compare.Blobs, p.compare.Incoming[hermes.ConfigFile])
	if err != nil {
		return err
	}
	gone := slices.DeleteFunc(before.Overrides.Keys(), func(key keyed.Path) bool { return incoming.At(key...) != nil })
	if old := only(shipped, gone); old != nil {
		p.editConfig(layerEdit(old, &keyed.Map{}, incoming))
	}
	return nil
}
