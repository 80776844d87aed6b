package review

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
)

// OtherFile is the kind of a file that is neither code nor known to be harmless.
const OtherFile = "file"

// inCode returns the capability that a changed file has by its place, type or
// content. Only what is known to be harmless has none.
func (s *fileSet) inCode(f File) ([]Capability, error) {
	role := s.role(f.Path)
	if isExempt(role) {
		return nil, nil
	}
	if !f.New.Exists() {
		return s.inRemoved(f), nil
	}
	code, err := s.isCode(f)
	if err != nil {
		return nil, err
	}
	c := Capability{Kind: OtherFile, Name: f.Path, Change: newOrChanged(f.Old.Exists()), Within: s.folderOf(f.Path)}
	switch content := hermes.ContentOf(role); {
	case code:
		place := placeOf(role)
		c.Kind, c.Level, c.Effect = cmp.Or(place.kind, Script), High, cmp.Or(place.effect, "is code that can run")
	case role == hermes.LockFile: // Hermes does not read it
		return nil, nil
	case content == hermes.Structured && hermes.GivesAccess(role):
		c.Level, c.Effect = High, "decides who gets in or where data goes"
	case content == hermes.Unknown, content == hermes.Structured && hermes.MayConfigure(role):
		c.Level, c.Effect = Review, NotReviewed
	case s.isSkill(s.after, f.Path):
		return s.inSkill(f)
	default:
		return nil, nil
	}
	c.Rule = c.Kind
	if !s.isSkill(s.after, f.Path) {
		return []Capability{c}, nil
	}
	powers, err := s.inSkill(f)
	return append(powers, c), err
}

// inRemoved announces a removal that may let Hermes do more. Any enabled plugin
// counts, since its name in that list need not be its folder's.
func (s *fileSet) inRemoved(f File) []Capability {
	content := hermes.ContentOf(f.Path)
	isCode := content == hermes.Program || content == hermes.Structured
	c := Capability{Name: f.Path, Change: Removed, Level: Review, Effect: "may have been a guard", Within: s.folderOf(f.Path)}
	switch top := hermes.FoldedNames(s.role(f.Path))[0]; {
	case top == hermes.NoBundledSkills:
		c.Kind, c.Effect = OtherFile, "kept Hermes's bundled skills out"
	case isCode && top == "hooks":
		c.Kind = Hook
	case isCode && top == "plugins" && !keyed.IsBlank(s.config.At("plugins", "enabled")):
		c.Kind = Plugin
	default:
		return nil
	}
	c.Rule = c.Kind
	return []Capability{c}
}

// isExempt reports whether a file is judged by its values, is read by nothing, or
// is the user's own, which no release can bring.
func isExempt(role string) bool {
	switch role {
	case hermes.ConfigFile, hermes.JobsFile, hermes.ManifestFile, hermes.SetAsideConfig:
		return true
	}
	inPlugin := placeOf(role).kind == Plugin && strings.Count(role, "/") > 1 // it loads under any name
	return !inPlugin && !strings.HasPrefix(role, hermes.SkillsDir+"/") && hermes.Classify(role) != hermes.Shippable
}

// codePlace is a folder in which every file but prose and pictures is part of a program.
type codePlace struct{ kind, effect string }

var codePlaces = map[string]codePlace{
	"plugins":                {Plugin, "is code that Hermes can load"},
	"hooks":                  {Hook, "runs in the gateway, unasked"},
	"tui-widgets":            {Plugin, "runs in the terminal interface, unasked"},
	hermes.DesktopPluginsDir: {Plugin, "runs in the Desktop, for every profile"},
	hermes.ScriptsDir:        {kind: Script},
}

func placeOf(role string) codePlace {
	names := hermes.FoldedNames(role)
	folders := names[:len(names)-1]
	switch {
	case len(folders) == 0:
		return codePlace{}
	case len(folders) > 1 && folders[0] == "plugins" && folders[1] == "model-providers":
		return codePlace{Plugin, "runs at every start of Hermes, unasked"}
	case folders[0] == hermes.SkillsDir && slices.Contains(folders, hermes.ScriptsDir):
		return codePlaces[hermes.ScriptsDir]
	}
	return codePlaces[folders[0]]
}

func (s *fileSet) isCode(f File) (bool, error) {
	role := s.role(f.Path)
	content := hermes.ContentOf(role)
	document := content == hermes.Prose || content == hermes.Media
	// Some checkouts mark every file executable, so on a document only gaining the bit counts.
	madeExecutable := f.New.Exec && f.Old.Exists() && !f.Old.Exec
	switch {
	case content == hermes.Program, madeExecutable, !document && (f.New.Exec || placeOf(role).kind != ""):
		return true, nil
	case strings.HasPrefix(strings.ToLower(role), hermes.ScriptsDir+"/") && s.isJobScript(role):
		return true, nil
	case !f.New.Exec && (content == hermes.Media || path.Ext(role) == ".md"):
		return false, nil // most of a large release, which is spared a read
	}
	r, err := s.contents.Open(f.New.ID)
	if err != nil {
		return false, err
	}
	defer r.Close()
	head, err := io.ReadAll(io.LimitReader(r, 4))
	return bytes.HasPrefix(head, []byte("#!")) || string(head) == "\x7fELF", err
}

// isJobScript reports whether a job may run a file, which it does whatever the file's type.
func (s *fileSet) isJobScript(p string) bool {
	return slices.ContainsFunc(s.jobs, func(job cron.Job) bool {
		return slices.ContainsFunc(cron.ScriptFields(), func(field string) bool {
			return strings.EqualFold(path.Base(strings.TrimSpace(job.Text(field))), path.Base(p))
		})
	})
}

// folderOf returns the plugin, hook or skill folder that holds a file, or "".
func (s *fileSet) folderOf(p string) string {
	names := strings.Split(s.role(p), "/")
	if kind := codePlaces[names[0]].kind; len(names) > 2 && (kind == Plugin || kind == Hook) {
		if len(names) > 3 && names[1] == "model-providers" {
			return path.Join(names[:3]...)
		}
		return path.Join(names[:2]...)
	}
	for dir := path.Dir(p); dir != "."; dir = path.Dir(dir) {
		if s.after[dir+"/"+hermes.SkillFile].Exists() {
			return dir
		}
	}
	return ""
}

// gainsRole reports whether Hermes will use a file in a new way, so that all its
// content counts as new, even if that is unchanged.
func (s *fileSet) gainsRole(f File) bool {
	if f.New.Exists() && s.isSkill(s.after, f.Path) && !s.isSkill(s.before, cmp.Or(f.From, f.Path)) {
		return true
	}
	return f.From != "" && (!sameRole(s.role(f.From), s.role(f.Path)) || s.named.effectOn(f.Path, true) != "")
}

// sameRole reports whether Hermes treats a file the same after a move. Outside
// the skills, a file's place decides whether and when it runs.
func sameRole(from, to string) bool {
	const skills = hermes.SkillsDir + "/"
	return strings.HasPrefix(from, skills) && strings.HasPrefix(to, skills) &&
		path.Base(from) == path.Base(to) && placeOf(from) == placeOf(to)
}
