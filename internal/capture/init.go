package capture

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

//go:embed starter
var starterFiles embed.FS

const (
	ignoreFile   = ".gitignore"
	readmeFile   = "README.md"
	starterSkill = "skills/summarise/SKILL.md"
)

// starter returns the files of a new distribution. They are embedded under other
// names, so that neither git nor an installer takes them for this repository's.
func starter(name string) map[string][]byte {
	fill := strings.NewReplacer(
		"name: {name}\n", string(yamldoc.Encode(keyed.Of("name", name))), // quoted where YAML would read a number
		"{name}", name)
	files := map[string][]byte{}
	for path, embedded := range map[string]string{
		hermes.ManifestFile: "manifest.yaml", hermes.SoulFile: "soul.md", readmeFile: "readme.md", ignoreFile: "gitignore", starterSkill: "summarise.md",
	} {
		data, _ := starterFiles.ReadFile("starter/" + embedded)
		files[path] = []byte(fill.Replace(string(data)))
	}
	return files
}

// Init is publish.Init.
func Init(ctx context.Context, home *distro.Home, dir, name string) (*Result, error) {
	s, err := source.Locate(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	if s.HasManifest() {
		return nil, problem.New("%s is a distribution already", s.Path).Hint("check it with: %s", shell.Line("hermes-distro", "check", dir))
	}
	out := newOutput(s)
	if out.result.Name, err = out.newName(name); err != nil {
		return nil, err
	}
	for path, data := range starter(out.result.Name) {
		if _, err := os.Lstat(s.OnDisk(path)); errors.Is(err, fs.ErrNotExist) {
			out.put(path, data)
		} else if path == ignoreFile {
			out.warn(".gitignore exists already; make sure that it names .env and the rest of a profile's private files")
		}
	}
	if err := out.write(ctx, blob.Memory{}, record{Had: []string{starterSkill}}); err != nil {
		return nil, err
	}
	return out.result, out.notePublishState(ctx, "")
}

// newName returns name, or else the directory's, as the name of a distribution.
func (o *output) newName(name string) (string, error) {
	if name == "" {
		name = strings.Join(strings.FieldsFunc(filepath.Base(o.Path), func(r rune) bool { return r == ' ' || r == '.' }), "-")
	}
	normal, err := hermes.NormalName(name)
	if err != nil {
		return "", problem.Usage("%s", err).Hint("give the distribution another name with --name")
	}
	return normal, nil
}
