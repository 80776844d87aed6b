package txn

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// One change of every shape.
var (
	oldTree = tree{
		"same": "same", "edit": "edit 1", "top/gone/deep/file": "gone",
		"to-folder": "was a file", "a/to-file/x": "was in a folder", "a/Case": "case",
	}
	newTree = tree{
		"same": "same", "edit": "#!edit 2", "top/": "", "b/c/added": "added",
		"to-folder/x": "in a folder", "a/to-file": "a file", "a/case": "case",
	}
	oldState = tree{"lock": "", "receipt": "old", "stale": "x"}
	newState = tree{"lock": "", "receipt": "new", "history/skipped": "null"}.
			with(objectsOf("edit 1", "gone", "was a file", "was in a folder", "case", "kept"))
)

func writeOld(t *testing.T, dir string) string {
	oldState.write(t, filepath.Join(dir, state))
	return oldTree.write(t, dir)
}

func expect(t *testing.T, dir string, files, records tree) {
	t.Helper()
	equal(t, "files", read(t, dir), files)
	equal(t, "state", readState(t, dir), records)
}

func TestFaultAtEveryStep(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: repeats a change once for every step and fault")
	}
	eachSystem(t, func(t *testing.T, portable bool) {
		newDir := scratch(t)
		for name, f := range faults {
			var olds, news int
			for n := 0; ; n++ {
				dir := writeOld(t, newDir())
				k, hit := f.at(n, portable)
				_, err := change(t, dir, k, diff(oldTree, newTree), newTree)
				if !*hit {
					must(t, err)
					expect(t, dir, newTree, newState)
					break
				}
				if err != nil && !errors.Is(err, f.err) && !strings.Contains(err.Error(), f.err.Error()) {
					t.Fatalf("%s at step %d: the error lacks its cause: %v", name, n, err)
				}
				isOld := err != nil && !errors.Is(err, ErrUnfinished)
				if isOld && !f.fatal {
					expect(t, dir, oldTree, oldState)
				}
				if Pending(dir, state) {
					must(t, recoverWith(t, dir, disk{portable: portable}))
				}
				if isOld {
					olds++
					expect(t, dir, oldTree, oldState)
				} else {
					news++
					expect(t, dir, newTree, newState)
				}
			}
			if olds < 10 || news < 10 {
				t.Errorf("%s: only %d faults before the journal and %d after it", name, olds, news)
			}
		}
	})
}

// Every step of recovery fails in turn, after a death before the first swap, in
// the middle, and after the last.
func TestFaultAtEveryStepOfRecovery(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: repeats a change once for every step and fault")
	}
	eachSystem(t, func(t *testing.T, portable bool) {
		newDir := scratch(t)
		for _, dieAt := range []string{"move Case", "place to-file", "rename receipt"} {
			for _, f := range faults {
				for n, more := 0, true; more; n++ {
					dir := writeOld(t, newDir())
					k, _ := death.when(portable, func(step, path string) bool { return step+" "+filepath.Base(path) == dieAt })
					if _, err := change(t, dir, k, diff(oldTree, newTree), newTree); !errors.Is(err, ErrUnfinished) {
						t.Fatalf("death at %s gave %v", dieAt, err)
					}
					k, hit := f.at(n, portable)
					if err := recoverWith(t, dir, k); err != nil && !errors.Is(err, ErrUnfinished) {
						t.Fatal(err)
					}
					more = *hit
					must(t, recoverWith(t, dir, disk{portable: portable}))
					expect(t, dir, newTree, newState)
				}
			}
		}
	})
}

func TestCreateFaultAtEveryStep(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: repeats a change once for every step and fault")
	}
	seed := Seed{Files: diff(nil, newTree), Dirs: []string{"top"}, State: state, Records: []Record{{"history/1", []byte("one")}}}
	eachSystem(t, func(t *testing.T, portable bool) {
		newDir := scratch(t)
		for _, f := range faults {
			for n, more := 0, true; more; n++ {
				home := newDir()
				dir := filepath.Join(home, "made/too/p")
				k, hit := f.at(n, portable)
				err := k.createDir(t.Context(), dir, seed, newTree.source())
				if more = *hit; err != nil && !f.fatal {
					equal(t, "after a failure", read(t, home), nil)
				}
				// The directory is whole if it is there at all, and the next Create tidies up.
				again := Create(t.Context(), dir, seed, newTree.source())
				if (err == nil || again != nil) && !errors.Is(again, fs.ErrExist) {
					t.Fatalf("step %d: first %v, then %v", n, err, again)
				}
				expect(t, dir, newTree, tree{"lock": "", "history/1": "one"})
				entries, err := os.ReadDir(filepath.Dir(dir))
				must(t, err)
				equal(t, "entries beside the directory", len(entries), 1)
			}
		}
	})
}

func TestWriteFaultAtEveryStep(t *testing.T) {
	newDir := scratch(t)
	for _, f := range faults {
		for n, more := 0, true; more; n++ {
			dir := writeOld(t, newDir())
			k, hit := f.at(n, false)
			d := openWith(t, dir, k)
			err := d.Write(Record{"receipt", []byte("new")}, Record{Name: "stale"})
			must(t, d.Close())
			more = *hit
			equal(t, "failed", err != nil, more)
			must(t, recoverWith(t, dir, disk{}))
			got := readState(t, dir)
			if got["receipt"] == "old" && more {
				equal(t, "state", got, oldState)
			} else {
				delete(got, "stale")
				equal(t, "state", got, tree{"lock": "", "receipt": "new"})
			}
		}
	}
}

// A power cut keeps only what was synced, so the order of the syncs is a promise.
func TestSyncOrder(t *testing.T) {
	dir := tree{"a/f": "1"}.write(t, t.TempDir())
	var steps []string
	k, _ := death.when(true, func(step, path string) bool {
		rel, _ := filepath.Rel(dir, path)
		steps = append(steps, step+" "+strings.Replace(filepath.ToSlash(rel), state, "S", 1))
		return false
	})
	_, err := change(t, dir, k, diff(tree{"a/f": "1"}, tree{"a/f": "2"}), tree{"a/f": "2"})
	must(t, err)
	rest := steps
	for _, want := range []string{
		"sync S/staging/new-0", "sync S/staging", "sync S/draft", "rename S/journal", "sync S",
		"move a/f", "place a/f", "sync a", "sync S/draft", "rename S/journal", "sync S", "sync S/objects",
		"sync S/draft", "rename S/history/skipped", "sync S/history", "sync S/draft", "rename S/receipt", "sync S",
		"remove S/journal", "sync S", "remove S/staging",
	} {
		i := slices.Index(rest, want)
		if i < 0 {
			t.Fatalf("no %q in its place in:\n%s", want, strings.Join(steps, "\n"))
		}
		rest = rest[i+1:]
	}
}
