package revoked

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/hermesdistro/hermes-distro/internal/problem"
)

func record(n int) Record {
	return Record{Name: "bot", Commit: fmt.Sprintf("%040x", n+1), Path: "bots/a", Reason: "it leaks"}
}

func TestWritersLoseNothing(t *testing.T) {
	root := t.TempDir()
	var writers sync.WaitGroup
	for n := range 8 {
		writers.Go(func() {
			if err := Remember(t.Context(), root, []Record{record(n), record(0)}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if known, err := Load(root); err != nil || len(known) != 8 {
		t.Errorf("got %d records and %v, want 8", len(known), err)
	}
}

func TestARevocationIsOfOneDistribution(t *testing.T) {
	known, commit := Memory{record(0)}, record(0).Commit
	for _, tc := range []struct {
		commit, folder, entry string
		want                  bool
	}{
		{commit, "bots/a", "", true},
		{commit, "before/the/move", "bot", true},
		{commit, "bots/b", "other", false},
		{commit, "", "", false},
		{record(1).Commit, "bots/a", "bot", false},
	} {
		if got := known.Find(tc.commit, tc.folder, tc.entry) != nil; got != tc.want {
			t.Errorf("%+v: got %v", tc, got)
		}
	}
}

func TestARegistryWidensWhatABundleCarried(t *testing.T) {
	root, carried := t.TempDir(), record(0)
	carried.Carried = true
	for i, seen := range []Record{carried, record(0), carried} {
		if err := Remember(t.Context(), root, []Record{seen}); err != nil {
			t.Fatal(err)
		}
		known, err := Load(root)
		byName, byFolder := known.Find(seen.Commit, "", "bot") != nil, known.Find(seen.Commit, seen.Path, "") != nil
		if err != nil || !byName || byFolder != (i > 0) {
			t.Errorf("step %d: got %v by name, %v by folder, and %v", i, byName, byFolder, err)
		}
	}
}

func TestADamagedMemoryIsRefusedAndKept(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Dir(File(root)), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"", "{}", `{"format": 1}`, `{"format": 1, "revoked": [{"commit": "abc"}]}`, `{"format": 2, "revoked": {}}`} {
		if err := os.WriteFile(File(root), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := Remember(t.Context(), root, []Record{record(0)})
		if after, _ := os.ReadFile(File(root)); !errors.Is(err, problem.ErrRefused) || string(after) != text {
			t.Errorf("%q: got %v, and the file holds %q", text, err, after)
		}
	}
}
