package policy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// SystemDir holds the machine's policy. Only tests change it: nothing that a user
// can set may lift a policy.
var SystemDir = systemDir()

func systemDir() string {
	if runtime.GOOS == "windows" {
		return `C:\ProgramData\hermes-distro`
	}
	return "/etc/hermes-distro"
}

// fileNames has both endings, so that a slip in the name does not switch a policy off.
var fileNames = []string{"policy.yaml", "policy.yml"}

// Stored is a team's policy as a receipt holds it. The zero value is none.
type Stored = payload.Policy

// Set is the policies in force. All must pass.
type Set []*Policy

// Load returns the policies of the machine, of the Hermes root and of a team. An
// error wraps problem.ErrRefused.
func Load(root string, team Stored) (set Set, err error) {
	var found []Stored
	for _, dir := range []string{SystemDir, hermes.Home{Root: root}.DistroPath("")} {
		for _, name := range fileNames {
			file := filepath.Join(dir, name)
			if isAbsent(file) {
				continue
			}
			stored, err := Read(file)
			if err != nil {
				return nil, err
			}
			found = append(found, stored)
		}
	}
	for _, stored := range append(found, team) {
		if set, err = set.With(stored); err != nil {
			return nil, err
		}
	}
	return set, nil
}

// With returns the set and one more policy. If that is none, or does not parse, it
// returns the set as it is.
func (s Set) With(stored Stored) (Set, error) {
	if stored == (Stored{}) {
		return s, nil
	}
	p, err := Parse(stored.File, []byte(stored.Text))
	if err != nil {
		return s, err
	}
	return append(slices.Clip(s), p), nil
}

// isAbsent reports whether there is certainly no such file. Behind a dangling
// link, its own or its folder's, there may have been one.
func isAbsent(file string) bool {
	_, errFile := os.Lstat(file)
	_, errLink := os.Lstat(filepath.Dir(file))
	_, errDir := os.Stat(filepath.Dir(file))
	return errors.Is(errFile, fs.ErrNotExist) && (errDir == nil || errLink != nil)
}

// Read returns a file's text for Parse, in UTF-8 and with LF. An error wraps problem.ErrRefused.
func Read(file string) (Stored, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !isAbsent(file):
		return Stored{}, unreadable(problem.At(file, 0, "it is behind a link that leads nowhere"))
	case err != nil:
		return Stored{}, unreadable(err)
	case !info.Mode().IsRegular() || info.Size() > keyed.MaxSize:
		return Stored{}, unreadable(problem.At(file, 0, "it is not a text file of at most %d MiB", keyed.MaxSize>>20))
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return Stored{}, unreadable(err)
	}
	return Stored{File: file, Text: strings.ReplaceAll(string(text.Decode(data)), "\r\n", "\n")}, nil
}
