package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// The values of [Capability.Kind]. Later versions may add more.
const (
	CapabilityMCPServer = "mcp-server"
	CapabilityCronJob   = "cron-job"
	CapabilityConfig    = "config"
	CapabilityPlugin    = "plugin"
	CapabilityHook      = "hook"
	CapabilityScript    = "script"
	CapabilityVariable  = "variable"
)

// The values of [Capability.Change].
const (
	CapabilityNew     = "new"
	CapabilityChanged = "changed"
	CapabilityRemoved = "removed"
)

// Capability is something in a plan that lets Hermes run code, or send data
// somewhere, that it could not before. Secrets in it are masked.
type Capability struct {
	// Kind is "mcp-server", "cron-job", "config", "plugin", "hook", "script" or
	// "variable". Later versions may add more.
	Kind string `json:"kind"`
	// Name is the server, job id, config key, path or variable.
	Name string `json:"name"`
	// Change is "new", "changed" or "removed".
	Change  string   `json:"change"`
	Details []string `json:"details,omitempty"`
}

// RefuseCapabilities returns an error that wraps distro.ErrRefused if the plan
// has any capability. It is the check for an update that nobody watches.
func (p *Plan) RefuseCapabilities() error {
	if !p.hasCapabilities {
		return nil
	}
	return problem.Refused("the %s of %s brings new capabilities; nothing was changed", p.action, p.profile.Name).
		Hint("review them by running the command without --no-new-capabilities")
}

func newOrChanged(existed bool) string {
	if existed {
		return "changed"
	}
	return "new"
}

// capabilitiesOf holds the result of each step against what is on disk, so that
// nothing is announced that a merge left out, and nothing that it let in is not.
func capabilitiesOf(res *reconcile.Result, library bool) ([]Capability, error) {
	found := []Capability{}
	under := ""
	if library {
		under = hermes.SkillsDir + "/" // Hermes reads a library as more skills
	}
	for _, s := range res.Steps {
		role := under + s.Path
		if s.From != "" && !sameRole(under+s.From, role, s.Old.Exec) {
			s.Old = blob.File{}
		}
		if s.Old == s.New {
			continue
		}
		if kind := hermes.CodeKind(role, s.New.Exec); kind != "" && s.New.Exists() {
			found = append(found, Capability{Kind: kind, Name: s.Path, Change: newOrChanged(s.Old.Exists())})
		}
		judge := judges[role]
		if judge == nil {
			continue
		}
		var texts [2][]byte
		for i, f := range []blob.File{s.Old, s.New} {
			if f.Exists() && f.Size <= keyed.MaxSize {
				var err error
				if texts[i], err = blob.Read(res, f.ID); err != nil {
					return nil, err
				}
			}
		}
		found = append(found, judge(texts[0], texts[1])...)
	}
	order := []string{"mcp-server", "cron-job", "config", "plugin", "hook", "script", "variable"}
	slices.SortStableFunc(found, func(a, b Capability) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
	return found, nil
}

// sameRole reports whether a file that moves means to Hermes what it did before.
// Outside the skills, a file's place decides whether and when it runs.
func sameRole(from, to string, exec bool) bool {
	const skills = hermes.SkillsDir + "/"
	return strings.HasPrefix(from, skills) && strings.HasPrefix(to, skills) && hermes.CodeKind(from, exec) == hermes.CodeKind(to, exec)
}

// judges find the capabilities in the files whose content Hermes acts on. An
// old file that does not parse gave Hermes nothing, and so counts as empty.
var judges = map[string]func(before, after []byte) []Capability{
	hermes.ConfigFile:   configCapabilities,
	hermes.JobsFile:     jobCapabilities,
	hermes.ManifestFile: variableCapabilities,
}

func configCapabilities(beforeText, afterText []byte) (found []Capability) {
	doc, err := yamldoc.Parse(afterText)
	if err != nil {
		return []Capability{{"config", hermes.ConfigFile, newOrChanged(beforeText != nil), []string{"contents not reviewed: it does not parse"}}}
	}
	var before *keyed.Map
	if old, err := yamldoc.Parse(beforeText); err == nil {
		before = old.Root()
	}

	for _, server := range hermes.Servers(doc.Root()) {
		old := keyed.As[*keyed.Map](before, hermes.ServersKey, server.Name)
		if old == nil || !keyed.Equal(old, server.Raw) {
			at := keyed.Path{hermes.ServersKey, server.Name}
			found = append(found, Capability{"mcp-server", server.Name, newOrChanged(old != nil), describe(at, old, server.Raw)})
		}
	}
	for _, risk := range hermes.RiskyChanges(before, doc.Root()) {
		c := Capability{"config", risk.Path.String(), newOrChanged(risk.Old != nil), []string{risk.Effect}}
		if risk.Old != nil {
			c.Details = append(c.Details, "was: "+inline(secrets.Mask(risk.Path, risk.Old)))
		}
		if risk.Removed {
			c.Change = "removed"
		} else {
			c.Details = append(c.Details, "now: "+inline(secrets.Mask(risk.Path, risk.New)))
		}
		found = append(found, c)
	}
	return found
}

func jobCapabilities(beforeText, afterText []byte) (found []Capability) {
	before, _ := cron.Parse(beforeText)
	after, _ := cron.Parse(afterText)
	known := reconcile.JobsByID(before)
	for _, job := range after {
		old, existed := known[job.ID()]
		if existed && reconcile.SameJob(old, job) && (old.Enabled() || !job.Enabled()) {
			continue
		}
		state := "paused"
		if job.Enabled() {
			state = "enabled"
		}
		var was *keyed.Map
		if existed {
			was = old.Authored()
		}
		details := append([]string{state + ", " + job.ScheduleText()}, describe(nil, was, job.Authored(), "id", "name", "schedule")...)
		found = append(found, Capability{"cron-job", job.ID(), newOrChanged(existed), details})
	}
	return found
}

func variableCapabilities(beforeText, afterText []byte) (found []Capability) {
	before := requiredVariables(beforeText)
	for _, name := range requiredVariables(afterText) {
		if !slices.Contains(before, name) {
			found = append(found, Capability{Kind: "variable", Name: name, Change: "new"})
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

// describe gives one masked line for each field in which after differs from
// before. at is where the two stand in their file.
func describe(at keyed.Path, before, after *keyed.Map, omit ...string) (lines []string) {
	shown := secrets.Mask(at, after).(*keyed.Map)
	for key, value := range after.All() {
		if old, _ := before.Get(key); !keyed.Equal(old, value) && !slices.Contains(omit, key) {
			masked, _ := shown.Get(key)
			lines = append(lines, key+": "+inline(masked))
		}
	}
	for _, key := range before.Keys() {
		if _, ok := after.Get(key); !ok {
			lines = append(lines, key+" is removed")
		}
	}
	return lines
}

// inline writes a value on one line.
func inline(v any) string {
	if text, ok := v.(string); ok {
		return strings.Join(strings.Fields(text), " ")
	}
	var line bytes.Buffer
	_ = json.Compact(&line, keyed.JSON(v)) // keyed.JSON is valid JSON
	return line.String()
}
