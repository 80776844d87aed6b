package txn

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const draftPrefix = ".txn-draft-"

// RemoveDrafts removes from dir what a killed WriteFile left there.
func RemoveDrafts(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if err == nil && strings.HasPrefix(e.Name(), draftPrefix) {
			err = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	return err
}

// WriteFile replaces a file atomically and durably, making its parents if need
// be. If name is a symbolic link, its target is written. A new file gets perm
// less umask; a replaced one gets perm. A file that is a mount can only be
// written in place.
func WriteFile(name string, data []byte, perm fs.FileMode) error {
	return disk{}.writeFile(name, data, perm)
}

func (k disk) writeFile(name string, data []byte, perm fs.FileMode) error {
	name, err := followLinks(name)
	if err != nil {
		return err
	}
	parent, undo, err := k.openParent(name)
	if err != nil {
		return err
	}
	err = k.replace(parent, draftPrefix+rand.Text(), filepath.Base(name), perm, func(w *output) error {
		if _, err := os.Lstat(name); err == nil {
			if err := w.setPerm(perm); err != nil {
				return err
			}
		}
		return writeBytes(data)(w)
	})
	if acrossMount(err) {
		err = k.overwrite(parent, filepath.Base(name), func(w *output) error { return cmp.Or(w.setPerm(perm), writeBytes(data)(w)) })
	}
	if err == nil {
		err = k.sync(parent, folderSet{".": true})
	}
	_ = parent.close()
	if err != nil {
		undo()
	}
	return err
}

// maxLinks is the longest chain of links that is not taken for a loop.
const maxLinks = 40

// followLinks returns the absolute path that name leads to, which need not exist.
func followLinks(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	for range maxLinks {
		info, err := os.Lstat(name)
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return name, ignore(err, fs.ErrNotExist)
		}
		target, err := os.Readlink(name)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(target) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(name))
			if err != nil {
				return "", err
			}
			target = filepath.Join(dir, target)
		}
		name = target
	}
	return "", fmt.Errorf("%s: too many links", name)
}
