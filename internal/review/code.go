package review

import (
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
)

// inCode returns the capabilities that a changed file has by its place, type or content.
func (s *fileSet) inCode(f File) ([]Capability, error) {
	kind := codeKind(s.role(f.Path), f.New.Exec)
	if kind == "" || !f.New.Exists() {
		return nil, nil
	}
	return []Capability{{
		Kind: kind, Name: f.Path, Change: newOrChanged(f.Old.Exists()), Rule: kind,
		Level: High, Effect: "is code that can run", Within: s.folderOf(f.Path),
	}}, nil
}

// folderOf returns the plugin, hook or skill folder that holds a file, or "".
func (s *fileSet) folderOf(p string) string {
	if names := strings.Split(s.role(p), "/"); len(names) > 2 && (names[0] == "plugins" || names[0] == "hooks") {
		return names[0] + "/" + names[1]
	}
	for dir := path.Dir(p); dir != "."; dir = path.Dir(dir) {
		if s.after[dir+"/SKILL.md"].Exists() {
			return dir
		}
	}
	return ""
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
