package install

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// outcome returns a file as the plan leaves it.
func (p *Plan) outcome(name string) ([]byte, error) {
	if p.result != nil {
		for _, s := range p.result.Steps {
			if f := cmp.Or(s.Theirs, s.New); s.Path == name && f.Exists() {
				return blob.Read(p.result, f.ID)
			}
		}
	}
	return p.profile.readLocal(name)
}

// wantedConfig returns the settings that the plan would give a profile without edits.
func (p *Plan) wantedConfig() (*keyed.Map, error) {
	switch {
	case p.after.HandMade:
		return p.after.Overrides.Over(nil), nil
	case !p.installsRelease:
		return p.profile.shippedConfig()
	}
	return readConfig(p.result, p.compare.Incoming[hermes.ConfigFile])
}

// noteOverruled fills in Overruled. It returns the edits that would let the
// team's settings win.
func (p *Plan) noteOverruled() (edits []keyed.Edit, err error) {
	p.Overruled = nil
	if p.after == nil {
		return nil, nil
	}
	if keys := p.after.teamKeys(cmp.Or(p.stamp, p.profile.Manifest)); len(keys) > 0 {
		if edits, err = p.overruledAt(keys); err != nil {
			return nil, err
		}
	}
	if section := p.after.Overrides.Soul; section != "" {
		data, err := p.outcome(hermes.SoulFile)
		if err != nil {
			return nil, err
		}
		if _, has := soul.Split(data); has != section {
			p.Overruled = append(p.Overruled, payload.SoulKey)
		}
	}
	return edits, nil
}

func (p *Plan) overruledAt(keys []keyed.Path) (edits []keyed.Edit, err error) {
	wanted, err := p.wantedConfig()
	if errors.Is(err, fs.ErrNotExist) { // doctor reports a base that is gone
		wanted, err, keys = p.after.Overrides.Over(nil), nil, p.after.Overrides.Keys()
	}
	if err != nil {
		return nil, err
	}
	data, err := p.outcome(hermes.ConfigFile)
	if err != nil {
		return nil, err
	}
	local, _ := yamldoc.ParseMap(data) // in one that does not parse, no setting is in force
	for _, key := range keys {
		edit := keyed.Edit{Path: key, Value: wanted.At(key...)}
		if slices.Equal(key, hermes.SkillDirsKey) { // the team's folders join the others
			list := slices.Clone(keyed.List(local.At(key...)))
			missing := slices.DeleteFunc(keyed.List(p.after.Overrides.Over(nil).At(key...)), func(dir any) bool { return keyed.Contains(list, dir) })
			if len(missing) == 0 {
				continue
			}
			edit.Value = slices.Concat(list, missing)
		}
		if !keyed.Equal(local.At(key...), edit.Value) {
			p.Overruled, edits = append(p.Overruled, key.String()), append(edits, edit)
		}
	}
	return edits, nil
}

// take has the team's values win at the keys, and under them, where a local edit
// overrules one. compare gives the plan that compares the release, if p does not.
func (p *Plan) take(ctx context.Context, keys []string, compare func() (*Plan, error)) (*Plan, error) {
	edits, err := p.noteOverruled()
	isTaken := func(key string) bool {
		return slices.ContainsFunc(keys, func(taken string) bool { return keyed.Within(key, taken) })
	}
	if err != nil || !slices.ContainsFunc(p.Overruled, isTaken) {
		return p, err
	}
	if !p.installsRelease {
		if p, err = compare(); err != nil {
			return nil, err
		}
	}
	wanted, err := p.wantedConfig()
	if err != nil {
		return nil, err
	}
	edits = slices.DeleteFunc(edits, func(e keyed.Edit) bool { return !isTaken(e.Path.String()) })
	for i, e := range edits {
		// Half of one model and half of another could send a key to the wrong address.
		if top := e.Path[:1]; (hermes.ConfigRules{}).Whole(top, nil, nil, nil) {
			edits[i] = keyed.Edit{Path: top, Value: wanted.At(top...)}
		}
	}
	if len(edits) > 0 {
		p.editConfig(takeEdit(edits))
		p.displaces = hermes.ConfigFile
	}
	p.compare.TakeSection = isTaken(payload.SoulKey)
	if _, err := p.compared(ctx); err != nil {
		return nil, err
	}
	_, err = p.noteOverruled()
	return p, err
}

func takeEdit(edits []keyed.Edit) reconcile.Edit {
	return func(local []byte) ([]byte, []string, error) {
		doc, err := yamldoc.Parse(local)
		if err != nil {
			return nil, nil, hermes.InFile(hermes.ConfigFile, err)
		}
		var notes []string
		for _, e := range edits {
			notes = append(notes, "the team's "+e.Path.String()+" replaces yours; "+format.SavedInHistory)
		}
		data, err := doc.Edit(nil, edits...)
		return data, slices.Compact(notes), err
	}
}
