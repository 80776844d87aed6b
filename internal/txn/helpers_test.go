package txn

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

const state = "local/state"

// tree maps paths to contents. A path that ends in "/" is an empty folder,
// contents that start with "#!" are executable, and "-> X" is a link.
type tree map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func fails(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func needUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix links and modes")
	}
}

func (tr tree) file(p string) blob.File {
	data, ok := tr[p]
	if !ok {
		return blob.File{}
	}
	f := blob.FileOf([]byte(data))
	f.Exec = strings.HasPrefix(data, "#!")
	return f
}

func (tr tree) source() blob.Memory {
	src := blob.Memory{}
	for _, data := range tr {
		src.Add([]byte(data))
	}
	return src
}

func (tr tree) with(more tree) tree {
	all := tree{}
	maps.Copy(all, tr)
	maps.Copy(all, more)
	return all
}

func (tr tree) write(t testing.TB, dir string) string {
	t.Helper()
	for p, data := range tr {
		name := filepath.Join(dir, p)
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		switch target, link := strings.CutPrefix(data, "-> "); {
		case link:
			needUnix(t.(*testing.T))
			must(t, os.Symlink(target, name))
		case strings.HasSuffix(p, "/"):
			must(t, os.MkdirAll(name, 0o777))
		default:
			must(t, os.WriteFile(name, []byte(data), withExec(0o666, tr.file(p).Exec)))
		}
	}
	return dir
}

// read is the reverse of write. It leaves out a top-level "local".
func read(t testing.TB, dir string) tree {
	t.Helper()
	tr := tree{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(p string, e fs.DirEntry, err error) error {
		name := filepath.Join(dir, p)
		switch {
		case err != nil || p == ".":
			return err
		case p == "local" && e.IsDir():
			return fs.SkipDir
		case e.IsDir():
			entries, err := os.ReadDir(name)
			if len(entries) == 0 {
				tr[p+"/"] = ""
			}
			return err
		case e.Type() == fs.ModeSymlink:
			target, err := os.Readlink(name)
			tr[p] = "-> " + target
			return err
		}
		data, err := os.ReadFile(name)
		tr[p] = string(data)
		return err
	}))
	return tr
}

func readState(t testing.TB, dir string) tree { return read(t, filepath.Join(dir, state)) }

func diff(from, to tree) (ops []Op) {
	for _, p := range slices.Sorted(maps.Keys(from.with(to))) {
		if op := (Op{Path: p, Old: from.file(p), New: to.file(p)}); op.Old != op.New && !strings.HasSuffix(p, "/") {
			ops = append(ops, op)
		}
	}
	return ops
}

func objectsOf(contents ...string) tree {
	tr := tree{}
	for _, data := range contents {
		tr[ObjectName(blob.Sum([]byte(data)))] = data
	}
	return tr
}

// record is a Finish that writes the note and the skipped paths.
func record(note []byte, skipped []string) ([]Record, error) {
	list, err := json.Marshal(skipped)
	return []Record{{"history/skipped", list}, {"stale", nil}, {"receipt", note}}, err
}

func recorded(t testing.TB, dir string) (skipped []string) {
	t.Helper()
	must(t, json.Unmarshal([]byte(readState(t, dir)["history/skipped"]), &skipped))
	return skipped
}

func openWith(t testing.TB, dir string, k disk) *Dir {
	t.Helper()
	d, err := Open(t.Context(), dir, state)
	must(t, err)
	d.disk = k
	return d
}

// change runs a whole transaction, which also keeps the contents "kept".
func change(t testing.TB, dir string, k disk, ops []Op, to tree) ([]string, error) {
	t.Helper()
	d := openWith(t, dir, k)
	defer d.Close()
	tx, err := d.Begin()
	if err != nil {
		return nil, err
	}
	src := to.source()
	kept := src.Add([]byte("kept")).ID
	for _, part := range [][]Op{ops[:len(ops)/2], ops[len(ops)/2:]} {
		if err := tx.Stage(t.Context(), part, src); err != nil {
			return nil, err
		}
	}
	if err := tx.Keep(t.Context(), []blob.ID{kept, kept}, src); err != nil {
		return nil, err
	}
	return tx.Commit(t.Context(), []byte("new"), record)
}

func recoverWith(t testing.TB, dir string, k disk) error {
	t.Helper()
	d := openWith(t, dir, k)
	defer d.Close()
	return d.Recover(record)
}

// eachSystem runs a test with and without the system's own renames.
func eachSystem(t *testing.T, test func(t *testing.T, portable bool)) {
	for name, portable := range map[string]bool{"native": false, "portable": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, portable)
		})
	}
}

// fault fails one step. If it is fatal, every later step fails too, as for a
// process that has died.
type fault struct {
	err   error
	fatal bool
}

var (
	death  = fault{errors.New("killed"), true}
	faults = map[string]fault{"io": {err: syscall.EIO}, "full": {err: syscall.ENOSPC}, "death": death}
)

// at returns a disk that fails its nth step, and reports whether it came to that.
func (f fault) at(n int, portable bool) (k disk, hit *bool) {
	return f.when(portable, func(string, string) bool { n--; return n < 0 })
}

func (f fault) when(portable bool, now func(step, path string) bool) (k disk, hit *bool) {
	var mu sync.Mutex
	hit = new(bool)
	return disk{portable: portable, before: func(step, path string) error {
		mu.Lock()
		defer mu.Unlock()
		if *hit && f.fatal {
			return f.err
		}
		if *hit || !now(step, path) {
			return nil
		}
		*hit = true
		if step == "write" && !errors.Is(f.err, syscall.EIO) {
			return errors.Join(f.err, os.WriteFile(path, []byte("partial"), 0))
		}
		return f.err
	}}, hit
}

// scratch returns a folder for a test that syncs thousands of times: in memory
// where the system offers that.
func scratch(t *testing.T) func() string {
	base, err := os.MkdirTemp("/dev/shm", "txn") //nolint:usetesting // t.TempDir cannot be told where.
	if err != nil {
		return t.TempDir
	}
	t.Cleanup(func() { os.RemoveAll(base) })
	return func() string {
		dir, err := os.MkdirTemp(base, "") //nolint:usetesting // As above.
		must(t, err)
		return dir
	}
}
