package source

import (
	"context"
	"path"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

// Tree is a distribution's folder in a git tree, whether that comes from the
// author's checkout or from the fetch cache.
type Tree struct {
	Objects blob.Objects
	Root    blob.ID
	Folder  string // "" for the top
}

// FromTop turns a path in the distribution into one in the repository.
func (t Tree) FromTop(name string) string { return path.Join(t.Folder, name) }

// FromFolder is the inverse of FromTop.
func (t Tree) FromFolder(name string) string { return strings.TrimPrefix(name, t.Folder+"/") }

// List returns the files, links and submodules in the folder, at any depth.
func (t Tree) List() (map[string]blob.Entry, error) {
	found := map[string]blob.Entry{}
	prefix := strings.TrimPrefix(t.Folder+"/", "/")
	var walk func(tree blob.ID, dir string) error
	walk = func(tree blob.ID, dir string) error {
		entries, err := t.Objects.List(tree)
		for _, e := range entries {
			name, inside := strings.CutPrefix(dir+e.Name, prefix)
			switch {
			case err != nil:
			case e.Kind == blob.Folder && (inside || strings.HasPrefix(prefix, dir+e.Name+"/")):
				err = walk(e.ID, dir+e.Name+"/")
			case inside:
				found[name] = e
			}
		}
		return err
	}
	return found, walk(t.Root, "")
}

// ScanOptions give the secret scan the folder, and the manifest's defaults.
func (t Tree) ScanOptions() secrets.Options {
	opts := secrets.Options{Roots: []string{t.Folder}}
	if m, err := payload.ReadManifest(t.Objects, t.Root, t.Folder); err == nil { // Render reports its faults
		for _, v := range m.EnvRequires {
			opts.Defaults = append(opts.Defaults, v.Default)
		}
	}
	return opts
}

// Waivers returns the waiver file among the entries that List gave, or nil.
func (t Tree) Waivers(entries map[string]blob.Entry) ([]byte, error) {
	if e, ok := entries[secrets.WaiverFile]; ok {
		return blob.Read(t.Objects, e.ID)
	}
	return nil, nil
}

// Release is a Tree read as install reads it.
type Release struct {
	*payload.Payload
	// Written has the same selection of files, before any conversion.
	Written *payload.Payload
}

// Render allows every file name that Linux does, whichever system this is.
func (t Tree) Render(ctx context.Context) (Release, error) {
	installed, err := payload.Render(ctx, t.Objects, t.Root, t.Folder, payload.Options{System: "linux"})
	if err != nil {
		return Release{}, err
	}
	written, err := payload.Render(ctx, t.Objects, t.Root, t.Folder, payload.Options{System: "linux", Verbatim: true, Known: installed.Files})
	if err != nil {
		return Release{}, err
	}
	return Release{installed, written}, nil
}

// Config returns the values of the installed config.yaml: none if it does not parse.
func (r Release) Config() *keyed.Map {
	values, _ := format.Profile.Of(hermes.ConfigFile).Parse(r.Rendered[r.Files[hermes.ConfigFile].ID])
	return values
}

// JobFiles returns the files whose jobs install, cron/jobs.json first.
func (r Release) JobFiles() (files []string) {
	if r.Written.Files[hermes.JobsFile].Exists() {
		files = append(files, hermes.JobsFile)
	}
	for _, name := range r.Written.Files.Paths() {
		if path.Dir(name) == hermes.CronDir && !r.Files[name].Exists() { // the conversion took it
			files = append(files, name)
		}
	}
	return files
}

// Jobs returns the jobs that install, by id.
func (r Release) Jobs() map[string]cron.Job {
	jobs, _ := cron.Parse(r.Rendered[r.Files[hermes.JobsFile].ID]) // Render encoded it
	return cron.ByID(jobs)
}
