package capture

import (
	"os"
	"slices"
	"strconv"

	"github.com/hermesdistro/hermes-distro/internal/check"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// writeManifest declares the variables that the new settings use. For a new
// distribution it first makes the manifest, and the other files of Init.
func (c *capturer) writeManifest() error {
	name := c.findFold(hermes.ManifestFile)
	data, err := os.ReadFile(c.OnDisk(name))
	installed := c.profileManifest()
	var (
		edits []keyed.Edit
		add   []manifest.Variable
	)
	if !c.HasManifest() {
		files := starter(c.result.Name)
		for _, file := range []string{ignoreFile, readmeFile, hermes.SoulFile} {
			if !c.files[file].Exists() && !c.current(file).Exists() {
				c.put(file, files[file])
			}
		}
		data = files[hermes.ManifestFile]
		if len(c.scope) == 0 {
			add = installed.EnvRequires
		}
		c.put(name, data)
		if edits, err = c.takeLock(installed); err != nil {
			return err
		}
		for _, field := range [][2]string{
			{"description", installed.Description}, {"hermes_requires", installed.HermesRequires}, {"author", installed.Author}, {"license", installed.License},
		} {
			if field[1] != "" {
				edits = append(edits, keyed.Edit{Path: keyed.Path{field[0]}, Value: field[1]})
			}
		}
	} else if err != nil {
		return err
	}

	for _, used := range check.Undeclared(&manifest.Manifest{EnvRequires: slices.Concat(c.now.Manifest.EnvRequires, add)}, c.uses) {
		if hermes.CheckEnvName(used) == nil {
			add = append(add, c.describe(used, installed))
		}
	}
	add = append(add, c.providerKeys(slices.Concat(c.now.Manifest.EnvRequires, add))...)
	if len(add)+len(edits) == 0 {
		return nil
	}
	doc, err := yamldoc.Parse(data)
	if err != nil {
		return err
	}
	declared := len(keyed.As[[]any](doc.Root(), "env_requires"))
	var entries []any
	for i, v := range add {
		entry := keyed.Of("name", v.Name, "description", v.Description, "required", v.Required)
		if v.Default != "" {
			entry.Set("default", v.Default)
		}
		entries = append(entries, entry)
		if declared > 0 {
			edits = append(edits, keyed.Edit{Path: keyed.Path{"env_requires", strconv.Itoa(declared + i)}, Value: entry})
		}
		c.result.Variables = append(c.result.Variables, v.Name)
	}
	if declared == 0 && entries != nil {
		edits = append(edits, keyed.Edit{Path: keyed.Path{"env_requires"}, Value: entries})
	}
	if data, err = doc.Edit(nil, edits...); err != nil {
		return err
	}
	c.put(name, data)
	return nil
}

// describe says what is known of a variable that has to be declared.
func (c *capturer) describe(name string, installed *manifest.Manifest) manifest.Variable {
	if i := slices.IndexFunc(installed.EnvRequires, func(v manifest.Variable) bool { return v.Name == name }); i >= 0 {
		return installed.EnvRequires[i]
	}
	for _, v := range c.profile.Variables {
		if v.Name == name {
			return manifest.Variable{Name: name, Description: "The key for " + v.Key.String(), Required: true}
		}
	}
	return manifest.Variable{Name: name, Description: "Used in the profile's settings", Required: true}
}
