package setting

import (
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

var (
	word      = lazy.Regexp(`^\w[\w.+-]*$`)
	modelName = lazy.Regexp(`^[\w@~][\w.+/:@-]*$`)
)

// Expands reports whether Hermes fills a variable into v. It does so in every
// string of a config, so that any of them could carry a key away.
func Expands(v any) bool { return strings.Contains(string(keyed.JSON(v)), "${") }

// Allows reports whether the key is harmless with this value. The types are bool,
// number, word, text and model; any other stands for itself. config is the
// config.yaml in force.
func (e Entry) Allows(v any, config *keyed.Map) bool {
	return e.Level == Harmless && slices.ContainsFunc(e.types, func(kind string) bool {
		switch v := v.(type) {
		case nil:
			return true
		case bool:
			return kind == "bool"
		case int64, float64:
			return kind == "number"
		case string:
			return v == "" || !Expands(v) && textIs(kind, v, config)
		}
		return false
	})
}

// IsModel reports whether the key names a model.
func (e Entry) IsModel() bool { return slices.Contains(e.types, "model") }

func textIs(kind, text string, config *keyed.Map) bool {
	switch kind {
	case "bool", "number":
		return false
	case "text":
		return true
	case "word": // some become part of a path or an address
		return word().MatchString(text) && !strings.Contains(text, "..")
	case "model":
		return modelName().MatchString(text) && !strings.Contains(text, "..") && !choosesProvider(text, config)
	}
	return text == kind
}

// choosesProvider reports whether a model's name can also choose who serves it: as
// PROVIDER:NAME, as PROVIDER/NAME for a provider of the config, as an alias, or as
// a preset of the provider moa.
func choosesProvider(name string, config *keyed.Map) bool {
	beforeColon, _, hasColon := strings.Cut(name, ":")
	if hasColon && !strings.ContainsAny(beforeColon, "/0123456789") { // no built-in provider's id has those
		return true
	}
	known := slices.Concat(
		keyed.As[*keyed.Map](config, "providers").Keys(),
		keyed.As[*keyed.Map](config, "model_aliases").Keys(),
		keyed.As[*keyed.Map](config, "model", "aliases").Keys())
	for _, v := range keyed.List(config.At("custom_providers")) {
		entry, _ := v.(*keyed.Map)
		known = append(known, entry.Text("name"))
	}
	beforeSlash, _, _ := strings.Cut(name, "/")
	usesMoA := false
	keyed.Walk(config, func(path keyed.Path, v any) bool {
		usesMoA = usesMoA || providerKeys.Match(path) && strings.EqualFold(strings.TrimSpace(keyed.Text(v)), "moa")
		return true
	})
	return usesMoA || slices.ContainsFunc(known, func(k string) bool {
		return strings.EqualFold(k, name) || strings.EqualFold(k, beforeColon) || strings.EqualFold(k, beforeSlash)
	})
}

var providerKeys = keyed.Glob("**.*provider")

// IsDefault reports whether v, or all that a mapping sets, is Hermes's default.
func (t *Table) IsDefault(path keyed.Path, v any) bool {
	stock, known := t.Defaults().Get(path...)
	m, isMap := v.(*keyed.Map)
	if _, isSection := stock.(*keyed.Map); !isMap || !isSection {
		return known && keyed.Equal(stock, v)
	}
	return !slices.ContainsFunc(m.Keys(), func(key string) bool { return !t.IsDefault(path.Child(key), m.At(key)) })
}

// Change is a key's value before and after. Where the key is not set, the value is
// its default, or else nil.
type Change struct {
	Path     keyed.Path
	Old, New any
	Removed  bool
	Config   *keyed.Map // config.yaml after the change
}

// Narrows reports whether a change only takes away, by one of the key's orders:
//
//	a<b<c           a move to the right; the last is safe whatever came before
//	fewer, more     a list that loses items, or gains them
//	fewer-but-some  fewer, where an empty list lifts the limit
//	tools           fewer, for toolsets
//	larger, smaller a number above 0, since 0 often means no limit
//	off-switch      a mapping that changes only by "enabled: false"
//	unset           the key is removed
func (e Entry) Narrows(c Change) bool {
	return slices.ContainsFunc(e.orders, c.narrowsBy)
}

func (c Change) narrowsBy(order string) bool {
	was, wasList := c.Old.([]any)
	now, isList := c.New.([]any)
	fewer := wasList && isList && len(now) < len(was) && holdsAll(was, now)
	switch order {
	case "unset":
		return c.Removed
	case "fewer":
		return fewer || isList && len(now) == 0 && !c.Removed
	case "fewer-but-some":
		return fewer && !slices.ContainsFunc(now, isVague) && len(now) > 0
	case "tools":
		return fewer && c.keepsToolLimits(was, now)
	case "more":
		// A platform's list may be set in another place, which a new one would hide.
		wasEmpty := c.Old == nil && usualSpelling(c.Path)[0] != "platforms"
		return isList && (wasList || wasEmpty) && holdsAll(now, was) && !slices.ContainsFunc(now, isVague)
	case "larger":
		return number(c.Old) > 0 && number(c.New) > number(c.Old)
	case "smaller":
		return number(c.New) > 0 && number(c.New) < number(c.Old)
	case "off-switch":
		old, _ := c.Old.(*keyed.Map)
		return keyed.Equal(c.New, keyed.Overlay(old, keyed.Of("enabled", false)))
	}
	steps := strings.Split(order, "<")
	from, to := step(steps, c.Old), step(steps, c.New)
	return to == len(steps)-1 && !c.Removed || from >= 0 && to > from || len(steps) == 1 && to == 0 && from < 0
}

// step returns the place of v in an order, or -1.
func step(steps []string, v any) int {
	return slices.IndexFunc(steps, func(s string) bool {
		switch s {
		case "true", "false": // in quotes, both are true to many of Hermes's readers
			return v == any(s == "true")
		case "off":
			return v == false || v == "off"
		}
		return v == strings.Trim(s, `"`)
	})
}

// isVague reports whether a list's item could read as empty, or break its reader.
func isVague(item any) bool {
	return strings.Trim(keyed.Text(item), " \t,") == "" || Expands(item)
}

func holdsAll(list, items []any) bool {
	return !slices.ContainsFunc(items, func(item any) bool {
		return !keyed.Contains(list, item)
	})
}

func number(v any) float64 {
	if n, ok := v.(int64); ok {
		return float64(n)
	}
	n, _ := v.(float64)
	return n
}

// keepsToolLimits reports whether a shorter list of toolsets gives fewer tools.
// Hermes adds every MCP server to a list that names none and lacks no_mcp, and adds
// some of its own tools to a list that names only bundles.
func (c Change) keepsToolLimits(was, now []any) bool {
	limitsServers := func(item any) bool {
		server := keyed.As[*keyed.Map](c.Config, hermes.ServersKey, keyed.Text(item))
		return item == "no_mcp" || server != nil && server.Switch("enabled", true)
	}
	isToolset := func(item any) bool {
		name := keyed.Text(item)
		return !isVague(item) && !limitsServers(item) && !strings.HasPrefix(name, "hermes-") && name != "all" && name != "*"
	}
	return slices.ContainsFunc(now, isToolset) &&
		slices.Contains(now, "no_mcp") == slices.Contains(was, "no_mcp") &&
		slices.ContainsFunc(now, limitsServers) == slices.ContainsFunc(was, limitsServers)
}
