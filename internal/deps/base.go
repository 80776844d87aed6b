package deps

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/source"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// aboutTheBase matches the files at a base's top that describe it and not its agent.
var aboutTheBase = lazy.Regexp(`(?i)^(?:(?:readme|changelog|contributing|code_of_conduct|security)(?:[._-][\w.-]*)?|profile\.yaml|\.pre-commit-config\.yaml)$`)

// renderBase returns the files that a base gives: those that install would, so that
// servers are in config.yaml and jobs in one file, whatever the base's own layout.
func (u *upstream) renderBase(ctx context.Context) (*payload.Payload, error) {
	base, err := payload.Render(ctx, u.repo, u.root, u.Path, payload.Options{})
	if err != nil {
		return nil, err
	}
	if base.BadConfig {
		return nil, problem.New("its %s does not parse", hermes.ConfigFile).Hint("choose another version with --ref")
	}
	maps.DeleteFunc(base.Files, func(name string, _ blob.File) bool {
		return !mayCopy(name) || aboutTheBase().MatchString(name) || hermes.IsEnvTemplate(name) ||
			licenseFile().MatchString(name) || noticeFile().MatchString(name)
	})
	data, err := base.Read(hermes.JobsFile)
	if data == nil || err != nil {
		return base, err
	}
	jobs, err := cron.Parse(data)
	for _, job := range jobs {
		job.Disable() // Hermes's own installer runs whatever is not paused
	}
	base.Files[hermes.JobsFile] = base.Rendered.Add(cron.Encode(jobs, time.Time{}))
	return base, err
}

// copyBase selects a base's files.
func (u *upstream) copyBase(ctx context.Context, want manifest.Dependency) (*copied, error) {
	base, err := u.renderBase(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", u.at(), err)
	}
	c := &copied{pin: pinOf(want, u.Origin), files: base.Files, contents: blob.Sources{base}, manifest: base.Manifest}
	for _, f := range base.Findings {
		if f.Rule == "lfs-file" || f.Rule == "submodule" || f.Rule == cron.InvalidJob {
			c.warn("the base %s: %s", u.Name, f)
		}
	}
	if c.pin.License, err = u.license(u.Path, base.Manifest.License); err != nil {
		return nil, err
	}
	if err := u.copyLicense(c, u.Path, func(name string) string { return path.Join(licenseFolder(u.Name), name) }); err != nil {
		return nil, err
	}

	theirs := map[string]deplock.Pin{}
	data, err := u.text(path.Join(u.Path, hermes.LockFile))
	if err != nil {
		return nil, err
	}
	if data != nil {
		lock, err := deplock.Parse(hermes.LockFile, data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", u.at(), err)
		}
		theirs = lock.ByName()
	}
	if above, ok := theirs[baseKey]; ok {
		c.pin.Ancestors = append([]string{labelOf(baseKey, above)}, above.Ancestors...)
	}
	for _, dir := range skill.Dirs(c.files) {
		data, err := base.Read(path.Join(dir, hermes.SkillFile))
		if err != nil {
			return nil, err
		}
		s := deplock.Skill{Name: skill.Name(dir, data), Path: path.Join(u.Path, dir), Folder: dir}
		if s.License, err = u.license(s.Path, cmp.Or(skill.License(data), base.Manifest.License)); err != nil {
			return nil, err
		}
		c.pin.Skills = append(c.pin.Skills, withFirstOrigin(s, theirs))
	}
	slices.SortStableFunc(c.pin.Skills, func(a, b deplock.Skill) int { return cmp.Compare(a.Name, b.Name) })
	return c, nil
}

// licenseFolder is where the licence files of the base of that name go.
func licenseFolder(name string) string { return path.Join("licenses", plainName(name)) }

// keepLicense takes the licence of a base that is removed out of the comparison, if a
// file or skill of the base stays. It reports whether the comparison has changed.
func (p *Plan) keepLicense() bool {
	c := p.change
	next, moves := c.incoming[baseKey]
	stays := func(s reconcile.Step) bool {
		return c.files[baseKey][s.Path].Exists() && s.New.Exists() && !formats.Of(s.Path).ByValue()
	}
	if !moves || next != nil || !slices.ContainsFunc(p.result.Steps, stays) {
		return false
	}
	before := len(p.compare.Base)
	maps.DeleteFunc(p.compare.Base, func(name string, _ blob.File) bool { return below(name, licenseFolder(c.pins[baseKey].Name)) })
	return len(p.compare.Base) < before
}

// layBase fits a base under what the author has, and merges its manifest into ours.
func (c *change) layBase(disk *reconcile.Disk, base *copied, earlier blob.Source) (err error) {
	c.keepOwnFiles(disk, base)
	if err := c.keepOwnValues(disk, base, earlier); err != nil {
		return err
	}
	if err := c.dropUnusedParameters(disk, base); err != nil {
		return err
	}
	base.pin.Inherited, err = c.inherit(base.manifest)
	return err
}

// withFirstOrigin gives a base's skill the origin and the licence that the base's
// own lock has for it.
func withFirstOrigin(s deplock.Skill, theirs map[string]deplock.Pin) deplock.Skill {
	for _, key := range slices.Sorted(maps.Keys(theirs)) {
		pin := theirs[key]
		if first := skillAt(pin, s.Folder); first != nil {
			s.License = first.License
			s.From = cmp.Or(first.From, deplock.Borrowed{
				Source: secrets.WithoutLogin(cmp.Or(pin.Location, pin.Source)), Version: pin.Version, Commit: pin.Commit, Path: first.Path, Signer: pin.Signer,
			})
		}
	}
	return s
}

// refuseCycle refuses a base that is this distribution, or is built on it.
func (c *change) refuseCycle(u *upstream, base *copied) error {
	if c.isSelf(u.Source, u.Path) {
		return c.selfAsBase()
	}
	above, err := c.dir.Home.ParseSource(base.manifest.Extends.Source)
	if err == nil && c.isSelf(above.Location, above.Dir) || slices.Contains(base.pin.Ancestors, c.Name()) {
		return problem.New("%s extends %s, so it cannot be its base", u.Name, c.Name()).
			Hint("move what the two share into a third distribution, or take single skills with --skill")
	}
	return nil
}

func (c *change) selfAsBase() error {
	return problem.New("%s cannot extend itself", c.Name()).Hint("give another distribution as the base")
}

// isSelf reports whether a folder of a repository is this distribution.
func (c *change) isSelf(location, folder string) bool {
	here := location != "" && sameRepository(location, c.address)
	return here && folder == c.dir.Folder || filepath.IsAbs(location) && source.SameFile(filepath.Join(location, folder), c.dir.Path)
}
