package blob

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestIDsAreGits(t *testing.T) {
	const want = "ce013625030ba8dba906f756967f9e9ca394464a" // echo hello | git hash-object --stdin
	name := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(name, []byte("hello\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	got, err := Describe(f)
	if err != nil || got.ID.String() != want || got != FileOf([]byte("hello\n")) {
		t.Errorf("Describe = %v, %v; want id %s", got, err, want)
	}
	if id, err := ParseID(want); err != nil || id != got.ID {
		t.Errorf("ParseID = %v, %v", id, err)
	}
	if _, err := ParseID(want + "00"); err == nil {
		t.Error("ParseID took 42 digits")
	}
}

func TestSourcesAskInTurn(t *testing.T) {
	second := Memory{}
	f := second.Add([]byte("x"))
	src := Sources{Memory{}, second}
	if data, err := Read(src, f.ID); err != nil || string(data) != "x" {
		t.Errorf("Read = %q, %v", data, err)
	}
	if _, err := Read(src, Sum([]byte("y"))); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing blob: %v", err)
	}
}
