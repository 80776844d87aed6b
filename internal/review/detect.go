package review

import (
	"cmp"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

func inConfig(beforeText, afterText []byte) (found []Capability) {
	doc, err := yamldoc.Parse(afterText)
	if err != nil {
		return []Capability{{Kind: Config, Name: hermes.ConfigFile, Change: newOrChanged(beforeText != nil), Rule: unparsed, Level: High, Effect: effects[unparsed]}}
	}
	var before *keyed.Map
	if old, err := yamldoc.Parse(beforeText); err == nil {
		before = old.Root()
	}

	for _, server := range hermes.Servers(doc.Root()) {
		at := keyed.Path{hermes.ServersKey, server.Name}
		if old := keyed.As[*keyed.Map](before, at...); old == nil || !keyed.Equal(old, server.Raw) {
			found = append(found, ofMapping(MCPServer, server.Name, at, old, server.Raw))
		}
	}
	for _, r := range riskyChanges(before, doc.Root()) {
		c := Capability{
			Kind: Config, Name: r.Path.String(), Change: newOrChanged(r.Old != nil), Rule: r.Rule, Level: High, Effect: effects[r.Rule],
			Old: secrets.Mask(r.Path, r.Old), New: secrets.Mask(r.Path, r.New),
		}
		if r.Removed {
			c.Change = Removed
		}
		found = append(found, c)
	}
	return found
}

func inJobs(beforeText, afterText []byte) (found []Capability) {
	before, _ := cron.Parse(beforeText)
	after, _ := cron.Parse(afterText)
	authored, enabled := map[string]*keyed.Map{}, map[string]bool{}
	for _, job := range before {
		authored[job.ID()], enabled[job.ID()] = job.Authored(), job.Enabled()
	}
	for _, job := range after {
		old, starts := authored[job.ID()], job.Enabled() && !enabled[job.ID()]
		if old == nil || starts || !keyed.Equal(old, job.Authored()) {
			c := ofMapping(CronJob, job.ID(), nil, old, job.Authored())
			c.Title, c.Enabled, c.Schedule = secrets.Mask(nil, job.Name()).(string), job.Enabled(), job.ScheduleText()
			c.Effect = "runs unattended"
			found = append(found, c)
		}
	}
	return found
}

// ofMapping describes a server or job. at is its place in its file, and before is
// nil if it is new.
func ofMapping(kind, name string, at keyed.Path, before, after *keyed.Map) Capability {
	c := Capability{Kind: kind, Name: name, Change: New, Rule: kind, Level: High, Effect: "gives the agent tools", New: secrets.Mask(at, after)}
	if before != nil {
		c.Change, c.Old = Changed, secrets.Mask(at, before)
	}
	for key, value := range after.All() {
		if !keyed.Equal(before.At(key), value) {
			c.Fields = append(c.Fields, key)
		}
	}
	for _, key := range before.Keys() {
		if _, kept := after.Get(key); !kept {
			c.Fields = append(c.Fields, key)
		}
	}
	return c
}

func inManifest(beforeText, afterText []byte) (found []Capability) {
	before := requiredVariables(beforeText)
	for _, name := range requiredVariables(afterText) {
		if !slices.Contains(before, name) {
			found = append(found, Capability{Kind: Variable, Name: name, Change: New, Rule: Variable, Level: Review, Effect: "must be set"})
		}
	}
	return found
}

func requiredVariables(manifestText []byte) (names []string) {
	m, _ := manifest.Parse(manifestText)
	for _, v := range cmp.Or(m, &manifest.Manifest{}).EnvRequires {
		if v.Required {
			names = append(names, v.Name)
		}
	}
	return names
}
