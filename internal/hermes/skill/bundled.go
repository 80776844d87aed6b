package skill

import (
	"crypto/md5"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// Bundled records the skills that Hermes copied into a profile from its own
// collection.
type Bundled struct {
	profileDir string
	hashes     map[string]string // by skill name
}

// ReadBundled reads a profile's record. One that cannot be read is empty, so
// that every skill counts as the user's.
func ReadBundled(profileDir string) Bundled {
	b := Bundled{profileDir, map[string]string{}}
	data, _ := blob.ReadPath(filepath.Join(profileDir, hermes.SkillsDir, ".bundled_manifest"))
	for line := range strings.Lines(string(text.Decode(data))) {
		if name, hash, ok := strings.Cut(line, ":"); ok {
			b.hashes[strings.TrimSpace(name)] = strings.TrimSpace(hash)
		}
	}
	return b
}

// Unedited reports whether a folder of the profile, such as "skills/media/gif",
// is a bundled skill that is still as Hermes copied it, caches aside.
func (b Bundled) Unedited(skillDir string) bool {
	if len(b.hashes) == 0 {
		return false
	}
	dir := filepath.Join(b.profileDir, filepath.FromSlash(skillDir))
	want := b.hashes[readName(dir)]
	if want == "" {
		return false
	}
	files, err := plainFiles(dir)
	if err != nil {
		return false
	}
	// The recorded hash includes whatever caches Hermes's own copy had.
	return hashSkill(dir, files, runtime.GOOS) == want ||
		slices.ContainsFunc(files, hermes.IsCache) && hashSkill(dir, slices.DeleteFunc(files, hermes.IsCache), runtime.GOOS) == want
}

// plainFiles lists the files under dir. Hermes copies nothing but files and
// folders, so anything else is an error.
func plainFiles(dir string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Type().IsRegular():
			files = append(files, path)
		case !entry.IsDir() && !hermes.IsCache(path):
			return fs.ErrInvalid
		}
		return nil
	})
	return files, err
}

// hashSkill is the MD5 of each file's path and bytes, with paths spelt and
// ordered as Python does on goos. It is "" if a file cannot be read.
func hashSkill(dir string, files []string, goos string) string {
	separator, fold := "/", strings.Clone
	if goos == "windows" {
		separator, fold = `\`, strings.ToLower
	}
	sum := md5.New()
	for _, name := range slices.SortedFunc(slices.Values(files), func(a, b string) int {
		return slices.Compare(strings.Split(fold(a), "/"), strings.Split(fold(b), "/"))
	}) {
		f, err := os.Open(filepath.Join(dir, filepath.FromSlash(name)))
		if err != nil {
			return ""
		}
		sum.Write([]byte(strings.ReplaceAll(name, "/", separator)))
		_, err = io.Copy(sum, f)
		f.Close()
		if err != nil {
			return ""
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}
