package reconcile

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

type files = gittest.Files

// story is one comparison. want gives, for each step, its kind and the content
// that it leaves, as "kind: content".
type story struct {
	base, local, incoming files
	links                 map[string]string
	side                  merge.Side
	library               bool
	want                  map[string]string
}

func treeOf(contents blob.Memory, f files) blob.Tree {
	tree := blob.Tree{}
	for name, text := range f {
		file := contents.Add([]byte(text))
		file.Exec = strings.HasPrefix(text, "#!")
		tree[name] = file
	}
	return tree
}

func (s story) run(t *testing.T) *Result {
	t.Helper()
	contents := blob.Memory{}
	in := Input{Dir: t.TempDir(), Base: treeOf(contents, s.base), Incoming: treeOf(contents, s.incoming), Blobs: contents, Library: s.library}
	s.local.Write(t, in.Dir)
	for name, target := range s.links {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(in.Dir, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(target, filepath.Join(in.Dir, name)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	if s.side != merge.Neither {
		in.Resolve = func(Conflict) (Resolution, error) { return Resolution{Side: s.side}, nil }
	}
	res, err := Compare(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, step := range res.Steps {
		var data []byte
		if step.New.Exists() {
			if data, err = blob.Read(res, step.New.ID); err != nil {
				t.Fatal(err)
			}
		}
		got[strings.TrimPrefix(step.From+" > "+step.Path, " > ")] = string(step.Kind) + ": " + string(data)
	}
	if s.want == nil {
		s.want = map[string]string{}
	}
	if diff := cmp.Diff(s.want, got); diff != "" {
		t.Errorf("steps (-want +got):\n%s", diff)
	}
	return res
}

func TestOneFile(t *testing.T) {
	const a, b, edited = "1\n2\n3\n", "1\n2\nB\n", "E\n2\n3\n"
	for name, c := range map[string]struct {
		base, local, incoming string
		side                  merge.Side
		want                  string
	}{
		"new":                        {"", "", b, 0, "added: " + b},
		"new, and there already":     {"", b, b, 0, ""},
		"new, over the user's own":   {"", a, b, 0, "conflict: " + a},
		"the user's own, mine":       {"", a, b, merge.Mine, "kept: " + a},
		"the user's own, theirs":     {"", a, b, merge.Theirs, "updated: " + b},
		"untouched":                  {a, a, a, 0, ""},
		"unedited":                   {a, a, b, 0, "updated: " + b},
		"unedited but for line ends": {a, "1\r\n2\r\n3\r\n", b, 0, "updated: " + b},
		"only line ends":             {a, "1\r\n2\r\n3\r\n", a, 0, ""},
		"retired":                    {a, a, "", 0, "removed: "},
		"edited":                     {a, edited, a, 0, "kept: " + edited},
		"edited elsewhere":           {a, edited, b, 0, "merged: E\n2\nB\n"},
		"edited alike":               {a, b, b, 0, ""},
		"edited in the same place":   {a, "E\n2\nE\n", b, 0, "conflict: E\n2\nE\n"},
		"theirs takes only the hunk": {a, "E\n2\nE\n", b, merge.Theirs, "merged: E\n2\nB\n"},
		"mine keeps only the hunk":   {a, edited, "B\n2\nB\n", merge.Mine, "merged: E\n2\nB\n"},
		"binary":                     {"\x00" + a, "\x00" + edited, "\x00" + b, 0, "conflict: \x00" + edited},
		"edited and retired":         {a, edited, "", 0, "kept: " + edited},
		"deleted":                    {a, "", b, 0, "deleted: "},
		"deleted by both":            {a, "", "", 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			one := func(text string) files {
				if text == "" {
					return nil
				}
				return files{"f": text}
			}
			story{base: one(c.base), local: one(c.local), incoming: one(c.incoming), side: c.side, want: one(c.want)}.run(t)
		})
	}
}

func with(f, more files) files {
	f = maps.Clone(f)
	maps.Copy(f, more)
	return f
}

func TestSkillsAndFolders(t *testing.T) {
	const head = "---\nname: tidy\n---\n"
	old := files{"skills/a/SKILL.md": head + "1\n2\n3\n", "skills/a/ref.md": "r\n"}
	moved := files{"skills/x/b/SKILL.md": head + "1\n2\nB\n", "skills/x/b/ref.md": "r\n"}
	for name, s := range map[string]story{
		"a retired skill with an added file stays whole": {
			base: old, local: with(old, files{"skills/a/mine.md": "m\n"}),
			want: files{"skills/a/SKILL.md": "kept: " + old["skills/a/SKILL.md"], "skills/a/ref.md": "kept: r\n"},
		},
		"caches and nested skills are no edit": {
			base: old, local: with(old, files{"skills/a/__pycache__/x.pyc": "c", "skills/a/own/SKILL.md": "o"}),
			want: files{"skills/a/SKILL.md": "removed: ", "skills/a/ref.md": "removed: "},
		},
		"nothing arrives in a deleted skill": {
			base: old, incoming: with(old, files{"skills/a/new.md": "n\n"}),
			want: files{"skills/a/SKILL.md": "deleted: ", "skills/a/ref.md": "deleted: ", "skills/a/new.md": "deleted: "},
		},
		"edits move with a skill": {
			base: old, incoming: moved, local: with(old, files{"skills/a/SKILL.md": head + "E\n2\n3\n", "skills/a/mine.md": "m\n"}),
			want: files{
				"skills/a/SKILL.md > skills/x/b/SKILL.md": "merged: " + head + "E\n2\nB\n",
				"skills/a/ref.md > skills/x/b/ref.md":     "moved: r\n",
				"skills/a/mine.md > skills/x/b/mine.md":   "moved: m\n",
			},
		},
		"a deleted skill stays deleted when it moves": {
			base: old, incoming: moved,
			want: files{"skills/x/b/SKILL.md": "deleted: ", "skills/x/b/ref.md": "deleted: "},
		},
		"a linked skill gets no twin when it moves": {
			base: old, incoming: moved, links: map[string]string{"skills/a": "elsewhere"},
			want: files{"skills/a/SKILL.md": "linked: ", "skills/a/ref.md": "linked: ", "skills/x/b/SKILL.md": "linked: ", "skills/x/b/ref.md": "linked: "},
		},
		"edits follow a change of letter case": {
			base: files{"Notes.md": "1\n"}, local: files{"Notes.md": "E\n"}, incoming: files{"notes.md": "1\n"},
			want: files{"Notes.md > notes.md": "moved: E\n"},
		},
		"a file becomes a folder": {
			base: files{"d": "1"}, local: files{"d": "1"}, incoming: files{"d/f": "2"},
			want: files{"d": "removed: ", "d/f": "added: 2"},
		},
		"an edited file is in the way of a folder": {
			base: files{"d": "1"}, local: files{"d": "E"}, incoming: files{"d/f": "2"},
			want: files{"d": "kept: E", "d/f": "conflict: "},
		},
		"a folder with a cache becomes a file": {
			base: files{"d/f": "1"}, local: files{"d/f": "1", "d/__pycache__/f.pyc": "c"}, incoming: files{"d": "2"},
			want: files{"d/f": "removed: ", "d/__pycache__/f.pyc": "removed: ", "d": "added: 2"},
		},
		"the user's folder gives way only when told to": {
			local: files{"d/mine": "m"}, incoming: files{"d": "2"}, side: merge.Theirs,
			want: files{"d/mine": "removed: ", "d": "added: 2"},
		},
	} {
		t.Run(name, func(t *testing.T) { s.run(t) })
	}
}

func TestConfig(t *testing.T) {
	const shipped = "a: 1\nb: 1\n_config_version: 30\n"
	for name, c := range map[string]struct{ local, incoming, want string }{
		"unedited takes the author's text":   {shipped, "# why\na: 2\n_config_version: 33\n", "updated: # why\na: 2\n_config_version: 30\n"},
		"edited keeps the user's text":       {"b: 5 # mine\na: 1\n", "a: 2\nb: 2\n", "merged: b: 5 # mine\na: 2\n"},
		"retired loses its unedited keys":    {"a: 1\nb: 5\n", "", "merged: b: 5\n"},
		"retired and unedited goes":          {shipped, "", "removed: "},
		"a broken release changes no values": {shipped, "a: [\n", "kept: " + shipped},
	} {
		t.Run(name, func(t *testing.T) {
			s := story{base: files{"config.yaml": shipped}, local: files{"config.yaml": c.local}, want: files{"config.yaml": c.want}}
			if c.incoming != "" {
				s.incoming = files{"config.yaml": c.incoming}
			}
			s.run(t)
		})
	}
}

func TestWhatIsLeftAloneKeepsItsBase(t *testing.T) {
	res := story{
		base:     files{"SOUL.md": "1\n", "config.yaml": "a: 1\n"},
		local:    files{"config.yaml": "a: [\n"},
		links:    map[string]string{"SOUL.md": "elsewhere"},
		incoming: files{"SOUL.md": "2\n", "config.yaml": "a: 2\n"},
		want:     files{"SOUL.md": "linked: ", "config.yaml": "kept: a: [\n"},
	}.run(t)
	want := treeOf(blob.Memory{}, files{"SOUL.md": "1\n", "config.yaml": "a: 1\n"})
	if !maps.Equal(res.Bases, want) {
		t.Errorf("bases = %v, want %v", res.Bases, want)
	}
}

func TestAnEditedFileConflictsWithoutItsBase(t *testing.T) {
	contents := blob.Memory{}
	in := Input{
		Dir: t.TempDir(), Blobs: contents,
		Base:     treeOf(blob.Memory{}, files{"edited": "1\n2\n3\n", "plain": "1\n"}),
		Incoming: treeOf(contents, files{"edited": "1\n2\nB\n", "plain": "B\n"}),
	}
	files{"edited": "E\n2\n3\n", "plain": "1\n"}.Write(t, in.Dir)
	res, err := Compare(t.Context(), in)
	if err != nil || len(res.Steps) != 2 || res.Steps[0].Kind != Conflicted || res.Steps[1].Kind != Updated {
		t.Errorf("Compare = %+v, %v", res, err)
	}
}

func TestLibraryHasNoSpecialFiles(t *testing.T) {
	s := story{
		base: files{"config.yaml": "a: 1\n"}, local: files{"config.yaml": "a: 2\n"},
		incoming: files{"config.yaml": "a: 3\n", "cron/jobs.json": "[]"},
		want:     map[string]string{"config.yaml": "kept: a: 2\n"},
	}
	s.run(t)
	s.library, s.want = true, map[string]string{"config.yaml": "conflict: a: 2\n", "cron/jobs.json": "added: []"}
	s.run(t)
}
