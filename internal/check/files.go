package check

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

var datedRequirement = lazy.Regexp(`^(?:>=?|==)?\s*v?20\d\d\b`)

func (c *checker) checkManifest() {
	name := hermes.ManifestFile
	m, line := c.Manifest, func(...string) int { return 0 }
	if e, ok := c.Entries[name]; ok && e.Kind != blob.Link {
		var data []byte
		data, c.err = blob.Read(c.Objects, e.ID)
		c.Found = append(c.Found, manifest.Quirks(name, data)...)
		if doc, err := yamldoc.Parse(data); err == nil {
			line = doc.Line
		}
	}
	if _, err := hermes.NormalName(m.Name); err != nil {
		c.add("manifest-name", name, line("name"), err.Error(), "choose a name such as research-bot; with this one, every recipient needs --name")
	}
	if source.StrictVersion(m.Version) == nil {
		c.add("manifest-version", name, line("version"), fmt.Sprintf("%q is not a semantic version, so it cannot be published", m.Version),
			`write three numbers, such as "1.2.0"`)
	}
	if datedRequirement().MatchString(m.HermesRequires) {
		c.add("manifest-requires-date", name, line("hermes_requires"), "no Hermes meets a date, since only its 0.x number is compared",
			`write a version such as ">=0.18.0"`)
	}
	c.checkRenamed(line)
	for key, value := range map[string]string{"source": m.Source, "installed_at": m.InstalledAt} {
		if value != "" {
			c.add("manifest-stamp", name, line(key), fmt.Sprintf("%q is set by the installer, which overwrites this", key), "remove the key")
		}
	}
}

func (c *checker) checkFiles() {
	c.checkBatchFiles()
	c.Found = append(c.Found, payload.CheckNames(c.Files, "windows")...)
	c.Found = append(c.Found, payload.CheckNames(c.Files, "darwin")...)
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
	for name, e := range c.Entries {
		if e.Kind == blob.Link {
			c.add("hermes-link", name, 0, "Hermes's own installer refuses a distribution that holds a link", "replace it with a copy, or have recipients use hermes-distro")
		}
	}
	for name, f := range c.Written.Files {
		if (name == hermes.SoulFile || path.Base(name) == hermes.SkillFile) && c.Files[name].ID != f.ID {
			c.add("text-encoding", name, 1, "starts with a byte order mark, which Hermes's own installer leaves in and Hermes misreads",
				"save it as UTF-8 without a byte order mark")
		}
	}
}

// holdsContent reports whether a file or folder is more than a placeholder for git.
func (c *checker) holdsContent(folder string) bool {
	for name := range c.Entries {
		if blob.Within(name, folder) && !payload.IsPlaceholder(path.Base(name)) {
			return true
		}
	}
	return false
}

// checkSkills returns the names by which a job can load a shipped skill.
func (c *checker) checkSkills() map[string]bool {
	known, first := map[string]bool{}, map[string]string{}
	// Beside skills/, a SKILL.md elsewhere is often a template or another tool's copy.
	dirs := skill.Dirs(c.Files)
	if len(dirs) == 0 {
		dirs = c.SkillDirs()
	}
	for _, dir := range dirs {
		file := path.Join(dir, hermes.SkillFile)
		data := c.text(c.Payload, file)
		name := skill.Name(dir, data)
		findings, line := skill.Check(file, data)
		c.Found = append(c.Found, findings...)
		if other, ok := first[name]; ok {
			c.add("skill-duplicate", file, line, fmt.Sprintf("%s is also called %q, so Hermes can load neither by name", other, name), "rename one of them")
		} else {
			first[name] = dir
		}
		known[name], known[path.Base(dir)], known[strings.TrimPrefix(dir, hermes.SkillsDir+"/")] = true, true, true
	}
	for name := range c.Files {
		if base := path.Base(name); strings.HasPrefix(name, hermes.SkillsDir+"/") && strings.EqualFold(base, hermes.SkillFile) &&
			!c.Files[path.Join(path.Dir(name), hermes.SkillFile)].Exists() {
			c.add("name-case", name, 0, "is no skill to Hermes, which looks for SKILL.md", "rename it to SKILL.md")
		}
	}
	return known
}
