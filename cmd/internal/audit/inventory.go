package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// reviewed is a folder with all that it lets Hermes do.
type reviewed struct {
	*folder
	found []review.Item
}

func (f *folder) review(ctx context.Context) *reviewed {
	files := review.AsNew(f.files)
	found, err := review.Changes(files, f, f.kind)
	texts, errTexts := review.ReadTexts(ctx, files, f, f.kind)
	if err := cmp.Or(err, errTexts); err != nil {
		f.faults["."] = err
	}
	return &reviewed{f, review.Items(texts.Hidden, found)}
}

// place is a reviewed folder as one profile sees it.
type place struct {
	*reviewed
	entry  string  // of skills.external_dirs; "" for the profile's own folder
	owner  *ledger // the profile or library that holds it, if one does
	prefix string  // the folder's path in owner
}

func (p place) path(name string) string { return path.Join(filepath.ToSlash(p.entry), name) }

func (p place) by(name string) string {
	if p.owner == nil {
		return ByHand
	}
	paths := slices.Clone(p.under(name))
	for i := range paths {
		paths[i] = path.Join(p.prefix, paths[i])
	}
	return p.owner.ofFiles(paths)
}

// take lists and judges all that is in a folder.
func (e *exam) take(p place) {
	// A finding points at a file of the profile, so for a shared folder at the setting.
	add := func(f Finding) {
		if p.entry != "" {
			f.Path, f.Message = hermes.ConfigFile, "in "+p.entry+": "+f.Message
		}
		e.add(f)
	}
	for _, name := range slices.Sorted(maps.Keys(p.faults)) {
		cause := p.faults[name]
		if inPath, ok := errors.AsType[*os.PathError](cause); ok {
			cause = inPath.Err
		}
		what := name
		if name == "." {
			what = "its folder"
		}
		add(unreadable.finding(name, "cannot read "+what+": "+cause.Error()))
	}
	for _, found := range p.found {
		if found.Rule == review.Unparsed {
			add(unreadable.finding(found.Path, found.Path+" "+found.Effect))
		}
		if found.Level != review.Narrows && found.Kind != review.Variable {
			e.takeItem(p, found)
		}
	}
	if p.kind == target.Profile {
		e.takePluginServers(p)
	}
	for _, s := range p.skills {
		skill := Skill{Name: e.redact(s.Name), Path: e.redact(p.path(s.Dir)), By: ByHermes}
		if !p.bundled[s.Dir] {
			skill.By, skill.Digest = p.by(s.Dir), p.digest(s.Dir)
		}
		if p.owner != nil && p.owner.IsLibrary() {
			skill.Library = p.owner.Name
		}
		e.Skills = append(e.Skills, skill)
	}
	breaches, err := e.policies.Files(review.AsNew(p.files), p, p.kind)
	if err != nil {
		add(unreadable.failure("", err))
	}
	for _, b := range breaches {
		add(breachOf(b))
	}
}

func (e *exam) takeItem(p place, found review.Item) {
	item := Item{Kind: found.Kind, Name: found.Name, Path: p.path(found.Path), Rule: found.Rule, Level: found.Level, Effect: found.Effect}
	switch {
	case found.Kind == review.MCPServer && found.Path != hermes.ConfigFile:
		item.By = p.by(found.Path)
	case found.Kind == review.MCPServer:
		item.By = p.owner.ofSetting(keyed.Path{hermes.ServersKey, found.Name}.String())
		item.Off = slices.ContainsFunc(hermes.Servers(e.config), func(s hermes.Server) bool { return s.Name == found.Name && !s.Enabled })
	case found.Kind == review.CronJob:
		item.By, item.Off = p.owner.ofJob(found.Name), e.isPaused(p, found)
		e.judgeJob(found.Name, item.By)
	case found.Kind == review.Config && found.Path == hermes.ConfigFile && found.Rule != review.Unparsed:
		item.By = p.owner.ofSetting(found.Name)
	case found.Kind == review.Config:
		item.By = p.by(found.Path)
	default:
		name := cmp.Or(found.Within, found.Path)
		item.Name, item.Path = p.path(name), p.path(name)
		key := [3]string{item.Kind, item.Rule, item.Path}
		if e.itemAt[key] {
			return
		}
		e.itemAt[key] = true
		item.By, item.Digest = p.by(name), p.digest(name)
	}
	item.Name, item.Path, item.Title, item.Details = e.redact(item.Name), e.redact(item.Path), e.redact(found.Title), e.redactAll(found.Details)
	e.Items = append(e.Items, item)
}

