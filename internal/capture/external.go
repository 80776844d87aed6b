package capture

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/internal/worktree"
)

// External is publish.ExternalSkills.
type External struct {
	Dir, Source string
	Skills      []string
}

// findExternal names the skills that the profile loads from skills.external_dirs,
// and that the source lacks.
func (c *capturer) findExternal(ctx context.Context) error {
	dirs := c.env.ExternalDirs(c.profileName, c.rawConfig)
	if len(dirs) == 0 || !c.scope.covers(hermes.SkillsDir) {
		return nil
	}
	known, err := c.skillNames()
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		if rel, inside := source.RelativeTo(c.profileDir, dir.Path); inside && len(c.profile.Files.Under(rel)) > 0 {
			continue // it travels with the profile
		}
		found, err := skill.Find(dir.Path)
		if err != nil {
			c.warn("cannot list the skills in %s: %v", dir.Path, err)
		}
		var names, folders []string
		for _, s := range found {
			if !known[s.Name] { // Hermes loads the first of a name
				known[s.Name] = true
				names, folders = append(names, s.Name), append(folders, s.Dir)
			}
		}
		if names != nil {
			from := cmp.Or(c.checkoutSource(ctx, dir.Path, folders), dir.Path)
			c.result.External = append(c.result.External, External{dir.Path, from, c.scanner.RedactAll(names)})
		}
	}
	return nil
}

// isOwnSkillDir reports whether an entry of skills.external_dirs is the user's, and not the author's.
func (c *capturer) isOwnSkillDir(entry string) bool {
	isEntry := func(v any) bool { return keyed.Text(v) == entry }
	return !slices.ContainsFunc([]source.Release{c.base, c.now}, func(r source.Release) bool {
		return slices.ContainsFunc(keyed.Names(r.Config().At(hermes.SkillDirsKey...)), isEntry)
	})
}

// skillNames returns the names of the profile's own skills, and of the source's.
func (c *capturer) skillNames() (map[string]bool, error) {
	own, err := skill.Find(filepath.Join(c.profileDir, hermes.SkillsDir))
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, s := range own {
		names[s.Name] = true
	}
	for _, dir := range skill.Dirs(c.now.Files) {
		data, err := c.now.Read(dir + "/" + hermes.SkillFile)
		if err != nil {
			return nil, err
		}
		names[skill.Name(dir, data)] = true
	}
	return names, nil
}

// checkoutSource returns the remote and branch of the git checkout that holds
// dir. It is "" unless that branch is known to have a skill in each of the folders.
func (c *capturer) checkoutSource(ctx context.Context, dir string, folders []string) string {
	repo, err := worktree.Find(ctx, c.Git, dir)
	if err != nil || repo == nil {
		return ""
	}
	branch, err := repo.Branch(ctx)
	if err != nil {
		return ""
	}
	remote, err := repo.Destination(ctx, branch)
	if err != nil {
		return ""
	}
	tip := "HEAD"
	if branch != "" {
		tip = path.Join("refs/remotes", remote.Remote, remote.Branch)
	}
	revs := []string{tip}
	for _, folder := range folders {
		revs = append(revs, tip+":"+path.Join(repo.Folder, folder, hermes.SkillFile))
	}
	ids, err := repo.ResolveAll(ctx, revs)
	if err != nil || slices.ContainsFunc(ids, blob.ID.IsZero) {
		return ""
	}
	return distro.Source{Location: secrets.WithoutLogin(remote.URL), Dir: repo.Folder, Ref: cmp.Or(remote.Branch, ids[0].String())}.String()
}
