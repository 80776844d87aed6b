package share

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// documents travel with the agent, although Hermes does not read them.
var documents = []string{"README.md", "LICENSE"}

// IsListed reports whether a file is on the allow-list that every profile has.
func IsListed(name string) bool {
	return hermes.IsEnvTemplate(name) || slices.ContainsFunc(slices.Concat(hermes.AgentPaths(), documents), func(listed string) bool {
		return blob.Within(name, listed)
	})
}

// leftovers are the extensions of what running programs and editors leave behind.
var leftovers = []string{".log", ".pid", ".tmp", ".swp"}

type walker struct {
	*Profile
	root        string   // the profile's folder, without links
	profileDirs []string // folders in which a link's target is classified
	memories    bool
	bundled     skill.Bundled
	listed      pathSet
	skills      pathSet
}

// pathSet maps its members to true, and the folders on the way to them to false.
type pathSet map[string]bool

func (s pathSet) add(name string) {
	s[name] = true
	for dir := path.Dir(name); !s.reaches(dir) && dir != "."; dir = path.Dir(dir) {
		s[dir] = false
	}
}

func (s pathSet) reaches(name string) bool {
	_, ok := s[name]
	return ok
}

// place is a file or folder that the walk has come to.
type place struct {
	path, real   string
	parent       *place
	linkRoot     string // links may lead anywhere in this folder, besides the profile
	listed       bool   // it is on the allow-list, or in a folder that is
	inSkill      bool
	besideSkills bool // it is in a linked folder of skills, outside any skill
}

func newWalker(p *Profile, opts Options) (*walker, error) {
	root, err := filepath.EvalSymlinks(p.ProfileDir)
	if err != nil {
		return nil, err
	}
	w := &walker{Profile: p, root: root, memories: opts.Memories, bundled: skill.ReadBundled(p.ProfileDir), listed: pathSet{}, skills: pathSet{}}
	for _, name := range slices.Concat(hermes.AgentPaths(), documents, opts.Also) {
		// The rest of cron/ is not cleaned, so only files that are named are taken.
		if clean := path.Clean(name); clean != hermes.CronDir {
			w.listed.add(clean)
		}
	}
	if opts.Memories {
		w.listed.add(hermes.MemoriesDir)
	}
	skills, err := skill.Find(filepath.Join(p.ProfileDir, hermes.SkillsDir))
	if err != nil {
		return nil, err
	}
	for _, skill := range skills {
		w.skills.add(path.Join(hermes.SkillsDir, skill.Dir))
	}
	profiles, err := p.home.Profiles()
	w.profileDirs = []string{root}
	for _, name := range slices.Backward(profiles) { // the root, which holds the others, comes last
		if dir, err := filepath.EvalSymlinks(p.home.ProfileDir(name)); err == nil {
			w.profileDirs = append(w.profileDirs, dir)
		}
	}
	return w, err
}

func (w *walker) omit(name, reason string) {
	w.LeftOut = append(w.LeftOut, problem.Omission{Path: name, Reason: reason})
}

func (w *walker) walk(ctx context.Context, folder place) error {
	entries, err := os.ReadDir(folder.real)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		at := folder
		at.parent, at.path, at.real = &folder, path.Join(folder.path, entry.Name()), filepath.Join(folder.real, entry.Name())
		at.listed = at.listed || w.listed[at.path] || hermes.IsEnvTemplate(at.path)
		if reason := w.exclusion(at); reason != "" {
			if inside, err := os.ReadDir(at.real); err != nil || len(inside) > 0 { // an empty folder is no loss
				w.omit(at.path, reason)
			}
		} else if err := w.visit(ctx, at); err != nil && !errors.Is(err, fs.ErrNotExist) { // the agent may be at work
			return err
		}
	}
	return nil
}

