package capture

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// jobFile is one of the source's files of jobs, in whatever shape the author gave it.
type jobFile struct {
	name string
	text []byte
	// values holds the file's root under the key "", where the edits' paths start.
	values  *keyed.Map
	list    keyed.Path // of the records; nil if the root is the one job
	records []jobRecord
	edits   []keyed.Edit
}

type jobRecord struct {
	id     string
	path   keyed.Path
	fields *keyed.Map
}

func (c *capturer) readJobFile(name string) (*jobFile, error) {
	text, err := c.now.Written.Read(name)
	if err != nil {
		return nil, err
	}
	f := &jobFile{name: name, text: text}
	parse := yamldoc.ParseValue
	if f.isJSON() {
		parse = keyed.ParseJSON
	}
	root, _ := parse(text) // a file that cannot be read installs no job
	f.values = keyed.Of("", root)
	if _, ok := f.values.Get("", "jobs"); ok {
		f.list = keyed.Path{"", "jobs"}
	} else if _, ok := root.([]any); ok {
		f.list = keyed.Path{""}
	}
	var all []jobRecord
	if f.list != nil {
		for key, value := range children(f.values.At(f.list...)) {
			fields, _ := value.(*keyed.Map)
			all = append(all, jobRecord{path: f.list.Child(key), fields: fields})
		}
	} else {
		all = []jobRecord{{path: keyed.Path{""}, fields: keyed.As[*keyed.Map](f.values, "")}}
	}
	jobs, _, _ := cron.Shipped(name, text)
	for i, job := range jobs {
		if len(jobs) != len(all) { // some are not installed, so places say nothing
			i = slices.IndexFunc(all, func(r jobRecord) bool { return cron.Job{Map: r.fields}.ID() == job.ID() })
		}
		if i >= 0 {
			f.records = append(f.records, jobRecord{job.ID(), all[i].path, all[i].fields})
		}
	}
	return f, nil
}

func (f *jobFile) isJSON() bool { return strings.EqualFold(path.Ext(f.name), ".json") }

// takeJobs makes the profile's changes in the files that its jobs came from. New
// jobs go into cron/jobs.json.
func (c *capturer) takeJobs() error {
	data, err := c.profile.Read(hermes.JobsFile)
	if err != nil || data == nil {
		return err
	}
	inOrder, _ := cron.Parse(data) // Clean encoded it
	live, base, now := cron.ByID(inOrder), c.base.Jobs(), c.now.Jobs()
	for _, jobs := range []map[string]cron.Job{base, now} {
		for _, job := range jobs {
			c.profile.PortableJob(job)
		}
	}
	c.unanswerJobs(live, base)
	c.keepOrigin(live, now)
	for _, job := range inOrder {
		if provider := job.Text("provider"); provider != now[job.ID()].Text("provider") && provider != base[job.ID()].Text("provider") {
			c.rerouted = append(c.rerouted, job)
		}
	}
	added := slices.DeleteFunc(inOrder, func(job cron.Job) bool {
		c.has = append(c.has, jobPrefix+job.ID())
		return now[job.ID()].Map != nil || base[job.ID()].Map != nil && len(jobEdits(base[job.ID()], job)) == 0
	})

	for _, name := range c.now.JobFiles() {
		f, err := c.readJobFile(name)
		if err != nil {
			return err
		}
		removed := c.editJobs(f, base, now, live)
		if name == hermes.JobsFile && f.list != nil {
			f.add(added)
			added = nil
		}
		if err := c.putJobs(f, removed); err != nil {
			return err
		}
	}
	if len(added) > 0 {
		if len(now) > 0 && c.now.Written.Files[hermes.JobsFile].Exists() {
			return problem.At(c.OnDisk(hermes.JobsFile), 0, "has no list to add the profile's jobs to").Hint(`write it as {"jobs": [...]}`)
		}
		c.put(c.spelling(hermes.JobsFile), cron.Encode(added, time.Time{}))
	}
	return nil
}

// keepOrigin leaves "deliver: origin" to a job that the profile sends to a chat,
// since that already stands for each recipient's own.
func (c *capturer) keepOrigin(live, now map[string]cron.Job) {
	chatless, _, _ := cron.Shipped(hermes.JobsFile, c.rawJobs) // Clean has read them
	for _, job := range chatless {
		for _, key := range []string{"deliver", "failure_deliver"} {
			if job.At(key) == nil && now[job.ID()].Text(key) == "origin" {
				live[job.ID()].Delete(key)
			}
		}
	}
}