// takePluginServers lists the servers of portable plugins as it would those of config.yaml.
func (e *exam) takePluginServers(p place) {
	for _, name := range p.under("plugins") {
		if !hermes.HoldsPluginServers(name) {
			continue
		}
		data, _ := blob.Read(p, p.files[name].ID) // the folder has reported a failure
		config, errParse := hermes.PluginServers(name, data)
		made := blob.Memory{}
		found, err := review.Changes([]review.File{{Path: hermes.ConfigFile, New: made.Add(keyed.JSON(config))}}, made, target.Profile)
		if err := cmp.Or(errParse, err); err != nil {
			e.add(unreadable.failure(name, err))
		}
		for _, server := range review.Items(nil, found) {
			if server.Kind == review.MCPServer {
				server.Path = name
				e.takeItem(p, server)
			}
		}
	}
}

func (e *exam) judgeJob(id, by string) {
	why := "was added or edited by hand"
	switch by {
	case ByRelease:
		return
	case ByUnknown:
		why = "no record shows that a release shipped it"
	}
	for _, b := range e.policies.UnshippedJob(id, why) {
		e.add(breachOf(b))
	}
}

func (e *exam) isPaused(p place, found review.Item) bool {
	if e.jobs == nil {
		data, _ := blob.Read(p, p.files[found.Path].ID) // the review has read and parsed it
		jobs, _ := cron.Parse(data)
		e.jobs = cron.ByID(jobs)
	}
	job, ok := e.jobs[found.Name]
	return ok && !job.Enabled()
}

// takeProvenance adds the origins that the release's lock claims for its skills.
func (e *exam) takeProvenance() {
	provenance := e.ledger.Provenance()
	if provenance == nil {
		return
	}
	e.Base = provenance.Base
	for _, claimed := range provenance.Skills {
		if i := slices.IndexFunc(e.Skills, func(s Skill) bool { return s.Path == claimed.Path }); i >= 0 {
			e.Skills[i].From = &claimed.Claim
		}
	}
}

// takeShared takes the folders of skills.external_dirs. Each is read once, however many profiles use it.
func (e *exam) takeShared(ctx context.Context, a *auditor) {
	if e.ledger.IsLibrary() {
		return
	}
	env := a.home.Hermes().Load(e.Name, hermes.ReadHead(filepath.Join(e.ledger.Dir, hermes.EnvFile), keyed.MaxSize))
	if env.IgnoresConfig() {
		e.add(unreadable.finding(hermes.ConfigFile, "HERMES_CONFIG_BACKEND is remote, so the settings in force are not those of config.yaml"))
	}
	seen := map[string]bool{realPath(filepath.Join(e.ledger.Dir, hermes.SkillsDir)): true}
	for _, external := range env.ExternalDirs(e.Name, e.config) {
		dir := realPath(external.Path)
		if seen[dir] {
			continue
		}
		seen[dir] = true
		read, _ := a.shared.LoadOrStore(dir, sync.OnceValue(func() *reviewed {
			return readFolder(ctx, dir, target.Library, nil, a.private).review(ctx)
		}))
		p := place{reviewed: read.(func() *reviewed)(), entry: external.Entry}
		for _, owner := range append([]*ledger{e.ledger}, a.libraries...) { // the default profile's folder holds the libraries
			if rel, err := filepath.Rel(realPath(owner.Dir), dir); err == nil && filepath.IsLocal(rel) {
				p.owner, p.prefix = owner, filepath.ToSlash(rel)
			}
		}
		e.take(p)
	}
}

// realPath resolves the links in a path, if it exists.
func realPath(name string) string {
	real, _ := filepath.EvalSymlinks(name)
	return cmp.Or(real, name)
}