// exclusion says why a path stays behind, going by its name, or returns "".
func (w *walker) exclusion(at place) string {
	name := path.Base(at.path)
	isMemory := w.memories && blob.Within(at.path, hermes.MemoriesDir)
	switch class := hermes.Classify(at.path); {
	case class != hermes.Shippable && (class != hermes.UserOwned || !isMemory):
		return class.String()
	case !w.listed.reaches(at.path) && (secrets.IsEnvCopy(name) || secrets.IsCredentialFile(at.path, at.real)):
		return hermes.Credential.String()
	case hermes.IsCache(name), strings.EqualFold(name, ".git"):
		return reasonCache
	case !w.listed[at.path] && slices.Contains(leftovers, path.Ext(name)), isMemory && path.Ext(name) == ".lock":
		return hermes.Runtime.String()
	case !at.listed && !w.listed.reaches(at.path), at.besideSkills && !w.skills.reaches(at.path) && name != hermes.CategoryFile:
		return reasonNotListed
	case w.skills[at.path] && w.bundled.Unedited(at.path):
		return reasonBundled
	}
	return ""
}

func (w *walker) visit(ctx context.Context, at place) error {
	info, err := os.Lstat(at.real)
	if err != nil {
		return err
	}
	if txn.IsLink(info) {
		if !w.follow(&at) {
			w.omit(at.path, reasonLink)
			return nil
		}
		if info, err = os.Stat(at.real); err != nil {
			return err
		}
	}
	switch {
	case info.Mode().IsRegular():
		return w.take(at)
	case !info.IsDir():
		w.omit(at.path, reasonSpecial)
		return nil
	case w.skills[at.path]:
		at.inSkill, at.besideSkills = true, false
	}
	before := len(w.Files)
	if err := w.walk(ctx, at); err != nil {
		return err
	}
	// Hermes copies a category's description along with its bundled skills.
	if about := at.path + "/" + hermes.CategoryFile; !at.inSkill && strings.HasPrefix(about, hermes.SkillsDir+"/") &&
		len(w.Files) == before+1 && w.Files[about].Exists() {
		delete(w.Files, about)
		w.omit(about, reasonBundled)
	}
	return nil
}

// follow moves at to its link's target, if that may be copied. A skill, a
// collection of skills and a file of the allow-list may be anywhere. Any other
// link must stay inside the profile, or the linked folder that it is in.
func (w *walker) follow(at *place) bool {
	real, err := filepath.EvalSymlinks(at.real)
	if err != nil || w.private(real) {
		return false
	}
	for outer := at.parent; outer != nil; outer = outer.parent {
		if _, circular := below(real, outer.real); circular {
			return false
		}
	}
	at.real = real
	_, inProfile := below(w.root, real)
	_, inLinkRoot := below(at.linkRoot, real)
	switch {
	case inProfile || inLinkRoot:
	case w.skills.reaches(at.path):
		at.linkRoot, at.besideSkills = real, !at.inSkill
	case w.listed.reaches(at.path), w.skills[at.parent.path] && path.Base(at.path) == hermes.SkillFile:
		at.linkRoot = real
	default:
		return false
	}
	return true
}

// private reports whether a link's target is among the keys or data of a
// profile, or the user's own keys.
func (w *walker) private(real string) bool {
	if secrets.IsCredentialFile(filepath.ToSlash(real), real) {
		return true
	}
	for _, dir := range w.profileDirs {
		if rel, ok := below(dir, real); ok {
			isProgram := strings.HasPrefix(rel, hermes.ProgramDir+"/") // its optional skills are often linked
			return hermes.Classify(rel) != hermes.Shippable && !isProgram
		}
	}
	rel, inHome := below(w.home.UserHome, real)
	return hermes.Classify(filepath.Base(real)) == hermes.Credential || inHome && hermes.Classify(rel) == hermes.Credential
}

// below returns name in slash form from dir, if it is dir or lies in it.
func below(dir, name string) (string, bool) {
	rel, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

func (w *walker) take(at place) error {
	file, err := blob.DescribePath(at.real)
	if err != nil {
		return err
	}
	w.Files[at.path], w.onDisk[file.ID] = file, at.real
	return nil
}
