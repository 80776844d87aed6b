// Package expect holds the assertions and fixtures that tests of several packages share.
package expect

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// NoError stops the test at an error.
func NoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal reports how got differs from want.
func Equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Error checks that err mentions part.
func Error(t *testing.T, what string, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("%s: error = %v, want one with %q", what, err, part)
	}
}

// YAML parses a mapping.
func YAML(t *testing.T, source string) *keyed.Map {
	t.Helper()
	doc, err := yamldoc.Parse([]byte(source))
	NoError(t, err)
	return doc.Root()
}

// Data compares got with a mapping written as YAML.
func Data(t *testing.T, what string, got any, want string) {
	t.Helper()
	if !keyed.Equal(got, YAML(t, want)) {
		t.Errorf("%s = %s, want %s", what, keyed.JSON(got), want)
	}
}

// Write writes executable files under dir, from alternating paths and contents.
func Write(t *testing.T, dir string, files ...string) {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		NoError(t, os.WriteFile(path, []byte(files[i+1]), 0o755))
	}
}

// POSIX skips the test on Windows.
func POSIX(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and a POSIX shell")
	}
}
