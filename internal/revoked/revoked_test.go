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
