package install

import (
	"context"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/soul"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// HasLayerOnly reports whether the profile was made by hand, and a team's layer
// is all that is managed in it. Its Receipt is then nil.
func (p *Profile) HasLayerOnly() bool { return p.state.handMade() }

// planLayer plans a team's layer over a profile that holds no release. Its
// settings arrive as an edit, so that no base holds any of the owner's.
func (p *Profile) planLayer(ctx context.Context, action Action, layer payload.Overrides) (*Plan, error) {
	layer.DefaultAnswers = nil // there is no parameter to answer
	before := p.state
	if before == nil {
		before = &receipt{}
	}
	if action == ActionUpdate && before.Overrides.Equal(layer) && !before.Unsettled && !before.RolledBack && layer.Take == nil {
		return newPlan(action, request{profile: p, after: p.state}), nil
	}
	bases, err := p.bases(p.state)
	if err != nil {
		return nil, err
	}
	rendered, incoming := blob.Memory{}, blob.Tree{}
	if layer.Soul != "" {
		incoming[hermes.SoulFile] = rendered.Add(soul.WithSection(nil, layer.Soul))
	}
	local, _ := p.localConfig() // the edit reports a file that does not parse
	owned := ownedBefore(before, layer, local)
	req := request{profile: p, fromTeam: true, rendered: rendered, compare: reconcile.Input{
		Base: bases, Incoming: incoming, Blobs: blob.Sources{rendered, p.blobs()},
	}}
	if len(before.Overrides.Keys())+len(layer.Keys()) > 0 {
		req.compare.Edits = map[string]reconcile.Edit{hermes.ConfigFile: layerEdit(before.Overrides.Over(owned), layer.Over(owned), owned)}
	}
	if !layer.IsZero() {
		req.installsRelease = true
		req.after = &receipt{HandMade: true, Overrides: layer, Owned: only(owned, layer.Keys()), Receipt: Receipt{InstalledAt: before.InstalledAt}}
	}
	if p.state == nil && req.after == nil {
		return newPlan(action, request{profile: p}), nil
	}
	return newPlan(action, req).compared(ctx)
}

// ownedBefore returns what the owner had at the keys of both layers when they
// first set them, where that did not stand in the layer's way: the same value, a
// blank one, or some of a list's names. It comes back when the key is withdrawn.
func ownedBefore(before *receipt, layer payload.Overrides, local *keyed.Map) *keyed.Map {
	owned, settings, old := before.Owned.Clone(), layer.Over(nil), before.Overrides.Keys()
	for _, key := range layer.Keys() {
		value, has := local.Get(key...)
		wanted := settings.At(key...)
		names, isList := value.([]any)
		switch {
		case !has || key.In(old):
		case keyed.IsBlank(value) || keyed.Equal(value, wanted):
			owned.Apply(keyed.Edit{Path: key, Value: value})
		case isList && hermes.ConfigRules{}.Set(key):
			isOther := func(name any) bool { return !keyed.Contains(keyed.List(wanted), name) }
			owned.Apply(keyed.Edit{Path: key, Value: slices.DeleteFunc(slices.Clone(names), isOther)})
		}
	}
	return owned
}

// only returns the part of a config at the given keys, or nil if there is none.
func only(config *keyed.Map, keys []keyed.Path) *keyed.Map {
	part := &keyed.Map{}
	for _, key := range keys {
		if value, has := config.Get(key...); has {
			part.Apply(keyed.Edit{Path: key, Value: value})
		}
	}
	if part.Len() == 0 {
		return nil
	}
	return part
}

// layerEdit merges the change from one layer to the next into the owner's
// config.yaml, by the rules of an update. A mapping or list that this empties goes,
// unless owned has it.
func layerEdit(old, next, owned *keyed.Map) reconcile.Edit {
	return func(local []byte) ([]byte, []string, error) {
		doc, err := yamldoc.Parse(local)
		if err != nil {
			return nil, nil, problem.New("%w", hermes.InFile(hermes.ConfigFile, err)).Hint("mend the profile's file first")
		}
		mine, base, theirs := doc.Root(), old.Clone(), next.Clone()
		keyed.Walk(next, func(at keyed.Path, v any) bool {
			if value, has := mine.Get(at...); has && len(at) > 0 && keyed.IsBlank(value) && base.At(at...) == nil {
				base.Apply(keyed.Edit{Path: at, Value: value}) // a blank is no choice of the owner's
			}
			_, isMap := v.(*keyed.Map)
			return isMap
		})
		// What is withdrawn is emptied, not removed, so that the owner's part of it stays.
		var emptied []keyed.Path
		keyed.Walk(old, func(at keyed.Path, v any) bool {
			_, isMap := v.(*keyed.Map)
			_, isList := v.([]any)
			_, stays := next.Get(at...)
			_, inMap := theirs.At(at[:max(len(at)-1, 0)]...).(*keyed.Map)
			switch {
			case stays || !inMap:
			case isMap:
				emptied = append(emptied, at)
				theirs.Apply(keyed.Edit{Path: at, Value: &keyed.Map{}})
			case isList && hermes.ConfigRules{}.Set(at):
				emptied = append(emptied, at)
				theirs.Apply(keyed.Edit{Path: at, Value: []any{}})
			}
			return isMap
		})

		edits, _ := merge.Keys(base, mine, theirs, hermes.ConfigRules{})
		merged := mine.Clone()
		merged.Apply(edits...)
		for _, at := range slices.Backward(emptied) {
			if _, wasOwned := owned.Get(at...); !wasOwned && keyed.IsBlank(merged.At(at...)) {
				edits = append(edits, keyed.Edit{Path: at, Delete: true})
				merged.Apply(edits[len(edits)-1])
			}
		}
		if keyed.Equal(merged, mine) {
			return local, nil, nil
		}
		data, err := doc.Edit(nil, edits...)
		return data, nil, err
	}
}
