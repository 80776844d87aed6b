package format

import (
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// LoginRemoved is the note for a manifest whose source held a login.
const LoginRemoved = "source: the login is removed"

// maskManifest hides the login that Hermes's installer leaves in the source.
func maskManifest(_, data []byte) ([]byte, error) {
	m, err := manifest.Parse(data)
	if err != nil {
		return nil, err
	}
	if source := secrets.WithoutLogin(m.Source); source != m.Source {
		m.Source = source
		return m.Marshal(), nil
	}
	return data, nil
}

// importManifest names the manifest after the profile, as every installer does.
func importManifest(data []byte, profile string) (safe []byte, warnings []string, err error) {
	m, err := manifest.Parse(data)
	if err != nil {
		return nil, nil, err
	}
	source := secrets.WithoutLogin(m.Source)
	if m.Name == profile && m.Source == source {
		return data, nil, nil
	}
	if m.Source != source {
		warnings = []string{hermes.ManifestFile + ": " + LoginRemoved}
	}
	m.Name, m.Source = profile, source
	return m.Marshal(), warnings, nil
}

// localSource finds a manifest's source that is a path.
func (Machine) localSource(values *keyed.Map) []change {
	if absolute().MatchString(strings.TrimPrefix(keyed.As[string](values, "source"), "file://")) {
		return []change{drop(keyed.Path{"source"}, "it is a path on this machine")}
	}
	return nil
}

// localKeys finds the keys of a profile.yaml that do not travel.
func (Machine) localKeys(values *keyed.Map) (changes []change) {
	for _, key := range hermes.LocalProfileKeys() {
		if _, ok := values.Get(key); ok {
			changes = append(changes, drop(keyed.Path{key}, "it belongs to this installation"))
		}
	}
	return changes
}

// importProfile removes the role from a profile.yaml.
func importProfile(data []byte, _ string) ([]byte, []string, error) {
	doc, err := yamldoc.Parse(data)
	if err != nil {
		return nil, nil, hermes.InFile(hermes.ProfileFile, err)
	}
	if _, ok := doc.Root().Get(hermes.RoleKey); !ok {
		return data, nil, nil
	}
	warning := problem.Where(hermes.ProfileFile, doc.Line(hermes.RoleKey)) + ": an archive cannot set a role, so it is removed"
	data, err = doc.Edit(nil, keyed.Edit{Path: keyed.Path{hermes.RoleKey}, Delete: true})
	return data, []string{warning}, err
}
