package txn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

func TestCommit(t *testing.T) {
	tests := map[string]struct {
		from, disk, to, want tree
		skipped              []string
	}{
		"edited since the plan": {
			from: tree{"a": "1", "b": "1"}, disk: tree{"a": "mine", "b": "mine", "c": "mine"}, to: tree{"a": "2", "c": "2"},
			want: tree{"a": "mine", "b": "mine", "c": "mine"}, skipped: []string{"a", "b", "c"},
		},
		"deleted since the plan": {
			from: tree{"d/a": "1", "d/b": "1"}, to: tree{"d/a": "2"}, skipped: []string{"d/a"},
		},
		"already new": {
			from: tree{"a": "1"}, disk: tree{"a": "2", "b": "2"}, to: tree{"a": "2", "b": "2"}, want: tree{"a": "2", "b": "2"},
		},
		"at or under a link": {
			from: tree{"a": "1", "l/f": "1", "l/g": "1"}, to: tree{"a": "2", "l/f": "2", "l/new": "2", "dangling": "2"},
			disk:    tree{"a": "-> real/f", "l": "-> real", "real/f": "1", "real/g": "1", "dangling": "-> nowhere"},
			want:    tree{"a": "-> real/f", "l": "-> real", "real/f": "1", "real/g": "1", "dangling": "-> nowhere"},
			skipped: []string{"a", "dangling", "l/f", "l/g", "l/new"},
		},
		"blocked by a file or a full folder": {
			from: tree{"d/x": "1"}, disk: tree{"f": "mine", "d/x": "1", "d/y": "mine"}, to: tree{"f/x": "2", "d": "2"},
			want: tree{"f": "mine", "d/y": "mine"}, skipped: []string{"d", "f/x"},
		},
		"a top-level folder makes way for a file": {
			from: tree{"d/e/x": "1"}, disk: tree{"d/e/x": "1"}, to: tree{"d": "2"}, want: tree{"d": "2"},
		},
		"only emptied folders are pruned": {
			from: tree{"t/a/b/x": "1", "u/a/x": "1"}, disk: tree{"t/a/b/x": "1", "u/a/x": "1", "u/a/mine/": ""},
			want: tree{"t/": "", "u/a/mine/": ""},
		},
		"a folder changes case": {
			from: tree{"t/Name/x": "1"}, disk: tree{"t/Name/x": "1"}, to: tree{"t/name/x": "1"}, want: tree{"t/name/x": "1"},
		},
		"any alphabet, and empty files": {
			to: tree{"мой навык/技能.md": ""}, want: tree{"мой навык/技能.md": ""},
		},
		"a name too long for the system": {
			to: tree{"a": "2", fmt.Sprintf("%0300d", 0): "2"}, want: tree{"a": "2"}, skipped: []string{fmt.Sprintf("%0300d", 0)},
		},
	}
	eachSystem(t, func(t *testing.T, portable bool) {
		for name, tt := range tests {
			t.Run(name, func(t *testing.T) {
				dir := tt.disk.write(t, t.TempDir())
				skipped, err := change(t, dir, disk{portable: portable}, diff(tt.from, tt.to), tt.to)
				must(t, err)
				equal(t, "skipped", skipped, tt.skipped)
				equal(t, "files", read(t, dir), tt.want)
				equal(t, "pending", Pending(dir, state), false)
			})
		}
	})
}

func TestPathThatCannotBeRenamedIsSkipped(t *testing.T) {
	needUnix(t)
	eachSystem(t, func(t *testing.T, portable bool) {
		for _, refusal := range []error{syscall.EXDEV, syscall.EACCES} {
			dir := agentOld.write(t, t.TempDir())
			k := disk{portable: portable, before: func(step, path string) error {
				if filepath.Dir(path) == filepath.Join(dir, "d") {
					return refusal
				}
				return nil
			}}
			skipped, err := change(t, dir, k, diff(agentOld, agentNew), agentNew)
			must(t, err)
			equal(t, "skipped", skipped, []string{"d/added", "d/removed", "d/replaced"})
			equal(t, "files", read(t, dir), agentOld)
		}
	})
}

func perm(t *testing.T, parts ...string) fs.FileMode {
	t.Helper()
	info, err := os.Stat(filepath.Join(parts...))
	must(t, err)
	return info.Mode().Perm()
}