// editJobs records the changes to a file's jobs, and returns those to remove.
func (c *capturer) editJobs(f *jobFile, base, now, live map[string]cron.Job) (removed []jobRecord) {
	renamed := false
	for _, r := range f.records {
		was, is, job := base[r.id], now[r.id], live[r.id]
		if job.Map == nil {
			// Hermes's own installer leaves a loose job in its file.
			unloaded := f.name != hermes.JobsFile && c.inProfile(f.name)
			if !unloaded && c.wasRemoved(jobPrefix+r.id, was.Map != nil && len(jobEdits(was, is)) == 0) {
				removed = append(removed, r)
			}
			continue
		}
		if was.Map == nil {
			was = is
		}
		for _, edit := range jobEdits(was, job) {
			key := edit.Path[0]
			if keyed.Equal(is.At(key), edit.Value) {
				continue
			}
			_, asText := r.fields.At(key).(string)
			if key == "schedule" && asText && keyed.As[string](job.Map, key, "kind") != "once" {
				edit.Value = job.ScheduleText()
			}
			f.edits = append(f.edits, keyed.Edit{Path: r.path.Child(key), Value: edit.Value, Delete: edit.Delete})
			if mirror := mirrors[key]; r.fields.At(mirror) != nil {
				f.edits = append(f.edits, keyed.Edit{Path: r.path.Child(mirror), Delete: true})
			}
			renamed = renamed || key == "name"
		}
	}
	// An id that is not written down comes from the job's name and neighbours.
	if len(f.records) > 1 && (renamed || len(removed) > 0) {
		f.pinIDs()
	}
	return removed
}

// mirrors are the fields that repeat another, and go when that one changes.
var mirrors = map[string]string{"skills": "skill", "schedule": "schedule_display"}

// jobEdits returns the authored fields in which job differs from was, both as
// cron.Shipped gives them.
func jobEdits(was, job cron.Job) (edits []keyed.Edit) {
	seen := map[string]bool{}
	for _, change := range changes(nil, was.Authored(), job.Authored()) {
		keys := change.Path[:1]
		if _, isField := keyed.Overlay(was.Map, job.Map).Get(keys...); !isField {
			keys = []string{"model", "provider", "base_url"} // Authored gathers these
		}
		for _, key := range keys {
			value, has := job.Get(key)
			// These are missing where they named the recipient's chat or folder.
			cleanedAway := !has && (strings.HasSuffix(key, "deliver") || key == "workdir")
			if !seen[key] && !cleanedAway && !keyed.Equal(value, was.At(key)) {
				edits = append(edits, keyed.Edit{Path: keyed.Path{key}, Value: value, Delete: !has})
			}
			seen[key] = true
		}
	}
	return edits
}

func (f *jobFile) pinIDs() {
	for _, r := range f.records {
		if r.fields.At("id") == nil {
			f.edits = append(f.edits, keyed.Edit{Path: r.path.Child("id"), Value: r.id})
		}
	}
}

func (f *jobFile) add(jobs []cron.Job) {
	if len(jobs) == 0 {
		return
	}
	f.pinIDs()
	f.values.Apply(f.edits...)
	list := f.values.At(f.list...)
	if byID, ok := list.(*keyed.Map); ok {
		for _, job := range jobs {
			byID.Set(job.ID(), job.Map)
		}
	} else {
		records, _ := list.([]any)
		for _, job := range jobs {
			records = append(records, job.Map)
		}
		list = records
	}
	f.edits = []keyed.Edit{{Path: f.list, Value: list}}
}

// putJobs writes a file with its edits made, and without the removed jobs.
func (c *capturer) putJobs(f *jobFile, removed []jobRecord) error {
	name := c.spelling(f.name)
	if len(removed) > 0 && (f.list == nil || f.name != hermes.JobsFile && len(removed) == len(f.records)) {
		c.files[name] = blob.File{}
		return nil
	}
	for _, r := range slices.Backward(removed) {
		f.edits = append(f.edits, keyed.Edit{Path: r.path, Delete: true})
	}
	if len(f.edits) == 0 {
		return nil
	}
	f.values.Apply(f.edits...)
	root := f.values.At("")
	if f.isJSON() {
		c.put(name, restyle(f.text, root))
		return nil
	}
	doc, err := yamldoc.Parse(f.text)
	if err != nil { // a bare list, which cannot be edited in place
		c.put(name, yamldoc.Encode(keyed.Of("jobs", root)))
		return nil //nolint:nilerr // the file is written anew instead
	}
	for i := range f.edits {
		f.edits[i].Path = f.edits[i].Path[1:]
	}
	text, err := doc.Edit(nil, f.edits...)
	c.put(name, text)
	return err
}
