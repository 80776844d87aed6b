package deps

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
	"github.com/hermesdistro/hermes-distro/manifest"
)

// keepOwnValues leaves out of a base each setting, server and job that the author had
// before the base offered it. Merged with the base's, it would become a mix of the two,
// and go with the base. earlier gives the files that the base gave last time.
func (c *change) keepOwnValues(disk *reconcile.Disk, base *copied, earlier blob.Source) error {
	apart, err := c.definedApart(disk)
	if err != nil {
		return err
	}
	base.pin.Overridden = map[string][]string{}
	for _, name := range []string{hermes.ConfigFile, hermes.JobsFile} {
		if !base.files[name].Exists() {
			continue
		}
		offered, err := blob.Read(base.contents, base.files[name].ID)
		if err != nil {
			return err
		}
		mine := &keyed.Map{}
		if disk.Look(name).Exists() {
			mine = valuesOf(name, disk.Read(name))
		}
		was := c.pins[baseKey].Overridden[name]
		before, err := withoutValues(name, offered, was)
		if old := c.files[baseKey][name]; !old.Exists() {
			before = nil
		} else if err == nil && blob.Sum(before) != old.ID {
			before, err = blob.Read(earlier, old.ID)
		}
		if errors.Is(err, fs.ErrNotExist) { // with nothing to compare, no value is known to be new
			before = offered
		} else if err != nil {
			return err
		}
		own := overridden(name, was, valuesOf(name, before), mine, apart[name], valuesOf(name, offered))
		if own == nil {
			continue
		}
		base.pin.Overridden[name] = own
		rest, err := withoutValues(name, offered, own)
		if err != nil {
			return err
		}
		made := blob.Memory{}
		base.files[name], base.contents = made.Add(rest), append(base.contents, made)
		if rest == nil {
			delete(base.files, name)
		}
	}
	return nil
}

// definedApart returns the author's servers in mcp.json and jobs in files of their own,
// by the file that install puts them in. There a base's would win over them.
func (c *change) definedApart(disk *reconcile.Disk) (map[string]*keyed.Map, error) {
	servers, jobs := &keyed.Map{}, &keyed.Map{}
	if disk.Look(hermes.MCPFile).Exists() {
		servers, _ = hermes.ParseMCP(disk.Read(hermes.MCPFile)) // what does not parse is not installed
	}
	files, err := fs.Glob(os.DirFS(c.dir.Path), hermes.CronDir+"/*")
	for _, name := range files {
		if name == hermes.JobsFile || !payload.IsJobFile(name) || !disk.Look(name).Exists() {
			continue
		}
		found, _, _ := cron.Shipped(name, disk.Read(name)) // likewise
		for _, job := range found {
			jobs.Set(job.ID(), job.Map)
		}
	}
	return map[string]*keyed.Map{hermes.ConfigFile: keyed.Of(hermes.ServersKey, servers), hermes.JobsFile: jobs}, err
}

// valuesOf returns the settings of config.yaml, or the jobs of cron/jobs.json by id.
// A file that does not parse has none, and the comparison refuses it.
func valuesOf(name string, data []byte) *keyed.Map {
	values := &keyed.Map{}
	if name == hermes.JobsFile {
		jobs, _ := cron.Parse(data)
		for _, job := range jobs {
			values.Set(job.ID(), job.Map)
		}
	} else if doc, err := yamldoc.Parse(data); err == nil {
		values = doc.Root()
	}
	return values
}

// overridden lists the keys of theirs that are the author's: those defined apart, and
// those of mine that were so last time, or that differ and are new since before.
// A job, a server and a list each count as one value.
func overridden(name string, was []string, before, mine, apart, theirs *keyed.Map) (own []string) {
	keyed.Walk(theirs, func(at keyed.Path, offered any) bool {
		if len(at) == 0 {
			return true
		}
		value, have := mine.Get(at...)
		_, given := before.Get(at...)
		a, b := keyed.As[*keyed.Map](mine, at...), keyed.As[*keyed.Map](theirs, at...)
		entry := name == hermes.JobsFile || len(at) == 2 && at[0] == hermes.ServersKey
		whole := entry || b == nil || value != nil && (a == nil || hermes.ConfigRules{}.Whole(at, nil, a, b))
		if entry && apart.At(at...) != nil || have && (slices.Contains(was, at.String()) || whole && !given && !keyed.Equal(value, offered)) {
			own = append(own, at.String())
			return false
		}
		return !whole
	})
	return own
}

// withoutValues takes keys out of a base's settings or jobs. It returns nil if none is left.
func withoutValues(name string, data []byte, keys []string) ([]byte, error) {
	if len(keys) == 0 {
		return data, nil
	}
	e := editor{values: valuesOf(name, data)}
	keyed.Walk(e.values.Clone(), func(at keyed.Path, _ any) bool {
		listed := len(at) > 0 && slices.Contains(keys, at.String())
		if listed {
			e.remove(at)
		}
		return !listed
	})
	switch {
	case e.values.Len() == 0:
		return nil, nil
	case name == hermes.JobsFile:
		return encodeJobs(e.values), nil
	}
	doc, err := yamldoc.Parse(data)
	if err != nil {
		return nil, err
	}
	return doc.Edit(nil, e.edits...)
}

// noteOverrides says in the steps what of a base gives way to the author's own.
func (p *Plan) noteOverrides() {
	const take = "; to take that, remove yours and update"
	for _, name := range p.change.overridden {
		if !slices.ContainsFunc(p.Steps, func(s reconcile.Step) bool { return below(s.Path, name) }) {
			p.Steps = append(p.Steps, reconcile.Step{Path: name, Kind: reconcile.Kept, Notes: []string{"yours overrides the base's" + take}})
		}
	}
	base := p.change.incoming[baseKey]
	if base == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(base.pin.Overridden)) {
		i := slices.IndexFunc(p.Steps, func(s reconcile.Step) bool { return s.Path == name })
		if i < 0 {
			i, p.Steps = len(p.Steps), append(p.Steps, reconcile.Step{Path: name, Kind: reconcile.Kept})
		}
		note := fmt.Sprintf("yours overrides the base's for %s%s", strings.Join(base.pin.Overridden[name], ", "), take)
		p.Steps[i].Notes = append(slices.Clip(p.Steps[i].Notes), note)
	}
}

// dropUnusedParameters takes out of a base's manifest each parameter whose text was only
// in what the author overrides, since check refuses one that has nothing to replace.
func (c *change) dropUnusedParameters(disk *reconcile.Disk, base *copied) error {
	if len(base.manifest.Parameters) == 0 {
		return nil
	}
	var texts [][]byte
	for name, f := range base.files {
		if hermes.ContentOf(name) == hermes.Prose || name == hermes.JobsFile {
			data, err := blob.Read(base.contents, f.ID)
			if err != nil {
				return err
			}
			texts = append(texts, data)
		}
	}
	for _, name := range append(slices.Clip(c.overridden), hermes.JobsFile) {
		if disk.Look(name).Folder {
			name = path.Join(name, hermes.SkillFile)
		}
		if disk.Look(name).Exists() {
			texts = append(texts, disk.Read(name))
		}
	}
	maps.DeleteFunc(base.manifest.Parameters, func(_ string, declared manifest.Parameter) bool {
		holds := func(text []byte) bool { return bytes.Contains(text, []byte(declared.Replaces)) }
		return declared.Replaces != "" && declared.Config == "" && !slices.ContainsFunc(texts, holds)
	})
	return disk.Err()
}
