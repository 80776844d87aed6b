package publish

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// errorRules are those under which a recipient does not get what the author
// meant. Any other rule warns. docs/check.md describes them all.
var errorRules = strings.Fields(`
	release-unreadable waiver-syntax
	manifest-unknown-key manifest-duplicate-key manifest-key-case manifest-name manifest-requires-date
	manifest-variable-name manifest-duplicate-variable manifest-required-value
	owned-missing owned-omits-standard name-invalid name-collision
	config-syntax duplicate-key no-break-space profile-syntax mcp-syntax mcp-not-merged mcp-server
	cron-syntax cron-duplicate-id cron-invalid-job cron-missing-script
	skill-frontmatter skill-duplicate soul-encoding soul-blocked`)

// judge applies every rule but those of the secret scan.
func (c *checker) judge() {
	for _, f := range c.Findings {
		if f.Rule != "cron-dropped" { // checkJobs knows the job's line
			c.add(f.Rule, f.Path, f.Line, f.Message, f.Hint)
		}
	}
	c.checkManifest()
	c.checkFiles()
	c.checkConfig()
	c.checkJobs(c.checkSkills())
	if data := c.text(c.Payload, hermes.SoulFile); data != nil {
		c.addAll(soul.Scan(data, hermes.SoulLimit(configOf(c.Payload))))
	}
}

// configOf returns the values of a payload's config.yaml: none if it does not parse.
func configOf(p *payload.Payload) *keyed.Map {
	doc, err := yamldoc.Parse(p.Rendered[p.Files[hermes.ConfigFile].ID])
	if err != nil {
		return &keyed.Map{}
	}
	return doc.Root()
}

// lineFinder returns the line of a key in a YAML or JSON file, or 0.
func lineFinder(data []byte) func(key ...string) int {
	if doc, err := yamldoc.Parse(data); err == nil {
		return doc.Line
	}
	return func(...string) int { return 0 }
}

// lineOf returns the first line that holds text and is no comment, or 0.
func lineOf(data []byte, text string) int {
	return 1 + slices.IndexFunc(strings.Split(string(data), "\n"), func(line string) bool {
		return strings.Contains(line, text) && !strings.HasPrefix(strings.TrimSpace(line), "#")
	})
}

var datedRequirement = lazy.Regexp(`^(?:>=?|==)?\s*v?20\d\d\b`)

func (c *checker) checkManifest() {
	name := hermes.ManifestFile
	var data []byte
	if e, ok := c.tree[name]; ok && e.Kind != blob.Link {
		data, c.err = blob.Read(c.objects, e.ID)
		c.addAll(manifest.Quirks(name, data))
	}
	m, line := c.Manifest, lineFinder(data)
	if _, err := hermes.NormalName(m.Name); err != nil {
		c.add("manifest-name", name, line("name"), err.Error(), "choose a name such as research-bot; with this one, every recipient needs --name")
	}
	if strictVersion(m.Version) == nil {
		c.add("manifest-version", name, line("version"), fmt.Sprintf("%q is not a semantic version, so it cannot be published", m.Version),
			`write three numbers, such as "1.2.0"`)
	}
	if datedRequirement().MatchString(m.HermesRequires) {
		c.add("manifest-requires-date", name, line("hermes_requires"), "no Hermes meets a date, since only its 0.x number is compared",
			`write a version such as ">=0.18.0"`)
	}
	for key, value := range map[string]string{"source": m.Source, "installed_at": m.InstalledAt} {
		if value != "" {
			c.add("manifest-stamp", name, line(key), fmt.Sprintf("%q is set by the installer, which overwrites this", key), "remove the key")
		}
	}
}

func (c *checker) checkFiles() {
	c.addAll(payload.CheckNames(c.Files, "windows"))
	c.addAll(payload.CheckNames(c.Files, "darwin"))
	for _, o := range c.LeftOut {
		top, _, _ := strings.Cut(o.Path, "/")
		switch class := hermes.Classify(o.Path); {
		case o.Reason == payload.NotOwned && (slices.Contains(hermes.AgentFolders(), top) || top == hermes.CronDir) && o.Path != hermes.SkillsDir && o.Path != hermes.CronDir:
			c.add("owned-omits", o.Path, 0, "is not installed, because distribution_owned does not list it", "add it to distribution_owned, or remove it")
		case o.Reason == class.String() && class != hermes.Credential && c.holdsContent(o.Path):
			c.add("never-installed", o.Path, 0, "is never installed ("+o.Reason+")", "move it to another name if the agent needs it; otherwise add it to .gitignore")
		case o.Reason == payload.SpareTemplate:
			c.add("env-template-spare", o.Path, 0, "is not installed, because "+o.Reason, "keep one template")
		}
	}
	for name, e := range c.tree {
		if e.Kind == blob.Link {
			c.add("hermes-link", name, 0, "Hermes's own installer refuses a distribution that holds a link", "replace it with a copy, or have recipients use hermes-distro")
		}
	}
	for name, f := range c.written.Files {
		if (name == hermes.SoulFile || path.Base(name) == hermes.SkillFile) && c.Files[name].ID != f.ID {
			c.add("text-encoding", name, 1, "starts with a byte order mark, which Hermes's own installer leaves in and Hermes misreads",
				"save it as UTF-8 without a byte order mark")
		}
	}
}

// holdsContent reports whether a file or folder is more than a placeholder for git.
func (c *checker) holdsContent(folder string) bool {
	for name := range c.tree {
		if strings.HasPrefix(name+"/", folder+"/") && !slices.Contains([]string{".gitkeep", ".keep", ".gitignore"}, path.Base(name)) {
			return true
		}
	}
	return false
}
