package install_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
)

// hermesInstalls leaves what Hermes's own installer does: the files as they
// are in the source, and a stamped manifest.
func (w *world) hermesInstalls(source, version string, shipped files) {
	w.edit(shipped)
	w.edit(files{hermes.ManifestFile: manifestOf(version) + fmt.Sprintf("source: %q\ninstalled_at: '2026-01-02T03:04:05+00:00'\n", source)})
}

func TestAdoptionMergesEditsAndCanBeRolledBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := files{
		"SOUL.md": "1\n2\n3\n", "config.yaml": "agent:\n  max_turns: 1\n", "retired.md": "r\n", "skills/a/SKILL.md": "a\n",
		"mcp.json": `{"mcpServers": {"notes": {"command": "notes"}}}`, hermes.JobsFile: jobsFile("Old."),
	}
	w.release("1.0.0", first)
	w.release("1.1.0", files{"config.yaml": "agent:\n  max_turns: 2\n", "skills/b/SKILL.md": "b\n"}, "retired.md")
	// Hermes updated it to 1.1.0: the config is stale, and the retired file left.
	// The user then deleted skill b, and the scheduler blanked a schedule.
	w.hermesInstalls(w.repo.URL(), "1.1.0", first)
	w.edit(files{
		"SOUL.md": "mine\n2\n3\n", "config.yaml": "agent: {max_turns: 1}\nmodel: mine\n", "own.md": "o\n",
		hermes.JobsFile: strings.Replace(first[hermes.JobsFile], `"0 9 * * *"`, "{}", 1),
	})
	w.release("1.2.0", files{"SOUL.md": "1\n2\ntheirs\n", "skills/c/SKILL.md": "c\n", hermes.JobsFile: jobsFile("New.")})
	before := w.contents()

	plan := w.plan()
	if !plan.Adopts || plan.From.Version != "1.1.0" || plan.To.Tag != "v1.2.0" {
		t.Fatalf("plan goes from %+v to %+v", plan.From, plan.To)
	}
	w.apply(plan, nil)
	w.want("SOUL.md", "mine\n2\ntheirs\n")
	w.want("config.yaml", "agent: {max_turns: 2}\nmodel: mine\nmcp_servers:\n  notes:\n    command: notes\n")
	w.want("own.md", "o\n")
	w.want("skills/c/SKILL.md", "c\n")
	after := w.contents()
	for _, name := range []string{"retired.md", "mcp.json", "skills/b/SKILL.md"} {
		if after[name] != "" {
			t.Errorf("%s is there", name)
		}
	}
	if job := w.jobs()["digest"]; job.Prompt() != "New." || job.ScheduleText() != "0 9 * * *" {
		t.Errorf("jobs:\n%s", w.read(hermes.JobsFile))
	}

	w.rollback(0)
	restored := w.contents()
	delete(restored, ".env")
	if diff := cmp.Diff(before, restored); diff != "" {
		t.Errorf("after the rollback (-want +got):\n%s", diff)
	}
	if plan := w.plan(); !plan.Empty() || plan.Newer != "1.2.0" {
		t.Errorf("the rollback is not pinned: %+v", plan)
	}
}

func TestAdoptionNeverOverwritesWhatItCannotPlace(t *testing.T) {
	t.Parallel()
	for name, installed := range map[string]func(*world){
		"the user's own file, which a later release brings": func(w *world) {
			w.release("1.0.0", nil)
			w.hermesInstalls(w.repo.URL(), "1.0.0", nil)
		},
		"a version that history does not hold": func(w *world) { w.hermesInstalls(w.repo.URL(), "0.5.0", nil) },
		"a directory, which has no history": func(w *world) {
			dir := w.t.TempDir()
			files{hermes.ManifestFile: manifestOf("1.0.0"), "SOUL.md": "mine\ntheirs\n"}.Write(w.t, dir)
			w.hermesInstalls(dir, "1.0.0", nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			installed(w)
			w.edit(files{"SOUL.md": "mine\n"})
			w.release("2.0.0", files{"SOUL.md": "theirs\n"})
			before := w.contents()
			if _, err := w.plan().Apply(t.Context()); !errors.Is(err, install.ErrConflict) || !maps.Equal(before, w.contents()) {
				t.Errorf("Apply = %v", err)
			}
		})
	}
}

func TestAProfileThatHermesReinstalledKeepsItsRange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("1.0.0", files{"SOUL.md": "1\n"})
	w.install(w.repo.URL() + "#^1")
	w.release("1.1.0", files{"SOUL.md": "2\n"})
	w.hermesInstalls(w.repo.Dir, "1.1.0", files{"SOUL.md": "2\n"})
	w.release("1.2.0", files{"SOUL.md": "3\n"})
	w.release("2.0.0", files{"SOUL.md": "4\n"})
	w.update()
	w.want("SOUL.md", "3\n")
	if r := w.profile().Receipt; r.Ref != "^1" || r.Source != w.repo.URL() {
		t.Errorf("receipt = %+v", r)
	}
}

func TestAdoptionOfASubFolderUsesTheCheckoutAroundIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("9.0.0", files{"agent/distribution.yaml": manifestOf("1.0.0"), "agent/SOUL.md": "1\n2\n3\n", "agent/notes.md": "old\n"})
	w.hermesInstalls(filepath.Join(w.repo.Dir, "agent"), "1.0.0", files{"SOUL.md": "mine\n2\n3\n", "notes.md": "old\n"})
	w.release("9.1.0", files{"agent/distribution.yaml": manifestOf("1.1.0"), "agent/SOUL.md": "1\n2\ntheirs\n", "agent/notes.md": "new\n"})
	w.update()
	w.want("SOUL.md", "mine\n2\ntheirs\n")
	w.want("notes.md", "new\n")
}

func TestAdoptionOfAFolderThatTheCheckoutIgnores(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release("9.0.0", files{".gitignore": "agent\n"})
	files{"agent/distribution.yaml": manifestOf("1.1.0"), "agent/SOUL.md": "s\n", "agent/notes.md": "new\n"}.Write(t, w.repo.Dir)
	w.hermesInstalls(filepath.Join(w.repo.Dir, "agent"), "1.0.0", files{"SOUL.md": "s\n"})
	w.update()
	w.want("notes.md", "new\n")
}

func TestAdoptionKnowsWhatHermesCopiedDespiteTheAllowList(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := files{"SOUL.md": "s\n", "src/tool.py": "old\n", "memories/MEMORY.md": "same\n"}
	first.Write(t, w.repo.Dir)
	w.repo.Release("v1.0.0", files{hermes.ManifestFile: manifestOf("1.0.0") + "distribution_owned: [SOUL.md]\n", "src/absent.py": "a\n"})
	w.hermesInstalls(w.repo.URL(), "1.0.0", first)
	w.repo.Release("v1.1.0", files{hermes.ManifestFile: manifestOf("1.1.0") + "distribution_owned: [SOUL.md, src]\n", "src/tool.py": "new\n"})
	w.update()
	w.want("src/tool.py", "new\n")
	w.want("src/absent.py", "a\n")
	w.want("memories/MEMORY.md", "same\n")
}
