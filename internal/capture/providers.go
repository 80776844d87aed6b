package capture

import (
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// providerKeys returns a variable for the key of each provider that this capture
// brings, unless one that would serve is declared.
func (c *capturer) providerKeys(declared []manifest.Variable) (add []manifest.Variable) {
	before := c.now.Config()
	config := before
	if written := c.files[c.spelling(hermes.ConfigFile)]; written.Exists() {
		doc, err := readConfig(func(string) ([]byte, error) { return blob.Read(blob.Sources{c.made, c.profile}, written.ID) })
		if err != nil {
			return nil // check reports a fault
		}
		config = doc.Root()
	}

	// The author has had the chance to declare the keys of what the source has already.
	settled := map[string]bool{}
	for _, route := range append(hermes.FallbackRoutes(before), hermes.MainRoute(before)) {
		for _, key := range hermes.ProviderKeys(before, route) {
			settled[key] = true
		}
	}
	for _, v := range declared {
		settled[v.Name] = true
	}
	declare := func(route *keyed.Map, description, requiredKey string) {
		keys := hermes.ProviderKeys(config, route)
		if len(keys) == 0 || hermes.CheckEnvName(keys[0]) != nil || slices.ContainsFunc(keys, func(key string) bool { return settled[key] }) {
			return
		}
		settled[keys[0]] = true
		add = append(add, manifest.Variable{Name: keys[0], Description: description, Required: keys[0] == requiredKey})
	}

	// The main key is optional where this profile does without it, as by a login.
	// The others always are, since the agent answers without them.
	access := c.env.Access(c.profileName, config)
	declare(hermes.MainRoute(config), "The key for the model provider "+access.Provider, access.Key)
	for _, route := range hermes.FallbackRoutes(config) {
		declare(route, "The key for the fallback provider "+route.Text("provider"), "")
	}
	for _, job := range c.rerouted {
		declare(job.Map, "The key for the provider "+job.Text("provider")+", which a job uses", "")
	}
	return add
}
