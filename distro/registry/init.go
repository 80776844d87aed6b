package registry

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

const readme = `# Agent registry

Each file in ` + "`profiles/`" + ` lists the releases of one Hermes profile distribution.

    hermes-distro registry add NAME URL     # once, with this repository's address
    hermes-distro search
    hermes-distro install NAME/PROFILE

Authors add a release with ` + "`hermes-distro publish --registry NAME`" + `.
After an edit by hand, run ` + "`hermes-distro registry check .`" + `.
`

var notInName = lazy.Regexp(`[^a-z0-9_-]+`)

// Init makes dir a git repository, unless it is one, with the files of an empty
// registry. It overwrites and commits nothing. An empty name is taken from dir.
func Init(ctx context.Context, home *distro.Home, dir, name string) (*Info, error) {
	dir, git := home.Locate(dir)
	name = strings.ToLower(name)
	if name == "" {
		name = strings.Trim(notInName().ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-"), "-_")
	}
	switch {
	case !hermes.ValidName(name):
		return nil, problem.Usage("a registry's name has to be %s", nameRule).Hint("choose one with --name")
	case gitstore.IsBare(dir):
		return nil, problem.New("%s is a bare repository", dir).Hint("clone it, and run this on the clone")
	case exists(filepath.Join(dir, infoFile)):
		return nil, problem.New("%s is a registry already", dir)
	}
	if !gitstore.IsRepository(dir) {
		if _, err := git.Run(ctx, nil, "init", "--quiet", "--object-format=sha1", "--", dir); err != nil {
			return nil, problem.New("cannot make a git repository in %s: %w", dir, err)
		}
	}
	info := append(yamldoc.Encode(keyed.Of("format", int64(format), "name", name)),
		"# For the catalogue page:\n# description: The agents of our team\n# url: git@git.example.com:agents/registry.git\n"...)
	for _, f := range []struct {
		name string
		data []byte
	}{{"README.md", []byte(readme)}, {entriesDir + "/.gitkeep", []byte{}}, {infoFile, info}} {
		if file := filepath.Join(dir, f.name); !exists(file) {
			if err := txn.WriteFile(file, f.data, 0o644); err != nil {
				return nil, err
			}
		}
	}
	return &Info{Format: format, Name: name}, nil
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
