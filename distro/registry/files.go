package registry

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// contents is a registry as one commit or one directory has it.
type contents struct {
	home    *distro.Home
	info    *Info
	entries []file // what the profiles folder holds
}

type file struct {
	name string
	read func() ([]byte, error)
}

func inCommit(home *distro.Home, repo *gitstore.Repo, tip gitstore.Commit) (*contents, error) {
	return load(home, func(dir string) ([]file, error) {
		tree, err := repo.Folder(tip.Tree, dir)
		if err != nil {
			return nil, err
		}
		entries, err := repo.List(tree)
		files := make([]file, len(entries))
		for i, entry := range entries {
			files[i] = file{entry.Name, func() ([]byte, error) {
				size, err := repo.Size(entry.ID)
				if err := readable(path.Join(dir, entry.Name), entry.Kind <= blob.Executable, size, err); err != nil {
					return nil, err
				}
				return blob.Read(repo, entry.ID)
			}}
		}
		return files, err
	})
}

func inDirectory(home *distro.Home, root string) (*contents, error) {
	root, _ = home.Locate(root)
	return load(home, func(dir string) ([]file, error) {
		entries, err := os.ReadDir(filepath.Join(root, dir))
		files := make([]file, len(entries))
		for i, entry := range entries {
			files[i] = file{entry.Name(), func() ([]byte, error) {
				var size int64
				info, err := entry.Info()
				if err == nil {
					size = info.Size()
				}
				if err := readable(path.Join(dir, entry.Name()), entry.Type().IsRegular(), size, err); err != nil {
					return nil, err
				}
				return os.ReadFile(filepath.Join(root, dir, entry.Name()))
			}}
		}
		return files, err
	})
}

// readable says why a file is not to be read; err is that of finding its size.
func readable(name string, regular bool, size int64, err error) error {
	switch {
	case !regular:
		return problem.At(name, 0, "it is not a regular file")
	case err != nil:
		return problem.At(name, 0, "%w", err)
	case size > maxFileSize:
		return problem.At(name, 0, "it is larger than %d MiB", maxFileSize>>20)
	}
	return nil
}

func load(home *distro.Home, list func(dir string) ([]file, error)) (*contents, error) {
	top, err := list("")
	if err != nil {
		return nil, err
	}
	data, err := read(top, infoFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, problem.New("it has no %s, so it is not a registry", infoFile).Hint("to make one, run: hermes-distro registry init DIR")
	} else if err != nil {
		return nil, err
	}
	c := &contents{home: home}
	if c.info, err = parseInfo(home, data); err != nil {
		return nil, err
	}
	if c.entries, err = list(entriesDir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return c, nil
}

func read(files []file, name string) ([]byte, error) {
	if i := slices.IndexFunc(files, func(f file) bool { return f.name == name }); i >= 0 {
		return files[i].read()
	}
	return nil, fs.ErrNotExist
}

// entry returns nil, and no error, for a name that is not listed.
func (c *contents) entry(name string) (*Entry, error) {
	data, err := read(c.entries, name+entrySuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return parseEntry(c.home, name, data)
}

// yamlFiles returns the files that are meant as entries.
func (c *contents) yamlFiles() []file {
	return slices.DeleteFunc(slices.Clone(c.entries), func(f file) bool {
		ext := strings.ToLower(path.Ext(f.name))
		return ext != entrySuffix && ext != ".yml"
	})
}

// each visits every valid entry, and returns what is wrong with the others.
func (c *contents) each(visit func(*Entry)) (faults []error) {
	for _, f := range c.yamlFiles() {
		if e, err := c.parse(f); err != nil {
			faults = append(faults, err)
		} else {
			visit(e)
		}
	}
	return faults
}

func (c *contents) parse(f file) (*Entry, error) {
	name, ok := strings.CutSuffix(f.name, entrySuffix)
	if !ok || !hermes.ValidName(name) {
		return nil, problem.At(entriesDir+"/"+f.name, 0, "an entry's file has to be called NAME%s, in lower case; a name is %s", entrySuffix, nameRule)
	}
	data, err := f.read()
	if err != nil {
		return nil, err
	}
	return parseEntry(c.home, name, data)
}
