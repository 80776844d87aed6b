package install

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/check"
	"github.com/hermesdistro/hermes-distro/internal/deplock"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/skill"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/source"
)

// ShowOptions adjust [Show].
type ShowOptions struct {
	// Paths are the files and folders to give in [Preview.Files], relative to the distribution.
	Paths []string
	// Trust says whose signature the release must bear.
	Trust distro.Trust
}

// Preview describes a release that need not be installed. Secrets in it are masked.
type Preview struct {
	Release distro.Origin `json:"release"`
	distro.Standing
	// These are the manifest's, and Notes are the annotated tag's.
	Description    string `json:"description,omitempty"`
	Author         string `json:"author,omitempty"`
	License        string `json:"license,omitempty"`
	HermesRequires string `json:"hermes_requires,omitempty"`
	Notes          string `json:"notes,omitempty"`

	// Soul is SOUL.md, or nil if the release has none.
	Soul *PreviewFile `json:"soul"`
	// Skills are those in skills/ or, without SOUL.md and config.yaml, in any folder.
	Skills []PreviewSkill `json:"skills"`
	// Provenance is nil if the release has no distribution.lock.
	Provenance *Provenance `json:"provenance,omitempty"`
	// These are as in the [Plan] of a first install.
	Variables    []Variable    `json:"variables"`
	Capabilities []Capability  `json:"capabilities"`
	Instructions []Instruction `json:"instructions"`
	LeftOut      []Omission    `json:"left_out"`
	// Findings are those of [publish.Check].
	Findings []publish.Finding `json:"findings"`
	// Warnings are about the choice of the release, such as which tags were skipped.
	Warnings []string      `json:"warnings"`
	Files    []PreviewFile `json:"files"`
}

// PreviewSkill is a skill that Hermes would load.
type PreviewSkill struct {
	Name        string `json:"name"`
	Path        string `json:"path"`
	Description string `json:"description,omitempty"`
}

// PreviewFile is a file as it would be installed or, if it would not be, as it was
// written. Config and cron jobs are given by value.
type PreviewFile struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Withheld says why there is no Text, such as "is not text".
	Withheld string `json:"withheld,omitempty"`
}

// Show reads the release that [Install] would choose, even a revoked one. It runs
// nothing of it, and writes only to the store of fetched repositories.
func Show(ctx context.Context, home *distro.Home, src distro.Source, opts ShowOptions) (*Preview, error) {
	release, err := home.Resolve(ctx, src, distro.ResolveOptions{Trust: opts.Trust, Inspect: true})
	if err != nil {
		return nil, err
	}
	files, err := release.Render(ctx, payload.Options{})
	if err != nil {
		return nil, err
	}
	empty := emptyProfile(home, files.Manifest.Name)
	plan, err := empty.planRelease(ctx, wanted{action: ActionInstall, release: release, files: files})
	if err != nil {
		return nil, err
	}
	r, err := newReleaseReader(ctx, empty, release, files)
	if err != nil {
		return nil, err
	}

	m, redact := files.Manifest, r.masker.Redact
	preview := &Preview{
		Release: release.Origin, Standing: release.Standing, Notes: redact(release.Notes),
		Description: redact(m.Description), Author: redact(m.Author), License: redact(m.License), HermesRequires: m.HermesRequires,
		Variables: plan.Variables, Capabilities: plan.Capabilities, Instructions: plan.Instructions, LeftOut: plan.LeftOut,
		Findings: []publish.Finding{}, Warnings: r.masker.RedactAll(release.Warnings),
	}
	for i, v := range preview.Variables {
		preview.Variables[i].Description = redact(v.Description)
	}
	for _, f := range r.checked.Found {
		preview.Findings = append(preview.Findings, publish.Finding{
			Rule: f.Rule, Severity: publish.Severity(check.SeverityOf(f)), Path: f.Path, Line: f.Line, Message: f.Message, Hint: f.Hint,
		})
	}
	if f, ok := files.Files[hermes.SoulFile]; ok {
		soul, err := r.file(hermes.SoulFile, f)
		if err != nil {
			return nil, err
		}
		preview.Soul = &soul
	}
	if preview.Skills, err = r.skills(files.SkillDirs()); err != nil {
		return nil, err
	}
	lock, err := deplock.Read(r.checked.Written.Files, r.checked.Written)
	preview.Provenance = provenanceOf(lock, err, r.checked.Written.Files.Under, redact)
	if preview.Files, err = r.filesUnder(opts.Paths); err != nil {
		return nil, err
	}
	return preview, nil
}

// releaseReader gives the files of a release, masked.
type releaseReader struct {
	reconcile.Differ
	masker    *secrets.Scanner
	objects   blob.Objects
	installed blob.Tree
	checked   *check.Result
}

func newReleaseReader(ctx context.Context, p *Profile, release *distro.Release, files *payload.Payload) (*releaseReader, error) {
	repo := p.home.Repo(distro.Source{Location: release.Source})
	id, err := blob.ParseID(release.Commit)
	if err != nil {
		return nil, err
	}
	commit, err := repo.Commit(id)
	if err != nil {
		return nil, err
	}
	r := &releaseReader{Differ: p.differ(files), objects: repo, installed: files.Files}
	if r.masker, err = r.Scanner(); err != nil {
		return nil, err
	}
	tree := source.Tree{Objects: repo, Root: commit.Tree, Folder: release.Path}
	r.checked, err = check.Run(ctx, tree, release.Source, tree.ScanOptions(), check.Scanned{})
	return r, err
}

func (r *releaseReader) file(name string, f blob.File) (PreviewFile, error) {
	// A file of keys or of a user's data is refused whole, and masking would miss some of it.
	refusedWhole := func(found problem.Finding) bool { return found.Path == name && found.Blocks && found.Line == 0 }
	if hermes.Classify(name) == hermes.Credential || !r.installed[name].Exists() && slices.ContainsFunc(r.checked.Found, refusedWhole) {
		return PreviewFile{Path: name, Withheld: "is not shown, because it may hold secrets"}, nil
	}
	text, why, err := r.Masked(name, f)
	return PreviewFile{Path: name, Text: string(text), Withheld: why}, err
}

func (r *releaseReader) skills(dirs []string) ([]PreviewSkill, error) {
	skills := []PreviewSkill{}
	for _, dir := range dirs {
		name := path.Join(dir, hermes.SkillFile)
		text, _, err := r.Masked(name, r.installed[name])
		if err != nil {
			return nil, err
		}
		skills = append(skills, PreviewSkill{Name: skill.Name(dir, text), Path: dir, Description: skill.Description(text)})
	}
	return skills, nil
}

func (r *releaseReader) filesUnder(paths []string) ([]PreviewFile, error) {
	all, chosen := maps.Clone(r.installed), blob.Tree{}
	for name, e := range r.checked.Entries {
		if e.Kind == blob.Regular || e.Kind == blob.Executable {
			all[name] = cmp.Or(all[name], blob.File{ID: e.ID})
		}
	}
	for _, typed := range paths {
		found := all.Under(typed)
		if len(found) == 0 {
			return nil, problem.New("the release has no file at %q", typed).Hint("paths are relative to the distribution's folder, such as SOUL.md or skills")
		}
		maps.Copy(chosen, found)
	}
	files := []PreviewFile{}
	for _, name := range chosen.Paths() {
		f := chosen[name]
		if !r.installed[name].Exists() {
			size, err := r.objects.Size(f.ID)
			if err != nil {
				return nil, err
			}
			f.Size = size
		}
		file, err := r.file(name, f)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}