func TestPermissions(t *testing.T) {
	needUnix(t)
	one, two := blob.FileOf([]byte("1")), blob.FileOf([]byte("2"))
	exec := func(f blob.File) blob.File { f.Exec = true; return f }
	eachSystem(t, func(t *testing.T, portable bool) {
		for _, tt := range []struct {
			before, want fs.FileMode
			op           Op
		}{
			{0o600, 0o600, Op{Old: one, New: two}},
			{0o444, 0o444, Op{Old: one, New: two}},
			{0o640, 0o750, Op{Old: one, New: exec(one)}},
			{0o755, 0o644, Op{Old: exec(one), New: one}},
			{0o600, 0o666, Op{Old: one, New: two, Perm: 0o666}},
			{0o755, 0o755, Op{Old: one, New: two}}, // Skipped: the x bit is an edit.
		} {
			dir := tree{"f": "1"}.write(t, t.TempDir())
			must(t, os.Chmod(filepath.Join(dir, "f"), tt.before))
			tt.op.Path = "f"
			skipped, err := change(t, dir, disk{portable: portable}, []Op{tt.op}, tree{"1": "1", "2": "2"})
			must(t, err)
			equal(t, "mode", perm(t, dir, "f"), tt.want)
			_, err = blob.Read(Objects(dir, state), one.ID)
			equal(t, "displaced", err == nil, len(skipped) == 0)
			equal(t, "skipped", len(skipped) == 1, tt.before == 0o755 && !tt.op.Old.Exec)
			equal(t, "state modes", []fs.FileMode{perm(t, dir, state), perm(t, dir, state, "receipt")}, []fs.FileMode{0o700, 0o600})
		}
	})
}

func TestObjectIsNoHardLink(t *testing.T) {
	eachSystem(t, func(t *testing.T, portable bool) {
		dir := agentOld.write(t, t.TempDir())
		for p := range agentOld {
			must(t, os.Link(filepath.Join(dir, p), filepath.Join(dir, p+".link")))
		}
		_, err := change(t, dir, disk{portable: portable}, diff(agentOld, agentNew), agentNew)
		must(t, err)
		for p, want := range agentOld {
			must(t, inPlace(filepath.Join(dir, p+".link"), "edited"))
			data, err := blob.Read(Objects(dir, state), agentOld.file(p).ID)
			must(t, err)
			equal(t, "object", string(data), want)
		}
	})
}

func TestLargeChange(t *testing.T) {
	from, to := manyFiles(3*bulkSize, "1"), manyFiles(4*bulkSize, "2")
	dir := filepath.Join(scratch(t)(), "p")
	must(t, Create(t.Context(), dir, Seed{Files: diff(nil, from)}, from.source()))
	equal(t, "created", read(t, dir), from)
	_, err := change(t, dir, disk{}, diff(from, to), to)
	must(t, err)
	equal(t, "changed", read(t, dir), to)
}

func TestStageRefuses(t *testing.T) {
	src := blob.Memory{}
	good := src.Add([]byte("good"))
	wrong := blob.FileOf([]byte("right"))
	src[wrong.ID] = []byte("wrong")
	for _, tt := range []struct {
		op   Op
		want string
	}{
		{Op{Path: "../x", New: good}, "not a plain path"},
		{Op{Path: "/x", New: good}, "not a plain path"},
		{Op{Path: "a//b", New: good}, "not a plain path"},
		{Op{Path: "", New: good}, "not a plain path"},
		{Op{Path: "\xff", New: good}, "not UTF-8"},
		{Op{Path: "Local/State/receipt", New: good}, "state folder"},
		{Op{Path: "local", New: good}, "state folder"},
		{Op{Path: "first", New: good}, "changed twice"},
		{Op{Path: "x", New: good, Perm: fs.ModeSetuid}, "more than permissions"},
		{Op{Path: "x", New: wrong}, "x: the contents do not match"},
		{Op{Path: "x", New: blob.FileOf(nil)}, "does not exist"},
	} {
		dir := t.TempDir()
		d := openWith(t, dir, disk{})
		tx, err := d.Begin()
		must(t, err)
		must(t, tx.Stage(t.Context(), []Op{{Path: "first", New: good}}, src))
		fails(t, tx.Stage(t.Context(), []Op{tt.op}, src), tt.want)
		_, err = tx.Commit(t.Context(), nil, record)
		fails(t, err, "has ended")
		expect(t, dir, nil, tree{"lock": ""})
		must(t, d.Close())
	}

	d := openWith(t, t.TempDir(), disk{})
	defer d.Close()
	tx, err := d.Begin()
	must(t, err)
	fails(t, tx.Keep(t.Context(), []blob.ID{wrong.ID}, src), "do not match")
	fails(t, d.Write(Record{"journal", []byte("x")}), "reserved")
	fails(t, d.Write(Record{"../x", []byte("x")}), "not a plain path")
}

func TestCancelCountsOnlyBeforeTheJournal(t *testing.T) {
	for cancelAt, want := range map[string]tree{"write new-0": agentOld, "sync staging": agentOld, "rename journal": agentNew} {
		dir := agentOld.write(t, t.TempDir())
		ctx, cancel := context.WithCancel(t.Context())
		d := openWith(t, dir, disk{before: func(step, path string) error {
			if step+" "+filepath.Base(path) == cancelAt {
				cancel()
			}
			return nil
		}})
		tx, err := d.Begin()
		must(t, err)
		if err = tx.Stage(ctx, diff(agentOld, agentNew), agentNew.source()); err == nil {
			_, err = tx.Commit(ctx, []byte("new"), record)
		}
		equal(t, "cancelled", errors.Is(err, context.Canceled), cancelAt != "rename journal")
		equal(t, "files", read(t, dir), want)
		equal(t, "pending", Pending(dir, state), false)
		cancel()
		must(t, d.Close())
	}
}

