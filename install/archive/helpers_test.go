package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(whole(err))
	}
}

// whole returns all that a user would be shown of an error.
func whole(err error) string {
	details, hints := problem.Advice(err)
	return fmt.Sprint(err, details, hints)
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(whole(err), text) {
		t.Errorf("got error %.400s, want %q", whole(err), text)
	}
}

// user is someone with an empty home.
type user struct {
	*testing.T
	dir  string
	home *distro.Home
}

func newUser(t *testing.T) *user {
	dir := t.TempDir()
	home := must(distro.Open(distro.Config{Environ: gittest.Environ(dir), HermesVersion: "0.18.2"}))
	t.Cleanup(func() { home.Close() })
	return &user{t, dir, home}
}

func (u *user) path(profile, name string) string {
	return filepath.Join(u.home.Hermes().ProfileDir(profile), filepath.FromSlash(name))
}

func (u *user) has(profile string, files gittest.Files) { files.Write(u, u.path(profile, "")) }

func (u *user) read(profile, name string) string {
	u.Helper()
	data, err := os.ReadFile(u.path(profile, name))
	check(u, err)
	return string(data)
}

func (u *user) lacks(profile string, names ...string) {
	u.Helper()
	for _, name := range names {
		if _, err := os.Lstat(u.path(profile, name)); !errors.Is(err, fs.ErrNotExist) {
			u.Errorf("%s is in the profile", name)
		}
	}
}

// linkSkill puts a skill in a store outside the profile, and links to it.
func (u *user) linkSkill(profile, skill string) {
	gittest.Files{"store/" + skill + "/SKILL.md": "---\nname: " + skill + "\ndescription: Linked.\n---\nBody.\n"}.Write(u, u.dir)
	check(u, os.MkdirAll(u.path(profile, "skills"), 0o755))
	if err := os.Symlink(filepath.Join(u.dir, "store", skill), u.path(profile, "skills/"+skill)); err != nil {
		u.Skip(err)
	}
}

func (u *user) imports(file, name string) (*install.Plan, error) {
	a, err := Open(u.Context(), file)
	if err != nil {
		return nil, err
	}
	defer func() { check(u, a.Close()) }()
	plan, err := a.Import(u.Context(), u.home, name)
	if err == nil {
		_, err = plan.Apply(u.Context())
	}
	return plan, err
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// member is one entry of an archive that a test makes.
type member struct {
	tar.Header
	content string
}

func file(name, content string) member {
	return member{tar.Header{Typeflag: tar.TypeReg, Name: name, Size: int64(len(content)), Mode: 0o644}, content}
}

func special(kind byte, name, target string) member {
	return member{Header: tar.Header{Typeflag: kind, Name: name, Linkname: target, Mode: 0o755}}
}

// promised is a file of which the archive has only the header. It comes last.
func promised(name string, size int64) member {
	return member{Header: tar.Header{Typeflag: tar.TypeReg, Name: name, Size: size}}
}

func tarOf(members ...member) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, m := range members {
		must(0, w.WriteHeader(&m.Header))
		must(io.WriteString(w, m.content))
	}
	_ = w.Close() // fails after a promised file
	return out.Bytes()
}

func gzipOf(data []byte) []byte {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	must(w.Write(data))
	must(0, w.Close())
	return out.Bytes()
}

func saved(t *testing.T, data []byte) string {
	name := filepath.Join(t.TempDir(), "in.tar.gz")
	check(t, os.WriteFile(name, data, 0o600))
	return name
}

func archiveOf(t *testing.T, members ...member) string { return saved(t, gzipOf(tarOf(members...))) }

// unpacked returns an archive's tar stream, headers and all.
func unpacked(file string) string {
	return string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(file))))))))
}
