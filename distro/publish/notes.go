package publish

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
)

// writeNotes compares the release with the one before it.
func (p *Plan) writeNotes(ctx context.Context, c *checked, tags []versionTag, version *semver.Version, message string) error {
	r := p.releaser
	tags = slices.DeleteFunc(slices.Clone(tags), func(t versionTag) bool { return t.unread })
	if len(tags) > 0 && tags[0].version.GreaterThan(version) && tags[0].version.Prerelease() == "" {
		p.warn("%s is lower than %s, so only those who ask for it get it", version, tags[0].version)
	}
	var list strings.Builder
	// Recipients of a stable version come from the stable one before it.
	i := slices.IndexFunc(tags, func(t versionTag) bool {
		return t.version.LessThan(version) && (t.version.Prerelease() == "" || version.Prerelease() != "")
	})
	if i < 0 {
		list.WriteString("First release.")
	} else if before, err := c.ReleaseAt(ctx, tags[i].Commit.String()); err != nil {
		return err
	} else if before.Payload == nil {
		p.warn("the notes list no changes, because %s cannot be read here; git fetch --tags may bring it", tags[i].Name)
		fmt.Fprintf(&list, "Release %s.", version)
	} else {
		previous := tags[i].version
		p.Previous = previous.String()
		found := differences(before, c.Release)
		if len(found) == 0 {
			found = []difference{{text: "None in what is installed"}}
		}
		fmt.Fprintf(&list, "Changes since %s:\n", previous)
		for _, d := range found {
			fmt.Fprintf(&list, "- %s\n", d.text)
			if previous.Major() == 0 { // ^0.2 stops at 0.3 as ^2 does at 3
				d.needs--
			}
			if d.needs > step(previous, version) && previous.Prerelease() == "" {
				p.warn("%s is too small a step from %s; this calls for a %s release: %s", version, previous, bumps[d.needs], d.text)
			}
		}
	}
	r.notes = strings.TrimSpace(strings.TrimSpace(message) + "\n\n" + list.String())
	return nil
}

var signature = lazy.Regexp(`(?m)^-----BEGIN (?:\w+ SIGNATURE|SIGNED MESSAGE)-----`)

// reuseTag takes the notes from a tag that exists already.
func (p *Plan) reuseTag(c *checked, opts Options) error {
	r := p.releaser
	if !r.pushTag {
		return nil
	}
	tags, err := worktree.TagObjects(c.Objects, r.tag.ID, r.tag.Commit)
	if err != nil {
		return err
	}
	var body string
	if len(tags) > 0 {
		_, body, _ = strings.Cut(tags[0], "\n\n")
	}
	r.notes = strings.TrimSpace(signature().Split(body+" ", 2)[0])
	if opts.Sign && !signature().MatchString(body) {
		return problem.New("tag %s exists already, and is not signed", r.Tag).Hint("to have it made again, run: %s", r.repo.Typed("tag", "-d", r.Tag))
	}
	if !strings.Contains(r.notes, strings.TrimSpace(opts.Message)) {
		p.warn("the message is not used, because tag %s exists already", r.Tag)
	}
	return nil
}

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
	for _, dir := range e.SkillDirs() {
		data, _ := blob.Read(e, e.Files[path.Join(dir, hermes.SkillFile)].ID) // without it, the folder names the skill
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
