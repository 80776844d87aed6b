// Package review finds what a change to a set of files lets Hermes do: run code,
// or send data somewhere, that it could not before.
package review

import (
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// The kinds of capability.
const (
	MCPServer = "mcp-server"
	CronJob   = "cron-job"
	Config    = "config"
	Plugin    = "plugin"
	Hook      = "hook"
	Script    = "script"
	Variable  = "variable"
)

var kindOrder = []string{MCPServer, CronJob, Config, Plugin, Hook, Script, Variable}

// What happens to a capability.
const (
	New     = "new"
	Changed = "changed"
	Removed = "removed"
)

// Capability is one thing that a change lets Hermes do. It holds no secret.
type Capability struct {
	Kind   string
	Name   string // the server, job id, config key, path or variable
	Change string
	Rule   string // a stable id: the effect of a setting, or else the Kind
	Path   string // the file
	// Old and New are a setting's value, or a server's or job's mapping, with
	// secrets masked. They are nil where there is none.
	Old, New any
	// Fields are the keys of a server or job that differ. Masking can hide that.
	Fields []string
	// Enabled and Schedule are a job's.
	Enabled  bool
	Schedule string
}

// File is one path before and after a change. A zero blob.File means absent.
type File struct {
	Path     string
	From     string // the old path, if the file moves
	Old, New blob.File
}

// detectors find the capabilities in the files whose content Hermes acts on. An
// old file that does not parse gave Hermes nothing, so it counts as empty.
var detectors = map[string]func(before, after []byte) []Capability{
	hermes.ConfigFile:   inConfig,
	hermes.JobsFile:     inJobs,
	hermes.ManifestFile: inManifest,
}

// Changes returns the capabilities in a change to the files of a profile or a
// library, ordered by kind. contents must hold the old files and the new.
func Changes(files []File, contents blob.Source, in target.Kind) ([]Capability, error) {
	root := ""
	if in == target.Library {
		root = hermes.SkillsDir + "/" // Hermes reads a library as more skills
	}
	var found []Capability
	for _, f := range files {
		role := root + f.Path
		if f.From != "" && !sameRole(root+f.From, role, f.Old.Exec) {
			f.Old = blob.File{}
		}
		if f.Old == f.New {
			continue
		}
		if kind := codeKind(role, f.New.Exec); kind != "" && f.New.Exists() {
			found = append(found, Capability{Kind: kind, Name: f.Path, Change: newOrChanged(f.Old.Exists()), Rule: kind, Path: f.Path})
		}
		detect := detectors[role]
		if detect == nil {
			continue
		}
		before, err := read(contents, f.Old)
		if err != nil {
			return nil, err
		}
		after, err := read(contents, f.New)
		if err != nil {
			return nil, err
		}
		for _, c := range detect(before, after) {
			c.Path = f.Path
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b Capability) int { return slices.Index(kindOrder, a.Kind) - slices.Index(kindOrder, b.Kind) })
	return found, nil
}

// read returns nil for a file that is absent, or too large to parse.
func read(contents blob.Source, f blob.File) ([]byte, error) {
	if !f.Exists() || f.Size > keyed.MaxSize {
		return nil, nil
	}
	return blob.Read(contents, f.ID)
}

func newOrChanged(existed bool) string {
	if existed {
		return Changed
	}
	return New
}

// sameRole reports whether Hermes treats a file the same after a move. Outside
// the skills, a file's place decides whether and when it runs.
func sameRole(from, to string, exec bool) bool {
	const skills = hermes.SkillsDir + "/"
	return strings.HasPrefix(from, skills) && strings.HasPrefix(to, skills) && codeKind(from, exec) == codeKind(to, exec)
}

var (
	programTypes  = strings.Fields(".py .pyc .sh .bash .zsh .js .mjs .cjs .ts .rb .pl .php .lua .ps1 .bat .cmd .exe")
	documentTypes = strings.Fields(".md .rst .png .jpg .jpeg .gif .svg .pdf .gitkeep .gitignore")
)

// codeKind returns Plugin, Hook or Script for a file that Hermes or its agent can
// run, and otherwise "". exec is the file's executable bit.
func codeKind(p string, exec bool) string {
	names := hermes.FoldedNames(p)
	if len(names) < 2 {
		return ""
	}
	ext := path.Ext(names[len(names)-1])
	switch names[0] {
	case "plugins":
		return Plugin
	case "hooks":
		return Hook
	case hermes.ScriptsDir: // a cron job runs any file here, whatever its type
		return Script
	case hermes.SkillsDir:
		placed := exec || slices.Contains(names[:len(names)-1], "scripts")
		if slices.Contains(programTypes, ext) || placed && !slices.Contains(documentTypes, ext) {
			return Script
		}
	}
	return ""
}
