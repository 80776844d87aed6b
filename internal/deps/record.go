package deps

import (
	"cmp"
	"io/fs"
	"os"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// record adds the steps that write the manifest and the lock.
func (p *Plan) record() error {
	c, pins := p.change, p.change.nextPins()
	var arriving []string
	for _, name := range p.compare.Incoming.Paths() {
		if p.compare.Base[name].Exists() {
			continue
		}
		for _, pin := range pins {
			if s := skillAt(pin, name); s != nil {
				name = s.Folder
			}
		}
		arriving = append(arriving, name)
	}
	var lock []byte
	if len(pins) > 0 {
		lock, arriving = lockOf(pins).Marshal(), append(arriving, hermes.LockFile)
	}
	edits := editor{c.editor.values.Clone(), slices.Clone(c.editor.edits)}
	edits.own(c.manifest.DistributionOwned, arriving, func(entry string) bool {
		return entry == hermes.LockFile && lock == nil || p.empties(entry)
	})

	p.made = blob.Memory{}
	if len(edits.edits) > 0 {
		text, err := c.doc.Edit(nil, edits.edits...)
		if err != nil {
			return err
		}
		p.write(c.manifestFile, text, c.notes)
	}
	p.write(hermes.LockFile, lock, nil)
	return nil
}

// empties reports whether the plan removes the last file at or below a path.
func (p *Plan) empties(entry string) bool {
	removed := map[string]bool{}
	for _, s := range p.Steps {
		if s.New.Exists() && blob.Within(s.Path, entry) {
			return false
		}
		if name := cmp.Or(s.From, s.Path); s.Writes() && blob.Within(name, entry) {
			removed[name] = true
		}
	}
	if len(removed) == 0 {
		return false
	}
	stays := fs.WalkDir(os.DirFS(p.Dir), entry, func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && !removed[name] && !hermes.IsCache(name) {
			return fs.ErrExist
		}
		return err
	})
	return stays == nil
}

// write adds a step that gives the manifest or the lock a text or, for nil, removes it.
func (p *Plan) write(name string, text []byte, notes []string) {
	s := reconcile.Step{Path: name, Kind: reconcile.Updated, Notes: notes}
	old, existed := p.change.texts[name]
	if existed == (text != nil) && merge.SameText(old, text) {
		return
	}
	if existed {
		s.Old = p.made.Add(old)
		if info, err := os.Lstat(p.change.dir.OnDisk(name)); err == nil {
			s.Old.Exec = info.Mode()&0o100 != 0
		}
	} else {
		s.Kind = reconcile.Added
	}
	if text != nil {
		s.New = p.made.Add(text)
		s.New.Exec = s.Old.Exec
	} else {
		s.Kind = reconcile.Removed
	}
	p.Steps = append(p.Steps, s)
}
