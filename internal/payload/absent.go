package payload

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// The reasons for leaving out what a commit names but does not hold.
const (
	InLFS     = "kept in Git LFS"
	Submodule = "a git submodule"
)

// isEssential reports whether a file is the SOUL, a setting or a skill's text,
// without which the agent would be another one.
func isEssential(name string, library bool) bool {
	if path.Base(name) == hermes.SkillFile {
		return true
	}
	inSkills := library || strings.HasPrefix(name, hermes.SkillsDir+"/")
	return inSkills && strings.EqualFold(path.Ext(name), ".md") || !library && (slices.Contains(standardPaths, name) || IsJobFile(name))
}

func (p *Payload) omitPointer(name string) {
	p.omit(name, InLFS)
	p.warn("lfs-file", name, 0, "is kept in Git LFS and is not installed, so whatever uses it will not work",
		"if the agent needs it, commit it without LFS; otherwise leave it out of distribution_owned")
}

// omitSubmodule refuses one that stands where a skill or a setting would.
func (w *walker) omitSubmodule(in *folder, name string) error {
	essential := !w.library && (standardName(name) != "" || strings.HasPrefix(name, hermes.SkillsDir+"/"))
	for f := in; f != nil && f.depth > 0; f = f.parent {
		if slices.ContainsFunc(w.trees[f.real.ID].entries, func(e blob.Entry) bool { return e.Name == hermes.SkillFile }) {
			essential = false // it is one skill's attachment
		}
	}
	if essential {
		return submoduleError(name)
	}
	w.omit(name, Submodule)
	w.warn("submodule", name, 0, "is a git submodule and is not installed, so whatever uses its files will not work",
		"if the agent needs them, commit the files themselves; otherwise leave it out of distribution_owned")
	return nil
}

func submoduleError(name string) error {
	return problem.At(name, 0, "is a git submodule, whose files are not part of the release").
		AuthorCan("commit the files themselves, or leave the folder out of distribution_owned")
}

// warnIfEmpty tells of a release that gives Hermes nothing to be an agent with.
func (p *Payload) warnIfEmpty() {
	if p.hasAgent() || len(skill.Dirs(p.Files)) > 0 {
		return
	}
	if p.IsLibrary() {
		p.warn("release-empty", hermes.ManifestFile, 0, "its skills are outside skills/, so Hermes loads them only as a team's shared library, or once deps add has copied them",
			"to install it as a profile too, move them into skills/")
		return
	}
	p.warn("release-empty", hermes.ManifestFile, 0, "no SOUL.md, config.yaml or skill is installed with it, so the profile has no persona, settings or skills of its own",
		"put SOUL.md, config.yaml and skills/NAME/SKILL.md beside the manifest")
}

// warnOfNeeded tells of each path that never installs although the manifest
// lists it, or a file that does install refers to it, and of build files in .docker.
func (w *walker) warnOfNeeded() error {
	for _, o := range w.LeftOut {
		if o.Reason == hermes.Credential.String() && hermes.IsBuildFile(o.Path) {
			w.warn("needed-not-installed", o.Path, 0, "is never installed, as Docker keeps logins under that name", "rename it to docker if the agent needs it")
		}
		if o.Reason != hermes.UserOwned.String() {
			continue
		}
		listed := slices.ContainsFunc(w.Manifest.DistributionOwned, func(owned string) bool {
			return blob.Within(fold(owned), fold(o.Path))
		})
		if !listed && !hermes.IsProgramFolder(o.Path) && !slices.Contains([]string{"workspace", "local", "plans"}, o.Path) {
			continue // prose speaks of memories/ and logs/ without needing the author's
		}
		if empty, err := w.isPlaceholder(o.Path); err != nil {
			return err
		} else if empty {
			continue
		}
		user, err := w.firstMention(o.Path)
		if err != nil {
			return err
		}
		effect := fmt.Sprintf("what %s takes from it will not work", user)
		if user == "" {
			effect = "whatever needs its files will not work, although distribution_owned lists it"
		}
		if user != "" || listed {
			w.warn("needed-not-installed", o.Path, 0, "is never installed, as Hermes keeps that name for the user; "+effect,
				"move the files to scripts/ or into a skill's folder, and correct the paths")
		}
	}
	return nil
}

// isPlaceholder reports whether name is a folder that only git's need for a file keeps.
func (w *walker) isPlaceholder(name string) (bool, error) {
	at, err := w.lookup(w.top, name, new(int))
	if err != nil || at.Kind != blob.Folder { // a directory's snapshot lacks it
		return false, ReadFailure(err)
	}
	t, err := w.tree(at.ID)
	return err == nil && !slices.ContainsFunc(t.entries, func(e blob.Entry) bool { return !IsPlaceholder(e.Name) }), err
}

// IsPlaceholder reports whether a file of this name is there for git's sake alone.
func IsPlaceholder(name string) bool {
	return slices.Contains([]string{".gitkeep", ".keep", ".gitignore"}, name)
}

// firstMention returns the first prompt, setting or script that refers to a
// folder at the top of the profile, or "".
func (w *walker) firstMention(folder string) (string, error) {
	mention, err := regexp.Compile(`(?:^|[^\w./\\-]|(?:\.|[})]|HOME|\.hermes|profiles/[^/\s]+)[/\\])` + regexp.QuoteMeta(folder) + `[/\\]`)
	if err != nil {
		return "", err
	}
	paths := w.Files.Paths()
	for _, name := range paths {
		acts := name == "AGENTS.md" || path.Base(name) == hermes.SkillFile || slices.Contains(standardFiles, name) || path.Dir(name) == "scripts"
		if !acts || w.Files[name].Size > 1<<20 {
			continue
		}
		own := path.Join(path.Dir(name), folder) + "/"
		if i, _ := slices.BinarySearch(paths, own); i < len(paths) && strings.HasPrefix(paths[i], own) {
			continue // it means the folder beside it
		}
		data, err := w.Read(name)
		if err != nil {
			return "", readError(err)
		}
		if mention.Match(data) {
			return name, nil
		}
	}
	return "", nil
}
