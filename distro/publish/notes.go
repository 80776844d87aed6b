package publish

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// size is how large a step between two versions is, or must be.
type size int

const (
	patch size = iota
	minor
	major
)

// bumps names each size.
var bumps = []string{"patch", "minor", "major"}

// bumped returns nil if text is no version, even a short one such as 1.2.
func bumped(text, bump string) *semver.Version {
	v, err := semver.NewVersion(text)
	if err != nil {
		return nil
	}
	// A pre-release leads up to its version: a minor step from 1.2.0-rc.1 is 1.2.0.
	pre := v.Prerelease() != ""
	switch {
	case bump == bumps[major] && (!pre || v.Minor() > 0 || v.Patch() > 0):
		return semver.New(v.Major()+1, 0, 0, "", "")
	case bump == bumps[minor] && (!pre || v.Patch() > 0):
		return semver.New(v.Major(), v.Minor()+1, 0, "", "")
	case !pre:
		return semver.New(v.Major(), v.Minor(), v.Patch()+1, "", "")
	}
	return semver.New(v.Major(), v.Minor(), v.Patch(), "", "")
}

func step(from, to *semver.Version) size {
	switch {
	case to.Major() > from.Major():
		return major
	case to.Minor() > from.Minor():
		return minor
	}
	return patch
}

// difference is one line of a release's notes.
type difference struct {
	text  string
	needs size
}

// writeNotes compares the release with the one before it.
func (p *Plan) writeNotes(ctx context.Context, c *checker, tags []versionTag, version *semver.Version, message string) error {
	j := p.job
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
	} else if before, err := c.editionAt(ctx, tags[i].Commit.String()); err != nil {
		return err
	} else if before.Payload == nil {
		p.warn("the notes list no changes, because %s cannot be read here; git fetch --tags may bring it", tags[i].Name)
		fmt.Fprintf(&list, "Release %s.", version)
	} else {
		previous := tags[i].version
		p.Previous = previous.String()
		found := differences(before, c.edition)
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
	j.notes = strings.TrimSpace(strings.TrimSpace(message) + "\n\n" + list.String())
	return nil
}

var signature = regexp.MustCompile(`(?m)^-----BEGIN (?:\w+ SIGNATURE|SIGNED MESSAGE)-----`)

// reuseTag takes the notes from a tag that exists already.
func (p *Plan) reuseTag(c *checker, opts Options) error {
	j := p.job
	if !j.pushTag {
		return nil
	}
	tags, err := tagObjects(c.objects, j.tag.ID, j.tag.Commit)
	if err != nil {
		return err
	}
	var body string
	if len(tags) > 0 {
		_, body, _ = strings.Cut(tags[0], "\n\n")
	}
	j.notes = strings.TrimSpace(signature.Split(body+" ", 2)[0])
	if opts.Sign && !signature.MatchString(body) {
		return problem.New("tag %s exists already, and is not signed", j.Tag).Hint("to have it made again, run: %s", j.repo.Typed("tag", "-d", j.Tag))
	}
	if !strings.Contains(j.notes, strings.TrimSpace(opts.Message)) {
		p.warn("the message is not used, because tag %s exists already", j.Tag)
	}
	return nil
}

// differences lists what a recipient would notice, by name and never by value.
func differences(before, after edition) (found []difference) {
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
func parts(e edition) map[string]part {
	all := map[string]part{}
	skills := map[string]string{}
	for _, dir := range hermes.SkillDirs(e.Files) {
		data, _ := blob.Read(e, e.Files[dir+"/"+hermes.SkillFile].ID) // without it, the folder names the skill
		skills[dir] = "skill " + hermes.SkillName(dir, data)
	}
	for _, file := range e.Files.Paths() {
		if file == hermes.ConfigFile || file == hermes.JobsFile || file == hermes.EnvExample {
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
	config := configOf(e.Payload)
	for _, server := range hermes.Servers(config) {
		all["MCP server "+server.Name] = part{content: server.Raw, feature: true}
	}
	for key, value := range config.All() {
		if key != hermes.ServersKey {
			all["setting "+key] = part{content: value}
		}
	}
	for id, job := range e.jobs() {
		all["job "+id] = part{content: job.Authored(), feature: true}
	}
	for _, v := range e.Manifest.EnvRequires {
		all["variable "+v.Name] = part{content: fmt.Sprint(v), required: v.Required}
	}
	return all
}
