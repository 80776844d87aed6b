package txn

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
)

func TestCreateModes(t *testing.T) {
	needUnix(t)
	files := tree{".env": "secret", "bin/run": "#!"}
	seed := Seed{Files: diff(nil, files), Dirs: []string{"logs"}, DirPerm: 0o700, State: state, Records: []Record{
		{"receipt", []byte("first")}, {"dropped", []byte("x")}, {"receipt", []byte("last")}, {"dropped", nil},
	}}
	seed.Files[0].Perm = 0o600
	dir := filepath.Join(t.TempDir(), "p")
	must(t, Create(t.Context(), dir, seed, files.source()))
	expect(t, dir, files.with(tree{"logs/": ""}), tree{"lock": "", "receipt": "last"})
	for name, want := range map[string]fs.FileMode{".": 0o700, "logs": 0o700, ".env": 0o600, state: 0o700, state + "/receipt": 0o600} {
		equal(t, name, perm(t, dir, name), want)
	}
	equal(t, "x bit", perm(t, dir, "bin/run")&0o100, 0o100)
}

func TestCreateRefuses(t *testing.T) {
	x := tree{"x": "x"}
	for want, seed := range map[string]Seed{
		"not a plain path": {Files: []Op{{Path: "../x", New: x.file("x")}}},
		"collide":          {Files: []Op{{Path: "x", New: x.file("x")}}, Dirs: []string{"x"}},
		"does not exist":   {Files: diff(nil, tree{"y": "y"})},
		"reserved":         {State: state, Records: []Record{{"lock", []byte("x")}}},
	} {
		home := t.TempDir()
		err := Create(t.Context(), filepath.Join(home, "made/p"), seed, x.source())
		fails(t, err, want)
		equal(t, "says that the directory exists", errors.Is(err, fs.ErrExist), false)
		equal(t, "left behind", read(t, home), nil)
	}
}

func TestCreateCancelled(t *testing.T) {
	home := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	k := disk{before: func(step, _ string) error {
		if step == "write" {
			cancel()
		}
		return nil
	}}
	err := k.createDir(ctx, filepath.Join(home, "made/p"), Seed{Files: diff(nil, oldTree)}, oldTree.source())
	equal(t, "cancelled", errors.Is(err, context.Canceled), true)
	equal(t, "left behind", read(t, home), nil)
}

// Just before the rename another Create runs beside it, and an empty folder
// appears in its place.
func TestCreateSparesOthers(t *testing.T) {
	x := tree{"x": "x"}
	seed := Seed{Files: diff(nil, x)}
	eachSystem(t, func(t *testing.T, portable bool) {
		home := t.TempDir()
		for name, meanwhile := range map[string]func(){
			"p":     func() { must(t, Create(t.Context(), filepath.Join(home, "q"), Seed{}, nil)) },
			"taken": func() { tree{"taken/": ""}.write(t, home) },
		} {
			k := disk{portable: portable, before: func(step, _ string) error {
				if step == "place" {
					meanwhile()
					meanwhile = func() {}
				}
				return nil
			}}
			err := k.createDir(t.Context(), filepath.Join(home, name), seed, x.source())
			equal(t, "exists", errors.Is(err, fs.ErrExist), name == "taken")
		}
		equal(t, "files", read(t, home), tree{"p/x": "x", "q/": "", "taken/": ""})
	})
}

func TestCreateRace(t *testing.T) {
	x, newDir := tree{"x": "x"}, scratch(t)
	for range 30 {
		home := newDir()
		errs := together(6, func() error {
			return Create(t.Context(), filepath.Join(home, "made/p"), Seed{Files: diff(nil, x)}, x.source())
		})
		errs = slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, fs.ErrExist) })
		equal(t, "results other than fs.ErrExist", errs, []error{nil})
		equal(t, "files", read(t, home), tree{"made/p/x": "x"})
	}
}
