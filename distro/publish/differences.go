package publish

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/source"
)

// difference is one line of a release's notes.
type difference struct {
	text  string
	needs bumpSize
}

// differences lists what a recipient would notice, by name and never by value.
func differences(before, after source.Release) (found []difference) {
	old, now := parts(before), parts(after)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		was, had := old[name]
		switch is := now[name]; {
		case is.required && !was.required:
			found = append(found, difference{"Now requires " + name, major})
		case !had && is.feature:
			found = append(found, difference{"Added " + name, minor})
		case !had:
			found = append(found, difference{"Added " + name, patch})
		case !keyed.Equal(was.content, is.content):
			found = append(found, difference{"Changed " + name, patch})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if _, has := now[name]; !has && old[name].feature {
			found = append(found, difference{"Removed " + name, major})
		} else if !has {
			found = append(found, difference{"Removed " + name, patch})
		}
	}
	if requires := after.Manifest.HermesRequires; requires != before.Manifest.HermesRequires && requires != "" {
		found = append(found, difference{"Now requires Hermes " + requires, minor})
	}
	return found
}

// part is something that notes name as a whole.
type part struct {
	content  any
	feature  bool // recipients may depend on it
	required bool
}

// parts divides a release into skills, jobs, servers, variables, and the other
// entries at its top.
func parts(e source.Release) map[string]part {
	all := map[string]part{}
	skills := map[string]string{}
	for _, dir := range skill.Dirs(e.Files) {
		data, _ := blob.Read(e, e.Files[dir+"/"+hermes.SkillFile].ID) // without it, the folder names the skill
		skills[dir] = "skill " + skill.Name(dir, data)
	}
	for _, file := range e.Files.Paths() {
		if format.Profile.Of(file).ByValue() || file == hermes.EnvExample {
			continue
		}
		name, rest, isFolder := strings.Cut(file, "/")
		if isFolder {
			name = "files in " + name + "/"
		}
		dir := path.Dir(file)
		for dir != "." && skills[dir] == "" {
			dir = path.Dir(dir)
		}
		if dir != "." {
			name, rest = skills[dir], strings.TrimPrefix(file, dir)
		}
		files, _ := all[name].content.([]any)
		all[name] = part{content: append(files, fmt.Sprint(rest, e.Files[file])), feature: dir != "."}
	}
	config := e.Config()
	for _, server := range hermes.Servers(config) {
		all["MCP server "+server.Name] = part{content: server.Raw, feature: true}
	}
	for key, value := range config.All() {
		if key != hermes.ServersKey {
			all["setting "+key] = part{content: value}
		}
	}
	for id, job := range e.Jobs() {
		all["job "+id] = part{content: job.Authored(), feature: true}
	}
	for _, v := range e.Manifest.EnvRequires {
		all["variable "+v.Name] = part{content: fmt.Sprint(v), required: v.Required}
	}
	return all
}
