package txn

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The agent is another program that writes in the directory, without the lock.

var (
	agentOld = tree{"d/replaced": "old", "d/removed": "old too"}
	agentNew = tree{"d/replaced": "new", "d/added": "new too"}
)

func inPlace(name, data string) error { return os.WriteFile(name, []byte(data), 0o666) }

func byRename(name, data string) error {
	return errors.Join(inPlace(name+".tmp", data), os.Rename(name+".tmp", name))
}

func agentWrites(t *testing.T, dir string, write func(name, data string) error, data string) tree {
	wrote := tree{}
	for p := range agentOld.with(agentNew) {
		wrote[p] = data + " in " + p
		if err := write(filepath.Join(dir, p), wrote[p]); err != nil {
			t.Error(err)
		}
	}
	return wrote
}

// checkObjects fails if an object is not what its name says.
func checkObjects(t *testing.T, dir string) {
	t.Helper()
	for name, data := range readState(t, dir) {
		if strings.HasPrefix(name, objectsName) {
			equal(t, "object", tree{name: data}, objectsOf(data))
		}
	}
}

func TestAgentWritesAtEveryStep(t *testing.T) {
	eachSystem(t, func(t *testing.T, portable bool) {
		newDir := scratch(t)
		for _, write := range []func(name, data string) error{inPlace, byRename} {
			outcomes := map[int]bool{}
			for n := 0; ; n++ {
				dir := agentOld.write(t, newDir())
				var wrote tree
				left := n
				k, _ := death.when(portable, func(string, string) bool {
					if left--; left == -1 {
						wrote = agentWrites(t, dir, write, "agent")
					}
					return false
				})
				skipped, err := change(t, dir, k, diff(agentOld, agentNew), agentNew)
				must(t, err)
				if wrote == nil {
					break
				}
				equal(t, "files after a write at step "+strconv.Itoa(n), read(t, dir), wrote)
				equal(t, "skipped", recorded(t, dir), skipped)
				checkObjects(t, dir)
				outcomes[len(skipped)] = true
			}
			equal(t, "numbers of skipped paths", slices.Sorted(maps.Keys(outcomes)), []int{0, 1, 2, 3})
		}
	})
}

// After a death at any step the agent edits or deletes every file. What had been
// swapped by then is done, the rest is skipped, and the agent's work stays.
func TestAgentBetweenCrashAndRecovery(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: repeats a change once for every step")
	}
	remove := func(name, _ string) error { return os.RemoveAll(name) }
	eachSystem(t, func(t *testing.T, portable bool) {
		newDir := scratch(t)
		for action, write := range map[string]func(name, data string) error{"edit": inPlace, "replace": byRename, "delete": remove} {
			for n, more := 0, true; more; n++ {
				dir := agentOld.write(t, newDir())
				k, hit := death.at(n, portable)
				_, err := change(t, dir, k, diff(agentOld, agentNew), agentNew)
				if more = *hit; !errors.Is(err, ErrUnfinished) {
					continue
				}
				crashed := read(t, dir)
				if _, ok := crashed["d/replaced"]; !ok || halfLinked(dir) {
					continue // Inside one op of the portable kind; TestAgentWritesTwice has those.
				}
				var skipped []string
				for _, op := range diff(agentOld, agentNew) {
					if crashed[op.Path] != agentNew[op.Path] {
						skipped = append(skipped, op.Path)
					}
				}
				want := agentWrites(t, dir, write, "agent")
				if action == "delete" { // That blocks only the replacement.
					want = tree{"d/": ""}
					if slices.Contains(skipped, "d/added") {
						want = tree{"d/added": "new too"}
					}
					skipped = slices.DeleteFunc(skipped, func(p string) bool { return p != "d/replaced" })
				}
				must(t, recoverWith(t, dir, disk{portable: portable}))
				what := action + " after step " + strconv.Itoa(n)
				equal(t, what+": files", read(t, dir), want)
				equal(t, what+": skipped", recorded(t, dir), skipped)
				checkObjects(t, dir)
			}
		}
	})
}

