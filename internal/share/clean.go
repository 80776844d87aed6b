package share

import (
	"bytes"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// Clean makes the settings among Files fit to share, and keeps their comments.
// Inline keys become ${NAME}; chats and this machine's paths go; jobs lose their
// run state and are paused. A file that does not parse is an error, since
// nothing could be taken out of it.
func (p *Profile) Clean(scanner *secrets.Scanner) error {
	env, err := p.env()
	if err != nil {
		return err
	}
	rewriter := scanner.Rewriter(env)
	for _, name := range []string{hermes.ConfigFile, hermes.MCPFile, hermes.ProfileFile, hermes.ManifestFile, hermes.JobsFile} {
		if !p.Files[name].Exists() {
			continue
		}
		data, err := p.Read(name)
		if err != nil {
			return err
		}
		if name == hermes.MCPFile && len(bytes.TrimSpace(text.Decode(data))) == 0 {
			continue // it holds nothing, although it is no JSON
		}
		switch name {
		case hermes.JobsFile:
			data, err = p.cleanJobs(data)
		case hermes.MCPFile:
			data, err = p.cleanJSON(name, data)
		default:
			data, err = p.cleanYAML(name, data)
		}
		if err == nil && (name == hermes.ConfigFile || name == hermes.MCPFile) {
			var found []secrets.Variable
			data, found, err = rewriter.Rewrite(name, data)
			p.declare(found)
		}
		if err != nil {
			return err
		}
		p.Put(name, data)
	}
	return nil
}

func (p *Profile) declare(found []secrets.Variable) {
	for _, v := range found {
		if !slices.ContainsFunc(p.Variables, func(known secrets.Variable) bool { return known.Name == v.Name }) {
			p.Variables = append(p.Variables, v)
		}
	}
}

func (p *Profile) cleanYAML(name string, data []byte) ([]byte, error) {
	doc, err := yamldoc.Parse(data)
	if err == nil && len(doc.Duplicates()) > 0 { // a shadowed value would travel unseen
		if data, err = doc.WithoutDuplicates(); err == nil {
			doc, err = yamldoc.Parse(data)
		}
	}
	if err != nil {
		return nil, unparsed(name, err)
	}
	edits := p.record(name, 0, p.personal(name, doc.Root()))
	if len(edits) == 0 {
		return data, nil
	}
	return doc.Edit(nil, edits...)
}

func (p *Profile) cleanJSON(name string, data []byte) ([]byte, error) {
	root, err := keyed.ParseJSON(data)
	if err != nil {
		return nil, unparsed(name, err)
	}
	config := keyed.Of(hermes.ServersKey, root) // where its settings would be in config.yaml
	edits := p.record(name, 1, p.personal(hermes.ConfigFile, config))
	if len(edits) == 0 {
		return data, nil
	}
	config.Apply(edits...)
	root, _ = config.Get(hermes.ServersKey)
	return keyed.JSON(root), nil
}

func unparsed(name string, err error) error {
	line, message := keyed.Explain(err)
	return problem.At(name, line, "does not parse, so what is private cannot be taken out: %s", message).
		Hint("correct the file in the profile, and try again")
}

// record notes the changes to a file, and returns their edits in an order in
// which no removal shifts a list under a later one. The first depth keys of
// each path are not in the file.
func (p *Profile) record(name string, depth int, changes []change) []keyed.Edit {
	var edits []keyed.Edit
	for _, c := range changes {
		p.Changes = append(p.Changes, problem.Omission{Path: name, Reason: c.Path[depth:].String() + ": " + c.what})
		edits = append(edits, c.Edit)
	}
	slices.Reverse(edits)
	return edits
}

// Portable returns the values of a config.yaml without what Clean would take out
// of it, keys aside.
func (p *Profile) Portable(config *keyed.Map) *keyed.Map {
	config = config.Clone()
	for _, c := range slices.Backward(p.personal(hermes.ConfigFile, config)) {
		config.Apply(c.Edit)
	}
	return config
}

func (p *Profile) cleanJobs(data []byte) ([]byte, error) {
	jobs, dropped, err := cron.Shipped(hermes.JobsFile, data)
	if err != nil && !errors.Is(err, cron.ErrNoJob) {
		return nil, err
	}
	for _, f := range dropped {
		p.Changes = append(p.Changes, problem.Omission{Path: hermes.JobsFile, Reason: cron.Describe(f)})
	}
	for _, job := range jobs {
		if p.PortableJob(job) {
			p.Changes = append(p.Changes, problem.Omission{Path: hermes.JobsFile, Reason: "job " + job.ID() + ": " + shortened})
		}
		job.Disable() // Hermes's own installer and importer run whatever is not paused
	}
	return cron.Encode(jobs, time.Time{}), nil
}

// PortableJob takes the user's home out of a job's text, and reports whether it
// was there.
func (p *Profile) PortableJob(job cron.Job) (changed bool) {
	for _, key := range slices.Concat(cron.TextFields(), cron.ScriptFields()) {
		old := keyed.As[string](job.Map, key)
		short := p.shorten(old, "$HERMES_HOME", "~")
		if rel, ok := below(filepath.Join(p.dir, hermes.ScriptsDir), old); ok && slices.Contains(cron.ScriptFields(), key) {
			short = path.Clean(rel)
		}
		if short != old {
			job.Set(key, short)
			changed = true
		}
	}
	return changed
}
