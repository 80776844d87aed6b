package publish

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// writeNotes compares the release with the one before it.
func (p *Plan) writeNotes(ctx context.Context, c *checked, tags []versionTag, version *semver.Version, message string) error {
	r := p.releaser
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
	tags, err := tagObjects(c.Objects, r.tag.ID, r.tag.Commit)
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