// halfLinked reports whether a new file is both in place and still in staging.
func halfLinked(dir string) bool {
	for i, op := range diff(agentOld, agentNew) {
		staged := filepath.Join(dir, state, stagingName, newName(i))
		if stillAt(filepath.Join(dir, op.Path), func() (os.FileInfo, error) { return os.Stat(staged) }) {
			return true
		}
	}
	return false
}

// The agent writes just before a swap, the process dies at some later step, and
// perhaps the agent writes again. Its last version is at the path, and the first
// is not destroyed by us.
func TestAgentWritesTwice(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: repeats a change once for every step")
	}
	eachSystem(t, func(t *testing.T, portable bool) {
		newDir := scratch(t)
		for p := range agentOld.with(agentNew) {
			for _, twice := range []bool{false, true} {
				for n, more := 0, true; more; n++ {
					dir := agentOld.write(t, newDir())
					name, left, wrote := filepath.Join(dir, p), n, false
					k, hit := death.when(portable, func(_, path string) bool {
						if !wrote {
							wrote = path == name && byRename(name, "first") == nil
							return false
						}
						left--
						return left < 0
					})
					_, _ = change(t, dir, k, diff(agentOld, agentNew), agentNew)
					more = *hit
					want, displaced := "first", read(t, dir)[p] != "first"
					if twice {
						want = "second"
						must(t, byRename(name, want))
					}
					must(t, recoverWith(t, dir, disk{portable: portable}))
					equal(t, "files", read(t, dir), agentNew.with(tree{p: want}))
					equal(t, "skipped", recorded(t, dir), []string{p})
					if twice && displaced {
						equal(t, "rescued", readState(t, dir)["rescued/1"], "first")
					}
					checkObjects(t, dir)
				}
			}
		}
	})
}

func TestSkippedIsFixedBeforeAnyRecord(t *testing.T) {
	dir := agentOld.with(tree{"d/replaced": "edited"}).write(t, t.TempDir())
	k, _ := death.when(false, func(_, path string) bool { return filepath.Base(path) == "receipt" })
	_, err := change(t, dir, k, diff(agentOld, agentNew), agentNew)
	fails(t, err, "killed")
	must(t, inPlace(filepath.Join(dir, "d/replaced"), "old")) // It could be replaced now.
	must(t, recoverWith(t, dir, disk{}))
	equal(t, "skipped", recorded(t, dir), []string{"d/replaced"})
	equal(t, "files", read(t, dir), agentNew.with(tree{"d/replaced": "old"}))
}

// Where letter case does not count, a later op fills the path that a removal
// found empty. A file written there by hand stands in for that.
func TestRecoveryDoesNotRepeatARemoval(t *testing.T) {
	dir := t.TempDir()
	k, _ := death.when(false, func(step, _ string) bool { return step == "place" })
	_, err := change(t, dir, k, diff(tree{"a": "x"}, tree{"b": "x"}), tree{"b": "x"})
	fails(t, err, "killed")
	tree{"a": "x"}.write(t, dir)
	must(t, recoverWith(t, dir, disk{}))
	equal(t, "files", read(t, dir), tree{"a": "x", "b": "x"})
}

func TestLateWriteThroughAnOpenFileIsRescued(t *testing.T) {
	needUnix(t)
	dir := agentOld.write(t, t.TempDir())
	f, err := os.OpenFile(filepath.Join(dir, "d/replaced"), os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer f.Close()
	k, _ := death.when(false, func(step, path string) bool {
		if step == "mkdir" && filepath.Base(path) == objectsName {
			_, err := f.WriteString(" and late")
			must(t, err)
		}
		return false
	})
	_, err = change(t, dir, k, diff(agentOld, agentNew), agentNew)
	must(t, err)
	equal(t, "rescued", readState(t, dir)["rescued/1"], "old and late")
	checkObjects(t, dir)
}

func TestReplacedPathIsNeverAbsent(t *testing.T) {
	needUnix(t)
	dir := agentOld.write(t, t.TempDir())
	seen := map[string]bool{}
	k, _ := death.when(false, func(string, string) bool {
		data, _ := os.ReadFile(filepath.Join(dir, "d/replaced"))
		seen[string(data)] = true
		return false
	})
	_, err := change(t, dir, k, diff(agentOld, agentNew), agentNew)
	must(t, err)
	equal(t, "contents seen", seen, map[string]bool{"old": true, "new": true})
}