func TestUnfinishedChangeIsProtected(t *testing.T) {
	dir := agentOld.write(t, t.TempDir())
	d := openWith(t, dir, disk{})
	defer d.Close()
	tx, err := d.Begin()
	must(t, err)
	must(t, tx.Stage(t.Context(), diff(agentOld, agentNew), agentNew.source()))
	_, commitErr := tx.Commit(t.Context(), []byte("new"), func([]byte, []string) ([]Record, error) {
		_, err := blob.Read(Objects(dir, state), agentOld.file("d/replaced").ID)
		must(t, err)
		return nil, errors.New("no records")
	})
	tx.Abort()
	_, beginErr := d.Begin()
	for _, err := range []error{commitErr, beginErr, d.Write(), d.Sweep(func(blob.ID) bool { return false })} {
		equal(t, "unfinished", errors.Is(err, ErrUnfinished), true)
	}
	must(t, d.Recover(record))
	must(t, d.Sweep(func(id blob.ID) bool { return id == blob.Sum([]byte("old")) }))
	expect(t, dir, agentNew, objectsOf("old").with(tree{"lock": "", "receipt": "new", "history/skipped": "null"}))
	_, err = Objects(dir, state).Open(blob.Sum([]byte("old too")))
	equal(t, "swept", errors.Is(err, fs.ErrNotExist), true)
}

func TestStateBehindALink(t *testing.T) {
	for _, link := range []string{"local", state, state + "/lock"} {
		outside := t.TempDir()
		_, err := Open(t.Context(), tree{link: "-> " + outside}.write(t, t.TempDir()), state)
		fails(t, err, link+" is a link that does not stay inside")
		equal(t, "outside", read(t, outside), nil)
	}
	dir := tree{"local": "-> inside", "inside/": ""}.write(t, t.TempDir())
	_, err := change(t, dir, disk{}, diff(nil, agentNew), agentNew)
	must(t, err)
	equal(t, "receipt", read(t, dir)["inside/state/receipt"], "new")
}

func TestChangesTakeTurns(t *testing.T) {
	dir := tree{"a": "0", "b": "0"}.write(t, t.TempDir())
	increment := func() error {
		d, err := Open(t.Context(), dir, state)
		if err != nil {
			return err
		}
		defer d.Close()
		from := read(t, dir)
		n, _ := strconv.Atoi(from["a"])
		to := tree{"a": strconv.Itoa(n + 1), "b": strconv.Itoa(n + 1)}
		tx, err := d.Begin()
		if err == nil {
			err = tx.Stage(t.Context(), diff(from, to), to.source())
		}
		if err == nil {
			_, err = tx.Commit(t.Context(), []byte(to["a"]), record)
		}
		return err
	}
	must(t, errors.Join(together(8, increment)...))
	equal(t, "files", read(t, dir), tree{"a": "8", "b": "8"})
	equal(t, "receipt", readState(t, dir)["receipt"], "8")
}

func together(n int, do func() error) []error {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() { errs[i] = do() })
	}
	wg.Wait()
	return errs
}

func TestLockWaitsUntilTheContextEnds(t *testing.T) {
	name := filepath.Join(t.TempDir(), "new/lock")
	unlock, err := Lock(t.Context(), name)
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = Lock(ctx, name)
	equal(t, "timed out", errors.Is(err, context.DeadlineExceeded), true)
	time.AfterFunc(10*time.Millisecond, unlock)
	again, err := Lock(t.Context(), name)
	must(t, err)
	again()
}

func TestWriteFile(t *testing.T) {
	dir := t.TempDir()
	must(t, WriteFile(filepath.Join(dir, "a/b/file"), []byte("1"), 0o644))
	must(t, WriteFile(filepath.Join(dir, "a/b/file"), []byte("2"), 0o600))
	k, _ := faults["full"].when(false, func(step, _ string) bool { return step == "write" })
	for _, name := range []string{"a/b/file", "c/d/file"} {
		if k.writeFile(filepath.Join(dir, name), []byte("3"), 0o600) == nil {
			t.Fatal("a full disk gave no error")
		}
		k, _ = faults["io"].when(false, func(step, _ string) bool { return step == "rename" })
	}
	equal(t, "files", read(t, dir), tree{"a/b/file": "2"})
	if runtime.GOOS == "windows" {
		return
	}
	equal(t, "mode", perm(t, dir, "a/b/file"), 0o600)
	links := tree{"link": "-> a/b/file", "dangling": "-> a/new", "loop": "-> loop"}
	links.write(t, dir)
	must(t, WriteFile(filepath.Join(dir, "link"), []byte("4"), 0o600))
	must(t, WriteFile(filepath.Join(dir, "dangling"), []byte("5"), 0o600))
	fails(t, WriteFile(filepath.Join(dir, "loop"), nil, 0o600), "too many links")
	equal(t, "files", read(t, dir), links.with(tree{"a/b/file": "4", "a/new": "5"}))
}
