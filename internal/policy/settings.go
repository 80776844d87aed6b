package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes/setting"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/strict"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// allowedValues is one key of settings.
type allowedValues struct {
	key    keyed.Path
	values []any
	line   int
}

// parseSettings takes dotted keys, and nested ones as config.yaml has them.
func parseSettings(file *strict.File, settings *keyed.Map, data []byte) (all []allowedValues, err error) {
	root, err := yamldoc.Node(data)
	if err != nil || settings.Len() == 0 {
		return nil, err
	}
	for _, typed := range keyed.Leaves(settings) {
		a := allowedValues{key: strings.Split(typed.String(), "."), values: keyed.List(settings.At(typed...))}
		node := root
		for _, name := range append(file.Typed(Settings), typed...) {
			for _, e := range yamldoc.Entries(node) {
				if e.Key.Value == name {
					node, a.line = e.Value, e.Line
				}
			}
		}
		if slices.Contains(a.key, "") || strings.ContainsAny(typed.String(), "* ") {
			return nil, file.At(keyed.Path{Settings}, "%q is not a key of config.yaml", typed).Hint("name one key in full, as in: approvals.mode: [manual, smart]")
		}
		if lower := strings.Split(strings.ToLower(typed.String()), "."); setting.Config().Lookup(a.key).Level == "" && setting.Config().Lookup(lower).Level != "" {
			a.key = lower
		}
		all = append(all, a)
	}
	return all, nil
}

// inForce returns a key's value, or else Hermes's default, which is nil if it is not known.
func inForce(config *keyed.Map, key keyed.Path) (value any, set bool) {
	if value, set = config.Get(key...); set {
		return value, true
	}
	return setting.Config().Defaults().At(key...), false
}

// settingsIn judges the keys whose values change, or with whole all of them.
func (p *Policy) settingsIn(c config, whole bool) (found []Breach) {
	for _, a := range p.settings {
		was, _ := inForce(c.before, a.key)
		now, set := inForce(c.after, a.key)
		if !whole && keyed.Equal(was, now) || keyed.Contains(a.values, now) {
			continue
		}
		state := "is " + review.Inline(secrets.Mask(a.key, now))
		switch {
		case !set && now == nil:
			state = "is not set"
		case !set:
			state = fmt.Sprintf("is not set, so it %s by default", state)
		}
		allowed := make([]string, len(a.values))
		for i, v := range a.values {
			allowed[i] = review.Inline(secrets.Mask(a.key, v))
		}
		b := p.breach(Settings, a.key.String(), c.path, "%s %s; the allowed values are [%s]", a.key, state, strings.Join(allowed, ", "))
		b.Line = a.line
		found = append(found, b)
	}
	return found
}
