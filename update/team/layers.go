package team

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/update/team/internal/teamfile"
)

// maxSoul bounds a section, which every receipt stores. Hermes loads much less.
const maxSoul = 256 << 10

// layerReader reads the defaults and the entries' own values. It keeps secrets out
// of them, because receipts store them.
type layerReader struct {
	home     *distro.Home
	team     *teamfile.Team
	sources  *sourceReader
	scanner  *secrets.Scanner // made on first use
	warnings []string
}

// read returns the layer that stands at a path of the file.
func (r *layerReader) read(ctx context.Context, at keyed.Path, layer teamfile.Layer) (o payload.Overrides, err error) {
	o = payload.Overrides{Config: layer.Config, Answers: layer.Parameters}
	for _, library := range layer.Uses {
		o.SkillDirs = append(o.SkillDirs, toRoot+r.team.Folder(library))
	}
	if layer.Soul != "" {
		if o.Soul, err = r.readSoul(at.Child("soul"), layer.Soul); err != nil {
			return o, err
		}
	}
	return o, r.refuseSecrets(ctx, at, o)
}

// stack lays an entry's layer over the defaults.
func stack(defaults, own payload.Overrides) payload.Overrides {
	o := payload.Overrides{
		Config: own.Config, SkillDirs: slices.Clone(defaults.SkillDirs), Soul: cmp.Or(own.Soul, defaults.Soul),
		DefaultAnswers: defaults.Answers, Answers: own.Answers, FromDefaults: []keyed.Path{},
	}
	if defaults.Config.Len() > 0 {
		o.Config = keyed.Overlay(defaults.Config, own.Config)
	}
	for _, dir := range own.SkillDirs {
		if !slices.Contains(defaults.SkillDirs, dir) {
			o.SkillDirs = append(o.SkillDirs, dir)
		}
	}
	ownKeys := own.Keys()
	for _, key := range o.Keys() {
		if !key.In(ownKeys) {
			o.FromDefaults = append(o.FromDefaults, key)
		}
	}
	// Sorted, so that a new order of the file's lines is no change.
	slices.SortFunc(o.FromDefaults, slices.Compare)
	return o
}

// readSoul returns the text of a section: in UTF-8, with LF, and "" if it is blank.
func (r *layerReader) readSoul(at keyed.Path, name string) (string, error) {
	file := r.sources.file
	if strings.Contains(name, "\n") {
		return "", file.At(at, "soul names a file, and does not hold the text").Hint("move the text to a file, as in: soul: ./house-rules.md")
	}
	path := r.sources.absolute(strings.ReplaceAll(name, `\`, "/"))
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", file.At(at, "there is no file %s", path).Hint("soul names a file, from the team file's folder, as in: soul: ./house-rules.md")
	case err != nil:
		return "", file.At(at, "%w", err)
	case !info.Mode().IsRegular() || info.Size() > maxSoul:
		return "", file.At(at, "%s is not a text file of at most 256 KiB", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", file.At(at, "%w", err)
	}
	section := strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text.Decode(data))))
	switch {
	case !utf8.ValidString(section) || strings.ContainsRune(section, 0):
		return "", file.At(at, "%s is not UTF-8 text", path).Hint("save it as UTF-8")
	case strings.Contains(section, soul.SectionStart) || strings.Contains(section, soul.SectionEnd):
		return "", file.At(at, "%s holds a line that marks the team's section", path).Hint("remove it; sync adds those lines")
	case section == "":
		return "", nil
	}
	for _, f := range soul.Scan(text.Decode(data), 0) {
		warning := fmt.Sprintf("%s:%d: in each SOUL.md that gets this, %s; %s", name, f.Line, f.Message, f.Hint)
		if !slices.Contains(r.warnings, warning) {
			r.warnings = append(r.warnings, warning)
		}
	}
	return section + "\n", nil
}

func (r *layerReader) refuseSecrets(ctx context.Context, at keyed.Path, o payload.Overrides) (err error) {
	name, profile := at[len(at)-1], "PROFILE"
	if len(at) > 1 {
		profile = name
	}
	if o.Config.Len() > 0 {
		scanner, err := secrets.New(secrets.Options{}) // a receipt hides a value that is this machine's key
		if err != nil {
			return err
		}
		found, err := scanner.File(ctx, hermes.ConfigFile, bytes.NewReader(yamldoc.Encode(o.Config)))
		if refusal := r.refusal(found, at, "config"); refusal != nil {
			return refusal.Hint("write ${NAME} in its place, and on each machine run: hermes-distro env %s --set NAME", profile)
		} else if err != nil {
			return err
		}
	}
	if o.OnlySettings() {
		return nil
	}
	if r.scanner == nil {
		if r.scanner, err = secrets.ForHome(r.home.Hermes()); err != nil {
			return err
		}
	}
	refusal := r.refusal(r.scanner.Text(hermes.SoulFile, o.Soul), at, "soul")
	for _, parameter := range slices.Sorted(maps.Keys(o.Answers)) {
		refusal = cmp.Or(refusal, r.refusal(r.scanner.Answer(parameter, o.Answers[parameter]), at, "parameters"))
	}
	if refusal != nil {
		return refusal.Hint("a key belongs in a variable: hermes-distro env %s --set NAME", profile)
	}
	return nil
}

// refusal reports the first finding that blocks, in one part of the layer at a path.
func (r *layerReader) refusal(found []problem.Finding, at keyed.Path, part string) *problem.Error {
	i := slices.IndexFunc(found, func(f problem.Finding) bool { return f.Blocks })
	if i < 0 {
		return nil
	}
	holds := "holds"
	if part == "parameters" {
		holds = "hold"
	}
	return problem.Refused("%w", r.sources.file.At(at.Child(part), "the %s of %s %s a secret", part, at[len(at)-1], holds)).Detail(found[i].Message)
}
