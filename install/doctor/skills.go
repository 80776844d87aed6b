package doctor

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

// foundSkill is a skill as one profile finds it.
type foundSkill struct {
	skill.Skill
	owner *profile
	local bool   // it is in the profile's own skills folder
	path  string // its folder
	real  string // path, with links resolved
}

// skillCache holds what is known of each real folder, since profiles share them.
type skillCache struct {
	bundled map[string]bool // an unedited copy of one of Hermes's own skills
	digests map[string]string
}

func checkSkills(ctx context.Context, profiles []*profile, r *report) {
	cache := skillCache{map[string]bool{}, map[string]string{}}
	inUse := map[string][]foundSkill{}
	for _, p := range profiles {
		bundled, byName := skill.ReadBundled(p.Dir), p.skills(r)
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			if ctx.Err() != nil {
				return
			}
			for _, s := range byName[name] {
				if s.local && !cache.bundled[s.real] {
					cache.bundled[s.real] = bundled.Unedited(hermes.SkillsDir + "/" + s.Dir)
				}
			}
			inUse[name] = append(inUse[name], cache.checkDuplicates(byName[name], r))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inUse)) {
		cache.checkDiverged(inUse[name], r)
	}
}

// skills returns the distinct folders for each name, in the order that Hermes finds them.
func (p *profile) skills(r *report) map[string][]foundSkill {
	roots := []string{p.path(hermes.SkillsDir)}
	for _, dir := range p.env.ExternalDirs(p.Name, p.config) {
		if info, err := os.Stat(dir.Path); err == nil && info.IsDir() {
			roots = append(roots, dir.Path)
			continue
		}
		r.add(p.inConfig(Finding{
			Rule: "skill-dir-missing", Severity: Warning,
			Message: fmt.Sprintf("skills.external_dirs names %s, which is no folder, so Hermes passes over it", dir.Entry),
			Hint:    "correct the entry; a relative one starts at the profile's folder",
		}, "skills", "external_dirs"))
	}
	byName := map[string][]foundSkill{}
	for i, root := range roots {
		found, err := skill.Find(root)
		if err != nil {
			r.add(p.unreadable(hermes.SkillsDir, root, err))
		}
		for _, f := range found {
			s := foundSkill{Skill: f, owner: p, local: i == 0, path: filepath.Join(root, filepath.FromSlash(f.Dir))}
			s.real, err = filepath.EvalSymlinks(s.path)
			if err != nil {
				continue // it was removed just now
			}
			if !slices.ContainsFunc(byName[s.Name], func(other foundSkill) bool { return other.real == s.real }) {
				byName[s.Name] = append(byName[s.Name], s)
			}
		}
	}
	return byName
}

// checkDuplicates reports the copies that one profile has too many of, and
// returns the one to keep: a shared one, else the first that is not Hermes's own.
func (cache skillCache) checkDuplicates(copies []foundSkill, r *report) foundSkill {
	keep := copies[max(0, slices.IndexFunc(copies, func(s foundSkill) bool { return !cache.bundled[s.real] }))]
	if i := slices.IndexFunc(copies, func(s foundSkill) bool { return !s.local }); i >= 0 {
		keep = copies[i]
	}
	for _, s := range copies {
		if s.real == keep.real {
			continue
		}
		likeness := "they differ"
		if cache.digest(s) == cache.digest(keep) {
			likeness = "they are the same"
		}
		f := Finding{
			Rule: "skill-duplicate", Severity: Warning,
			Message: fmt.Sprintf("two skills are called %q, so Hermes lists one and loads neither by that name", s.Name),
			Details: []string{fmt.Sprintf("%s and %s; %s", s.path, keep.path, likeness)},
			Hint:    "compare them, then rename one or set it aside",
			Remedy:  []string{diffCommand(keep, s)},
		}
		if s.local && !keep.local {
			f.Rule, f.Hint = "skill-hidden", "compare them, then set the local one aside"
			f.Message = fmt.Sprintf("a local skill %q hides the shared one", s.Name)
			f.Details = []string{fmt.Sprintf("%s hides %s; %s", s.path, keep.path, likeness)}
		}
		// Other profiles may use what lies behind a link, and a skill can hold another.
		if s.local && !s.Linked && s.Dir != "." && !strings.HasPrefix(keep.real, s.real+string(filepath.Separator)) {
			aside := s.owner.path("local/skills-set-aside")
			f.Remedy = append(f.Remedy, shell.Line("mkdir", "-p", aside),
				shell.Line("mv", s.path, filepath.Join(aside, strings.ReplaceAll(s.Dir, "/", "-"))))
		}
		r.add(s.owner.finding(f))
	}
	return keep
}

// checkDiverged compares the copies that profiles have of one skill.
func (cache skillCache) checkDiverged(copies []foundSkill, r *report) {
	copies = slices.DeleteFunc(copies, func(s foundSkill) bool { return cache.bundled[s.real] })
	if !slices.ContainsFunc(copies, func(s foundSkill) bool { return s.real != copies[0].real }) {
		return
	}
	var versions [][]foundSkill
	for _, s := range copies {
		i := slices.IndexFunc(versions, func(v []foundSkill) bool { return cache.digest(v[0]) == cache.digest(s) })
		if i < 0 {
			i, versions = len(versions), append(versions, nil)
		}
		versions[i] = append(versions[i], s)
	}
	if len(versions) < 2 {
		return
	}
	slices.SortStableFunc(versions, func(a, b []foundSkill) int { return len(b) - len(a) })
	f := Finding{
		Rule: "skill-diverged", Severity: Warning,
		Message: fmt.Sprintf("the skill %q exists in %d versions", copies[0].Name, len(versions)),
		Hint:    "compare them; if they are meant to be one, keep one copy in a folder of skills.external_dirs",
	}
	for i, version := range versions {
		var owners []string
		for _, s := range version {
			owners = append(owners, s.owner.Name)
		}
		f.Profiles = append(f.Profiles, owners...)
		f.Details = append(f.Details, fmt.Sprintf("version %d: %s", i+1, list(owners)))
		if i > 0 {
			f.Remedy = append(f.Remedy, diffCommand(versions[0][0], version[0]))
		}
	}
	r.add(f)
}

func diffCommand(a, b foundSkill) string {
	return shell.Line("git", "diff", "--no-index", a.real, b.real)
}

// digest stands for the names and contents of a skill's files, without caches and
// line endings. What cannot be read counts by its name alone.
func (cache skillCache) digest(s foundSkill) string {
	if known, ok := cache.digests[s.real]; ok {
		return known
	}
	sum := sha256.New()
	_ = fs.WalkDir(os.DirFS(s.real), ".", func(name string, entry fs.DirEntry, err error) error {
		switch ignored := hermes.IsCache(name) || filepath.Base(name) == ".git"; {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case !ignored && (err != nil || !entry.IsDir()):
			fmt.Fprintf(sum, "%q %s\n", name, contentID(filepath.Join(s.real, filepath.FromSlash(name))))
		}
		return nil
	})
	cache.digests[s.real] = string(sum.Sum(nil))
	return cache.digests[s.real]
}

// contentID is zero for anything but a readable file.
func contentID(path string) blob.ID {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return blob.ID{}
	}
	if info.Size() <= merge.MaxText {
		if data, err := os.ReadFile(path); err == nil && merge.IsText(data) {
			return blob.Sum(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
		}
	}
	f, err := os.Open(path)
	if err != nil {
		return blob.ID{}
	}
	defer f.Close()
	file, _ := blob.Describe(f)
	return file.ID
}
