// Package hermes holds every fact about Hermes Agent: where it keeps profiles,
// which of their files are private, and how it reads config, jobs and keys.
//
// It serves Hermes 0.18 and later releases alike; comments say "older" and
// "newer" Hermes where the two differ. The package reads files and never
// writes one: it returns bytes and paths.
package hermes

import (
	"bytes"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// The entries of a profile that Hermes knows, relative to it and in slash form.
const (
	ManifestFile      = "distribution.yaml"
	LockFile          = "distribution.lock" // ours: Hermes copies it and does not read it
	ConfigFile        = "config.yaml"
	SoulFile          = "SOUL.md"
	ProfileFile       = "profile.yaml"
	EnvFile           = ".env"
	EnvExample        = ".env.EXAMPLE"
	MCPFile           = "mcp.json"           // shipped by authors, but never read by Hermes
	NoBundledSkills   = ".no-bundled-skills" // while it exists, Hermes does not copy its own skills in
	CronDir           = "cron"
	JobsFile          = "cron/jobs.json"
	JobsLock          = "cron/.jobs.lock" // held with flock while JobsFile is read and rewritten
	SkillsDir         = "skills"
	SkillFile         = "SKILL.md"        // in each skill's folder
	CategoryFile      = "DESCRIPTION.md"  // in a folder of skills
	ScriptsDir        = "scripts"         // where a job's scripts are
	DesktopPluginsDir = "desktop-plugins" // which the Desktop moves to the root
	SessionsDir       = "sessions"
	MemoriesDir       = "memories"
	ProgramDir        = "hermes-agent" // Hermes itself, in the root
)

// ProfileDirs returns the folders of a new profile.
func ProfileDirs() []string {
	return []string{MemoriesDir, SessionsDir, SkillsDir, "skins", "logs", "plans", "workspace", CronDir, "home"}
}

// KeepsVerb reports whether a verb of "hermes profile" stays Hermes's work.
// That includes list, although this program has a command of that name.
func KeepsVerb(verb string) bool {
	return slices.Contains([]string{"list", "create", "delete", "rename", "use", "show", "alias", "describe"}, verb)
}

// StampTime formats t as Hermes stamps a manifest or a job.
func StampTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05-07:00") }

// SetAsideConfig is where a release's unsafe config.yaml is put. Hermes does not read it.
const SetAsideConfig = "config.yaml.invalid"

// DistroState is this program's folder in a profile. Hermes never overwrites
// local/ and reads nothing from it, and it follows a profile that is renamed.
const DistroState = "local/hermes-distro"

// ParseJSON reads the JSON file at path, and takes an empty one for null.
// Errors name the file.
func ParseJSON(path string, data []byte) (any, error) {
	if len(bytes.TrimSpace(text.Decode(data))) == 0 {
		return nil, nil
	}
	root, err := keyed.ParseJSON(data)
	if err != nil {
		return nil, InFile(path, err)
	}
	return root, nil
}

// InFile gives a parser's error the name of its file.
func InFile(path string, err error) error {
	line, message := keyed.Explain(err)
	return problem.At(path, line, "%s", message)
}
