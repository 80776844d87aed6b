// Package manifest reads and writes distribution.yaml, the file that makes a
// folder a Hermes profile distribution.
//
// [Parse] accepts every manifest that Hermes installs, and also some that
// Hermes refuses or misreads although their meaning is plain. [Manifest.Marshal]
// writes only what Hermes reads correctly.
package manifest

import (
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Manifest describes a Hermes profile distribution.
type Manifest struct {
	// The default name of the installed profile: up to 64 lower-case letters,
	// digits, hyphens and underscores.
	Name string `json:"name" jsonschema:"required,pattern=^[a-z0-9][a-z0-9_-]*$,maxLength=64"`
	// The version of this release, such as "1.2.0". It should agree with the tag.
	Version string `json:"version,omitempty" jsonschema:"default=0.1.0"`
	// What the profile is for.
	Description string `json:"description,omitempty"`
	// The versions of Hermes that can run the profile, such as ">=0.18.0".
	HermesRequires string `json:"hermes_requires,omitempty"`
	// Who maintains the distribution.
	Author string `json:"author,omitempty"`
	// The terms of use, such as "MIT".
	License string `json:"license,omitempty"`
	// The environment variables that the recipient supplies.
	EnvRequires []Variable `json:"env_requires,omitempty"`
	// The files and folders to install, relative to the manifest and without
	// wildcards. With no list, everything that may be shipped is installed.
	DistributionOwned []string `json:"distribution_owned,omitempty"`
	// The questions for the recipient, by name. Hermes's own installer ignores
	// them, and installs the committed values.
	Parameters map[string]Parameter `json:"parameters,omitempty"`
	// The programs that the profile needs. None is ever installed.
	CommandRequires []Command `json:"command_requires,omitempty"`
	// What the recipient has left to do after setting up. It is shown, never run.
	NextSteps string `json:"next_steps,omitempty"`
	// The variables and settings that had other names in earlier releases.
	Renamed Renamed `json:"renamed,omitzero"`
	// The distribution that this one is laid over. Its files are copied into this
	// one and committed, so that recipients never fetch it.
	Extends Dependency `json:"extends,omitzero"`
	// The repositories that skills are copied from, each under a name of the author's choice.
	Dependencies map[string]Dependency `json:"dependencies,omitempty"`
	// Where Hermes installed the profile from. Authors leave it out.
	Source string `json:"source,omitempty"`
	// When the profile was installed or last updated. Authors leave it out.
	InstalledAt string `json:"installed_at,omitempty"`
}

// Variable is an environment variable that the profile uses.
type Variable struct {
	// The variable's name, such as "OPENAI_API_KEY".
	Name string `json:"name" jsonschema:"required,pattern=^[A-Za-z_][A-Za-z0-9_]*$"`
	// What the value is for and where to get one.
	Description string `json:"description,omitempty"`
	// Whether the profile needs a value to work.
	Required bool `json:"required" jsonschema:"default=true"`
	// A value to suggest in .env.EXAMPLE. It is published, so never a secret.
	Default string `json:"default,omitempty"`
}

// Parse reads a manifest of at most 1 MiB and ignores keys that it does not
// know. Name comes back trimmed and in lower case, but need not be a valid
// profile name, since a profile can be installed under another.
func Parse(data []byte) (*Manifest, error) {
	m, _, err := Read(hermes.ManifestFile, data)
	return m, err
}

// Marshal returns the manifest as YAML, with the keys in the order in which
// Hermes writes them and without empty ones.
func (m *Manifest) Marshal() []byte {
	var variables, commands []any
	for _, v := range m.EnvRequires {
		variables = append(variables, filled(
			"name", v.Name, "description", v.Description, "required", v.Required, "default", v.Default))
	}
	for _, c := range m.CommandRequires {
		commands = append(commands, filled("name", c.Name, "description", c.Description, "hint", c.Hint))
	}
	name := func(s string) any { return s }
	return yamldoc.Encode(filled(
		"name", m.Name, "version", m.Version, "description", m.Description,
		"hermes_requires", m.HermesRequires, "author", m.Author, "license", m.License,
		"env_requires", variables, "distribution_owned", anys(m.DistributionOwned),
		"parameters", mapping(m.Parameters, Parameter.encoded), "command_requires", commands, "next_steps", m.NextSteps,
		"renamed", filled("env", mapping(m.Renamed.Env, name), "config", mapping(m.Renamed.Config, name)),
		"extends", m.Extends.encoded(), "dependencies", mapping(m.Dependencies, Dependency.encoded),
		"source", m.Source, "installed_at", m.InstalledAt))
}

// filled is keyed.Of without the values that Hermes assumes for a missing key.
func filled(pairs ...any) *keyed.Map {
	m := keyed.Of(pairs...)
	for key, v := range m.Clone().All() {
		list, isList := v.([]any)
		inner, isMap := v.(*keyed.Map)
		if v == "" || v == true || isList && len(list) == 0 || isMap && inner.Len() == 0 {
			m.Delete(key)
		}
	}
	return m
}
