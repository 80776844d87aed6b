package install

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// "hermes profile export" packs the state folder, but nothing that is named .env.
// So whatever holds a key is kept in a folder of that name, laid out like the
// state folder itself. A rename and "hermes backup" still carry it along.
const (
	privateDir = txn.PrivateDir
	// privateFormat marks a record that needs something in privateDir, so that
	// a program that would not look there refuses it.
	privateFormat = 2
	scannedFile   = "scanned.json"
)

// scanned says up to which change the state has been searched for keys.
type scanned struct {
	Format int `json:"format"`
	Change int `json:"change"`
}

func private(name string) string { return privateDir + "/" + name }

// wholeRecord returns the full form of a record that is stored without its keys.
// A profile from one of Hermes's archives has none, and makes do with data.
func (p *Profile) wholeRecord(name string, data []byte) ([]byte, error) {
	var head struct{ Private bool }
	_ = json.Unmarshal(data, &head) // the caller reports a record that does not parse
	if !head.Private {
		return data, nil
	}
	whole, err := blob.ReadPath(p.path(stateDir + "/" + private(name)))
	if errors.Is(err, fs.ErrNotExist) {
		return data, nil
	}
	return whole, err
}

func (p *Profile) scannedUpTo() int {
	var s scanned
	_ = p.readState(scannedFile, &s) // without it, everything is scanned
	return s.Change
}

// hideNewKeys runs hideKeys if there are changes that it has not seen: one just
// made, or those of an earlier version or a killed process. It takes the lock.
func (p *Profile) hideNewKeys(ctx context.Context) error {
	numbers, err := p.numbers()
	switch {
	case len(numbers) == 0 || slices.Max(numbers) <= p.scannedUpTo():
		return err
	case p.IsLibrary(): // Hermes exports none
		return nil
	case txn.Pending(p.Dir, stateDir): // whoever finishes that change comes here too
		return nil
	}
	dir, err := p.lock(ctx)
	if err != nil {
		return err
	}
	defer dir.Close()
	return p.hideKeys(ctx, dir)
}

// hideKeys moves the state that holds keys into privateDir. The records are
// marked before their objects move and scannedFile is written last, so after a
// kill at any step the state is whole, and the work is taken up again.
func (p *Profile) hideKeys(ctx context.Context, dir *txn.Dir) error {
	current, errReceipt := p.readReceipt()
	entries, damage, errHistory := p.soundEntries()
	if err := errors.Join(errReceipt, errHistory); err != nil || len(entries) == 0 {
		return err
	}
	search, err := p.newKeySearch()
	if err != nil {
		return err
	}
	hidden, moves, err := search.objects(ctx, entries)
	if err != nil {
		return err
	}
	rescued, err := search.rescued(ctx)
	if err != nil {
		return err
	}

	records := privateRecords{hidden: hidden, search: search, needed: map[string]bool{}}
	for _, e := range entries {
		records.addEntry(ctx, e)
	}
	if current != nil {
		records.addReceipt(ctx, current)
	}
	if err := dir.Write(slices.DeleteFunc(records.list, p.isWritten)...); err != nil {
		return err
	}
	for _, m := range append(moves, rescued...) {
		if err := dir.Move(m.from, m.to); err != nil {
			return err
		}
	}
	var last []txn.Record
	for _, name := range slices.Concat(p.stateFiles(privateDir), p.stateFiles(private(historyDir)), p.stateFiles(private(objectsDir))) {
		if !records.needed[name] && damage == nil { // a damaged entry may need any of them
			last = append(last, txn.Record{Name: name})
		}
	}
	done := scanned{Format: stateFormat, Change: entries[len(entries)-1].Number}
	return dir.Write(append(last, txn.Record{Name: scannedFile, Data: encodeState(done)})...)
}

func (p *Profile) isWritten(r txn.Record) bool {
	data, err := blob.ReadPath(p.path(stateDir + "/" + r.Name))
	return err == nil && bytes.Equal(data, r.Data)
}

// stateFiles lists the files in a folder of the state, by their names in the state.
func (p *Profile) stateFiles(folder string) (names []string) {
	entries, _ := os.ReadDir(p.path(stateDir + "/" + folder)) // as a rule, a failure means that there is none
	for _, e := range entries {
		if e.Type().IsRegular() {
			names = append(names, path.Join(folder, e.Name()))
		}
	}
	return names
}

// privateRecords gathers the records that need privateDir, in their new form.
type privateRecords struct {
	search *keySearch
	hidden map[blob.ID]bool
	list   []txn.Record
	needed map[string]bool // the files of privateDir that are in use
}

func (r *privateRecords) addEntry(ctx context.Context, e *entry) {
	e.Format = max(e.Format, privateFormat)
	var public any
	if r.search.inOverrides(ctx, e.Before) || r.search.inOverrides(ctx, e.After) {
		rest := *e
		rest.Before, rest.After = e.Before.withoutConfig(), e.After.withoutConfig()
		public = struct {
			*entry
			Private bool `json:"private"`
		}{&rest, true}
	}
	r.add(entryFile(e.Number), e, public, e.needs())
}

func (r *privateRecords) addReceipt(ctx context.Context, current *receipt) {
	current.Format = max(current.Format, privateFormat)
	var public any
	if r.search.inOverrides(ctx, current) {
		public = struct {
			*receipt
			Private bool `json:"private"`
		}{current.withoutConfig(), true}
	}
	r.add(receiptFile, current, public, current.Objects)
}

// add takes a record that needs a hidden object, or that holds a key itself, in
// which case public is its form without it. Any other record stays as it is.
func (r *privateRecords) add(name string, whole, public any, needs []blob.ID) {
	needsHidden := false
	for _, id := range needs {
		if r.hidden[id] {
			needsHidden, r.needed[private(txn.ObjectName(id))] = true, true
		}
	}
	switch {
	case public != nil:
		r.needed[private(name)] = true
		r.list = append(r.list, txn.Record{Name: private(name), Data: encodeState(whole)}, txn.Record{Name: name, Data: encodeState(public)})
	case needsHidden:
		r.list = append(r.list, txn.Record{Name: name, Data: encodeState(whole)})
	}
}

func (r *receipt) withoutConfig() *receipt {
	if r == nil {
		return nil
	}
	rest := *r
	rest.Overrides.Config, rest.Owned = nil, nil
	return &rest
}
