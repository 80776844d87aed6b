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
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/text"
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
	return verified{f, name, id, blob.NewHash(info.Size())}, nil
}

// verified reads a file, and fails at its end unless it had the given id.
type verified struct {
	io.ReadCloser
	name string
	id   blob.ID
	sum  hash.Hash
}

func (v verified) Read(b []byte) (int, error) {
	n, err := v.ReadCloser.Read(b)
	v.sum.Write(b[:n])
	if errors.Is(err, io.EOF) && blob.ID(v.sum.Sum(nil)) != v.id {
		err = problem.New("%s changed while it was being read", v.name).Hint("run the command again")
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

// Clean makes the settings among Files fit to share, and keeps their comments.
// Inline keys become ${NAME}; chats and this machine's paths go; jobs lose their
// run state and are paused. A file that does not parse is an error, since
// nothing could be taken out of it.
func (p *Profile) Clean(scanner *secrets.Scanner) error {
	env, err := os.ReadFile(filepath.Join(p.ProfileDir, hermes.EnvFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read the profile's variables: %w", err)
	}
	rewriter := scanner.Rewriter(hermes.ParseEnv(env))
	for _, file := range format.Profile {
		if file.Export == nil || !p.Files[file.Path].Exists() {
			continue
		}
		data, err := p.Read(file.Path)
		if err != nil {
			return err
		}
		if file.HoldsKeys && len(bytes.TrimSpace(text.Decode(data))) == 0 {
			continue // a blank file holds nothing, even where it is no valid JSON
		}
		data, changes, err := file.Export(data, p.Machine)
		if err != nil {
			return err
		}
		for _, change := range changes {
			p.Changes = append(p.Changes, problem.Omission{Path: file.Path, Reason: change})
		}
		if file.HoldsKeys {
			var found []secrets.Variable
			if data, found, err = rewriter.Rewrite(file.Path, data); err != nil {
				return err
			}
			p.declare(found)
		}
		p.Put(file.Path, data)
	}
	return nil
}

func (p *Profile) declare(found []secrets.Variable) {
	for _, v := range found {
		if !slices.ContainsFunc(p.Variables, func(known secrets.Variable) bool { return known.Name == v.Name }) {
			p.Variables = append(p.Variables, v)
		}
	}
}
