package capture

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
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
	return filled(name, map[string]string{
		hermes.ManifestFile: "manifest.yaml", hermes.SoulFile: "soul.md", readmeFile: "readme.md", ignoreFile: "gitignore", starterSkill: "summarise.md",
	})
}

// filled returns embedded files under their paths, with the name put in.
func filled(name string, paths map[string]string) map[string][]byte {
	fill := strings.NewReplacer(
		"name: {name}\n", string(yamldoc.Encode(keyed.Of("name", name))), // quoted where YAML would read a number
		"{name}", name)
	files := map[string][]byte{}
	for file, embedded := range paths {
		data, _ := starterFiles.ReadFile("starter/" + embedded)
		files[file] = []byte(fill.Replace(string(data)))
	}
	return files
}

// Init is publish.Init.
func Init(ctx context.Context, home *distro.Home, dir, name string) (*Result, error) {
	out, err := startIn(ctx, home, dir, name)
	if err != nil {
		return nil, err
	}
	if err := out.writeMissing(ctx, starter(out.result.Name)); err != nil {
		return nil, err
	}
	return out.result, nil
}

// InitLibrary is publish.InitLibrary.
func InitLibrary(ctx context.Context, home *distro.Home, dir, name string) (*Result, error) {
	out, err := startIn(ctx, home, dir, name)
	if err != nil {
		return nil, err
	}
	skills, err := skill.Find(out.Path)
	if err != nil {
		return nil, err
	}
	files := filled(out.result.Name, map[string]string{
		hermes.ManifestFile: "library.yaml", readmeFile: "library.md", ignoreFile: "gitignore", starterSkill: "summarise.md",
	})
	if len(skills) > 0 {
		delete(files, starterSkill)
	}
	if err := out.writeMissing(ctx, files); err != nil {
		return nil, err
	}
	return out.result, out.warnOfIgnored(ctx, skills)
}

// startIn returns the output for a directory that is no distribution yet.
func startIn(ctx context.Context, home *distro.Home, dir, name string) (*output, error) {
	s, err := source.Locate(ctx, home, dir)
	if err != nil {
		return nil, err
	}
	if s.HasManifest() {
		return nil, problem.New("%s is a distribution already", s.Path).Hint("check it with: %s", shell.Line("hermes-distro", "check", dir))
	}
	out := newOutput(s)
	out.result.Name, err = out.newName(name)
	return out, err
}

// writeMissing writes those of the files that the directory lacks.
func (o *output) writeMissing(ctx context.Context, files map[string][]byte) error {
	for name, data := range files {
		if _, err := os.Lstat(o.OnDisk(name)); errors.Is(err, fs.ErrNotExist) {
			o.put(name, data)
		} else if name == ignoreFile {
			o.warn(".gitignore exists already; make sure that it names .env and the rest of a profile's private files")
		}
	}
	var r record
	if files[starterSkill] != nil {
		r.Had = []string{starterSkill}
	}
	if err := o.write(ctx, blob.Memory{}, r); err != nil {
		return err
	}
	return o.notePublishState(ctx, "")
}

// warnOfIgnored names the skills that git would leave out, as the new .gitignore
// does one at the top that is called like a profile's private folder.
func (o *output) warnOfIgnored(ctx context.Context, skills []skill.Skill) error {
	var files []string
	for _, s := range skills {
		if !s.Linked { // git answers for no path beyond a link
			files = append(files, path.Join(o.Folder, s.Dir, hermes.SkillFile))
		}
	}
	ignored, err := o.Repo.Ignored(ctx, files)
	for _, file := range ignored {
		o.warn("git ignores %s, so that skill will not be published; move it into skills/, or change .gitignore", o.FromFolder(file))
	}
	return err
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
