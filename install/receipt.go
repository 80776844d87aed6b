package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// The state of a profile, as docs/formats.md describes it.
const (
	stateDir    = hermes.DistroState
	receiptFile = "receipt.json"
	stateFormat = 1
	// answersFormat marks a record that holds answers, which a program that knows
	// only stateFormat would drop.
	answersFormat = 2
	// layersFormat marks one that holds more of a team than its settings, or no release.
	layersFormat = 3
	newestFormat = layersFormat
)

// Receipt says which release a profile holds.
type Receipt struct {
	distro.Origin
	// InstalledAt is when the release was installed, in RFC 3339 form.
	InstalledAt string `json:"installed_at"`
	// RolledBack says that a rollback pinned this version.
	RolledBack bool `json:"rolled_back,omitempty"`
}

// receipt is the stored form. The bases are stored separately, so that checking
// for an update costs the same for any number of files.
type receipt struct {
	Format int `json:"format"`
	Receipt
	// Change is the history entry that wrote the receipt.
	Change int `json:"change"`
	// Bases is the object that lists what was shipped at each path.
	Bases blob.ID `json:"bases"`
	// Objects are the bases that no commit holds, such as the merged MCP config.
	Objects []blob.ID `json:"objects,omitempty"`
	// Overrides are laid over each release.
	Overrides payload.Overrides `json:"overrides,omitzero"`
	// Answers are the recipient's, by parameter. UnusedAnswers names those that
	// this release could not take.
	Answers       map[string]string `json:"answers,omitempty"`
	UnusedAnswers []string          `json:"unused_answers,omitempty"`
	// TeamAnswers are those of Overrides that are in force, by parameter.
	TeamAnswers map[string]string `json:"team_answers,omitempty"`
	// Resumed are the ids of the jobs that Overrides has enabled, and does not enable again.
	Resumed []string `json:"resumed,omitempty"`
	// HandMade says that there is no release, only Overrides. Owned are the owner's
	// values that come back when Overrides no longer sets their keys.
	HandMade bool       `json:"hand_made,omitempty"`
	Owned    *keyed.Map `json:"owned,omitempty"`
	// Unsettled says that some of the release's changes are yet to be merged.
	Unsettled bool `json:"unsettled,omitempty"`
	// Adopted says that Hermes made this installation.
	Adopted bool `json:"adopted,omitempty"`
}

// format returns the lowest format in which no older program would drop or misread
// a part of the receipt, which may be nil. Every record's format comes from here.
func (r *receipt) format() int {
	switch {
	case r == nil:
		return stateFormat
	case r.HandMade || !r.Overrides.OnlySettings():
		return layersFormat
	case r.hasAnswers():
		return answersFormat
	}
	return stateFormat
}

// sameLayers reports whether both lay the same things over a release.
func (r *receipt) sameLayers(other *receipt) bool {
	return r.Overrides.Equal(other.Overrides) && maps.Equal(r.Answers, other.Answers)
}

// The following methods read a receipt that may be nil.

func (r *receipt) origin() *distro.Origin {
	if r == nil || r.HandMade {
		return nil
	}
	return new(r.Origin)
}

func (r *receipt) hasAnswers() bool { return r != nil && len(r.Answers) > 0 }

func (r *receipt) handMade() bool { return r != nil && r.HandMade }

func (r *receipt) hasSoul() bool { return r != nil && r.Overrides.Soul != "" }

func (r *receipt) resumed() []string {
	if r == nil {
		return nil
	}
	return r.Resumed
}

func (r *receipt) changeNumber() int {
	if r == nil {
		return 0
	}
	return r.Change
}

// readReceipt returns nil if there is none.
func (p *Profile) readReceipt() (*receipt, error) {
	r := &receipt{}
	if err := p.readState(receiptFile, r); err != nil {
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return nil, err
	}
	return r, nil
}

func (p *Profile) readState(name string, v any) error {
	file := p.path(stateDir + "/" + name)
	data, err := blob.ReadPath(file)
	if err == nil {
		data, err = p.wholeRecord(name, data)
	}
	if err != nil {
		return err
	}
	return decodeState(file, data, v)
}

// decodeState reads a receipt or a history entry whose format is known.
func decodeState(file string, data []byte, v any) error {
	var head struct{ Format int }
	err := json.Unmarshal(data, &head)
	switch {
	case err != nil:
	case head.Format > newestFormat:
		return problem.New("%s has format %d, and this hermes-distro knows none above %d", file, head.Format, newestFormat).
			Hint("upgrade hermes-distro")
	case head.Format < 1:
		err = errors.New("it names no format")
	default:
		err = json.Unmarshal(data, v)
	}
	if err != nil {
		return damaged(file, err)
	}
	return nil
}

func damaged(file string, cause error) error {
	return problem.New("%s is %w: %s", file, blob.ErrDamaged, cause.Error()).
		Hint("move the profile's %s folder away, then install its source again with --force; your edits are kept", stateDir)
}

func encodeState(v any) []byte {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		panic(err) // the state's types hold nothing that JSON cannot
	}
	return append(data, '\n')
}

// encodeBases gives the object that a receipt's Bases names.
func encodeBases(bases blob.Tree) []byte {
	data, _ := json.Marshal(bases) // strings, numbers and booleans cannot fail
	return data
}

// bases returns what was shipped at each path. It is empty for a nil receipt.
func (p *Profile) bases(r *receipt) (blob.Tree, error) {
	if r == nil || r.HandMade && r.Bases.IsZero() {
		return blob.Tree{}, nil
	}
	if r == p.state && p.adopted != nil {
		return p.adopted, nil
	}
	var bases blob.Tree
	data, err := blob.Read(txn.Objects(p.Dir, stateDir), r.Bases)
	if err == nil {
		err = json.Unmarshal(data, &bases)
	}
	if errors.Is(err, blob.ErrDamaged) {
		err = errors.New("its content does not have that id")
	}
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable && !errors.Is(err, fs.ErrNotExist) {
		return nil, cmp.Or(p.linkedState(), err)
	}
	if err != nil {
		return nil, cmp.Or(p.linkedState(), damaged(p.path(stateDir+"/"+txn.ObjectName(r.Bases)), err))
	}
	return bases, nil
}
