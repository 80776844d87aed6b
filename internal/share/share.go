// Package share takes from a live profile what may be given to other people. It
// chooses files by allow-list, so that whatever a later Hermes adds to a profile
// stays private, and takes keys, chats and this machine out of the settings.
//
// It writes nothing, and does not replace the secret scan: scan what it returns.
package share

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// Options widen the allow-list.
type Options struct {
	// Also are further files and folders, in slash form, such as those that a
	// distribution ships. Keys and user data stay out even so.
	Also []string
	// Memories takes memories/ too.
	Memories bool
}

// Profile is the shareable part of a live profile, and the source of its contents.
type Profile struct {
	// Files holds copies in place of links.
	Files blob.Tree
	// LeftOut is in path order, and names a folder rather than its files. A path
	// can hold a secret: pass it through Scanner.Redact before showing it.
	LeftOut []problem.Omission
	// Variables stand where Clean found keys, and need declaring.
	Variables []secrets.Variable
	// Changes say what else Clean took out. They name settings, never values.
	Changes []problem.Omission

	format.Machine
	home    hermes.Home
	onDisk  map[blob.ID]string
	cleaned blob.Memory
}

// The reasons for leaving a path out, other than the name of a hermes.Class.
const (
	reasonNotListed = "not a part of a profile that is shared"
	reasonBundled   = "bundled with Hermes, and unedited"
	reasonCache     = "cache"
	reasonLink      = "a link that is not followed"
	reasonSpecial   = "not a regular file"
)

// Select chooses the files of the profile in dir. Its settings are still as
// they stand on disk: call Clean next.
func Select(ctx context.Context, home hermes.Home, dir string, opts Options) (*Profile, error) {
	p := &Profile{Files: blob.Tree{}, home: home, onDisk: map[blob.ID]string{}, cleaned: blob.Memory{}}
	p.Machine = format.Machine{ProfileDir: dir, UserHome: home.UserHome}
	w, err := newWalker(p, opts)
	if err != nil {
		return nil, err
	}
	return p, w.walk(ctx, place{real: w.root, linkRoot: w.root})
}

// Open implements blob.Source. Reading fails at the end of a file that has
// changed since Select, so that what was scanned is what travels.
func (p *Profile) Open(id blob.ID) (io.ReadCloser, error) {
	name, ok := p.onDisk[id]
	if _, made := p.cleaned[id]; made || !ok {
		return p.cleaned.Open(id)
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		f.Close()
		return nil, err
	}
	sum := blob.NewHash(info.Size())
	return verified{io.TeeReader(f, sum), f, func() error {
		if !bytes.Equal(sum.Sum(nil), id[:]) {
			return problem.New("%s changed while it was being read", name).Hint("run the command again")
		}
		return io.EOF
	}}, nil
}

type verified struct {
	content io.Reader
	io.Closer
	atEnd func() error
}

func (v verified) Read(b []byte) (int, error) {
	n, err := v.content.Read(b)
	if errors.Is(err, io.EOF) {
		err = v.atEnd()
	}
	return n, err
}

// Read returns one of Files that holds settings, or nil if there is none.
func (p *Profile) Read(path string) ([]byte, error) {
	f, ok := p.Files[path]
	switch {
	case !ok:
		return nil, nil
	case f.Size > keyed.MaxSize:
		return nil, problem.At(path, 0, "is larger than 8 MiB, the limit for settings and jobs")
	}
	return blob.Read(p, f.ID)
}

// Put gives a path new contents.
func (p *Profile) Put(path string, data []byte) { p.Files[path] = p.cleaned.Add(data) }

// env returns the profile's own variables.
func (p *Profile) env() (map[string]string, error) {
	data, err := os.ReadFile(filepath.Join(p.ProfileDir, hermes.EnvFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the profile's variables: %w", err)
	}
	return hermes.ParseEnv(data), nil
}
