package install_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/install"
)

// A few names, so that random trees collide in every way: skills that move,
// nest or retire, files that become folders, names that change in letter case.
var (
	skillFolders = []string{"skills/a", "skills/b", "skills/x/a", "skills/x/c", "skills/a/inner"}
	skillFiles   = []string{"SKILL.md", "SKILL.md", "ref.md", "scripts/run.sh"}
	otherPaths   = []string{"SOUL.md", "docs", "docs/guide.md", "docs/deep/x.md", "logo.bin", "skills/x/DESCRIPTION.md"}
)

// dice makes random trees. Each line that the user writes is unique, so that it
// can be looked for afterwards.
type dice struct {
	*rand.Rand
	written int
}

func pick[T any](d *dice, from []T) T { return from[d.IntN(len(from))] }

func (d *dice) path() string {
	if d.IntN(3) == 0 {
		return pick(d, otherPaths)
	}
	return pick(d, skillFolders) + "/" + pick(d, skillFiles)
}

func (d *dice) line(who string) string {
	d.written++
	return fmt.Sprintf("%s-%d.\n", who, d.written)
}

// put adds a file, in place of any that could not exist beside it.
func put(tree files, name, text string) {
	maps.DeleteFunc(tree, func(other, _ string) bool {
		return strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/") || strings.EqualFold(name, other)
	})
	tree[name] = text
}

func (d *dice) create(tree files, who string) {
	name := d.path()
	lines := []string{map[string]string{".sh": "#!/bin/sh\n", ".bin": "\x00\n"}[filepath.Ext(name)]}
	for range 6 {
		lines = append(lines, d.line(who))
	}
	put(tree, name, strings.Join(lines, ""))
}

// change makes a few random changes to a copy of tree.
func (d *dice) change(tree files, who string, times int) files {
	tree = maps.Clone(tree)
	for range times {
		if len(tree) == 0 {
			d.create(tree, who)
		}
		name := pick(d, slices.Sorted(maps.Keys(tree)))
		switch lines := strings.SplitAfter(tree[name], "\n"); d.IntN(9) {
		case 0, 1, 2, 3:
			at := 1 + d.IntN(len(lines)-1)
			tree[name] = strings.Join(slices.Replace(lines, at, at+d.IntN(2), d.line(who)), "")
		case 4:
			delete(tree, name)
		case 5:
			d.create(tree, who)
		case 6:
			if base := filepath.Base(name); base != "SKILL.md" && base != "SOUL.md" && who == "author" {
				put(tree, strings.TrimSuffix(name, base)+strings.ToUpper(base), tree[name])
			}
		default: // a whole skill moves, or goes
			from, to := pick(d, skillFolders)+"/", pick(d, skillFolders)+"/"
			for _, old := range slices.Sorted(maps.Keys(tree)) {
				if rest, ok := strings.CutPrefix(old, from); ok && tree[old] != "" {
					text := tree[old]
					if delete(tree, old); from != to {
						put(tree, to+rest, text)
					}
				}
			}
		}
	}
	return tree
}

// become turns the files of dir from one tree into another.
func (w *world) become(dir string, from, to files) {
	w.t.Helper()
	for name := range from {
		if to[name] != from[name] {
			file := filepath.Join(dir, filepath.FromSlash(name))
			for os.Remove(file) == nil {
				file = filepath.Dir(file) // a folder left empty goes too
			}
		}
	}
	to.Write(w.t, dir)
}

var userLine = regexp.MustCompile(`user-\d+\.`)

func userLines(tree files) []string {
	return slices.Sorted(slices.Values(userLine.FindAllString(strings.Join(slices.Collect(maps.Values(tree)), ""), -1)))
}

func TestRandomUpdates(t *testing.T) {
	seeds := uint64(120)
	if os.Getenv("HERMES_DISTRO_LONG_TESTS") != "" {
		seeds = 3000
	} else if testing.Short() {
		seeds = 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			randomUpdate(t, &dice{Rand: rand.New(rand.NewPCG(seed, 1))})
		})
	}
}

func randomUpdate(t *testing.T, d *dice) {
	base := files{}
	for range 14 {
		d.create(base, "author")
	}
	local, incoming := d.change(base, "user", d.IntN(8)), d.change(base, "author", 1+d.IntN(8))

	// A plain directory as the source spares the test a dozen git processes.
	w := newHome(t)
	source := t.TempDir()
	base["distribution.yaml"], incoming["distribution.yaml"] = manifestOf("1.0.0"), manifestOf("1.1.0")
	base.Write(t, source)
	w.install(source)
	w.become(source, base, incoming)
	delete(base, "distribution.yaml")
	w.become(w.dir, base, local)
	before := w.contents()

	plan := w.plan()
	conflicted, takeTheirs := plan.Conflicts() != nil, d.IntN(2) == 0
	if conflicted {
		if _, err := plan.Apply(t.Context()); err == nil || !maps.Equal(before, w.contents()) {
			t.Fatalf("a plan with conflicts was applied: %v", err)
		}
	}
	side := map[bool]install.Resolution{false: install.Mine(), true: install.Theirs()}[takeTheirs]
	if res := w.apply(w.settle(plan, side)); res.Skipped != nil {
		t.Errorf("skipped %q with nobody else writing", res.Skipped)
	}
	after := w.contents()

	// No local content is lost; what the user chose to give up is in history.
	if diff := cmp.Diff(userLines(before), userLines(after)); diff != "" && (!conflicted || !takeTheirs) {
		t.Errorf("the user's lines changed:\n%s", diff)
	}
	if maps.Equal(base, local) {
		for name, text := range incoming {
			if name != "distribution.yaml" {
				w.want(name, text)
			}
		}
		if len(after) != len(incoming)+1 { // and .env
			t.Errorf("an unedited profile holds %q", slices.Sorted(maps.Keys(after)))
		}
	}

	// A second update changes nothing, even if it is made to look at every file.
	home := w.home()
	src, err := home.ParseSource(source)
	w.check(err)
	again, err := install.Install(t.Context(), home, src, install.Options{Force: true})
	if w.check(err); !again.Empty() || !w.plan().Empty() {
		t.Errorf("a second update would do %+v", again.Changes)
	}

	// A rollback is the way back, and its own rollback the way forth, with no store.
	w.check(os.RemoveAll(filepath.Join(home.Root(), "hermes-distro")))
	for _, want := range []files{before, after} {
		w.rollback(0)
		if diff := cmp.Diff(want, w.contents()); diff != "" {
			t.Fatalf("after a rollback (-want +got):\n%s\nthe update was %+v", diff, plan.Changes)
		}
	}
}
