package publish_test

import (
	"path"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/testutil/expect"
)

func TestAVersionInAnotherSpellingIsNotTaggedAgain(t *testing.T) {
	for _, c := range []struct{ folder, tag, version string }{
		{"", "v1.1", "1.1.0"}, {"", "2026.11.05", "2026.11.5"}, {"", "release/2", "2.0.0"}, {"a", "v1.1.0", "1.1.0"}, {"a", "a/v1.1", "1.1.0"},
	} {
		t.Run(c.tag, func(t *testing.T) {
			a := newAuthor(t)
			a.Release(c.tag, files{path.Join(c.folder, "distribution.yaml"): "name: bot\nversion: " + c.version + "\n"})
			a.Commit(files{path.Join(c.folder, "SOUL.md"): "Two."})
			if _, forSafety := a.refused(c.folder, publish.Options{}, "already tagged", c.tag); !forSafety {
				t.Error("it is no refusal")
			}
			plan, _ := a.mustPublish(c.folder, publish.Options{Bump: "patch"})
			expect.Equal(t, "notes", plan.Notes, "Changes since "+c.version+":\n- Added SOUL.md")
		})
	}
}

func TestALooseTagCountsOnlyByItsManifest(t *testing.T) {
	a := newAuthor(t)
	a.Release("v1.1", files{"distribution.yaml": manifestText})
	a.Git("tag", "2026.11.05")
	a.Git("clone", "-q", a.Dir, a.remote+"/other")
	a.Git("-C", a.remote+"/other", "commit", "-q", "--allow-empty", "-m", "Elsewhere")
	a.Git("-C", a.remote+"/other", "push", "-q", a.remote, "HEAD:refs/tags/v1.2")

	plan, _ := a.mustPublish("", publish.Options{Bump: "minor"})
	expect.Equal(t, "tag and notes", []string{plan.Tag, plan.Notes}, []string{"v1.1.0", "First release."})

	a.Commit(files{"SOUL.md": "Two."})
	a.refused("", publish.Options{Bump: "minor"}, "may be version 1.2.0", "fetch -- origin tag v1.2")
	a.Git("fetch", "-q", "--", "origin", "tag", "v1.2")
	a.mustPublish("", publish.Options{Bump: "minor"})

	// On HEAD it gets a standard tag beside it, which a registry can list.
	a.Release("v1.3", files{"distribution.yaml": "name: bot\nversion: 1.3.0\n"})
	plan, _ = a.mustPublish("", publish.Options{})
	expect.Equal(t, "tag", plan.Tag, "v1.3.0")
}
