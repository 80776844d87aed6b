package yamldoc

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// value converts a tree that Node has checked. Aliases become separate copies.
func value(n *yaml.Node) (any, error) {
	n = Target(n)
	if n == nil {
		return nil, nil
	}
	if n.Style&yaml.TaggedStyle != 0 && !slices.Contains(knownTags[n.Kind], n.Tag) {
		return nil, errorAt(n, "unsupported tag; quote a value that starts with !")
	}
	switch n.Kind {
	case yaml.MappingNode:
		return mapping(n)
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			var err error
			if list[i], err = value(item); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return scalar(n)
}

var knownTags = map[yaml.Kind][]string{
	yaml.MappingNode:  {"!!map", "!!set"},
	yaml.SequenceNode: {"!!seq", "!!omap", "!!pairs"},
	yaml.ScalarNode:   {"!!str", "!!null", "!!bool", "!!int", "!!float", "!!timestamp", "!!binary"},
}

func mapping(n *yaml.Node) (*keyed.Map, error) {
	out := &keyed.Map{}
	all := members(n)
	for _, m := range all {
		if !m.isMerge() {
			continue
		}
		for _, source := range slices.Backward(mergeSources(m.value)) {
			if Target(source).Kind != yaml.MappingNode {
				return nil, errorAt(source, "<< needs a mapping or a list of mappings")
			}
			merged, err := mapping(Target(source))
			if err != nil {
				return nil, err
			}
			for k, v := range merged.All() {
				out.Set(k, v)
			}
		}
	}
	for _, m := range all {
		if m.isMerge() {
			continue
		}
		if Target(m.key).Kind != yaml.ScalarNode {
			return nil, errorAt(m.key, "a key cannot be a list or a mapping; quote a value that starts with { or [")
		}
		v, err := value(m.value)
		if err != nil {
			return nil, err
		}
		out.Set(m.name, v)
	}
	return out, nil
}

func scalar(n *yaml.Node) (any, error) {
	if n.Style == 0 {
		v, ok := resolve(n.Value)
		if !ok {
			return nil, errorAt(n, "YAML 1.1 cannot read this value unless it is quoted")
		}
		return v, nil
	}
	v, fits := any(n.Value), true
	switch n.Tag {
	case "!!null":
		v = nil
	case "!!bool":
		v, fits = words[strings.ToLower(n.Value)].(bool)
	case "!!int":
		v, fits = parseInt(n.Value)
	case "!!float":
		v, fits = parseFloat(n.Value)
	}
	if !fits {
		return nil, errorAt(n, "the value does not fit its tag "+n.Tag)
	}
	return v, nil
}

// words are the plain scalars with a meaning of their own, in lower case.
var words = map[string]any{
	"": nil, "~": nil, "null": nil,
	"true": true, "yes": true, "on": true,
	"false": false, "no": false, "off": false,
}

var (
	intPattern = lazy.Regexp(
		`^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)$`)
	floatPattern = lazy.Regexp(
		`^(([-+]?\d[\d_]*\.|\.\d)[\d_]*([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
)

// resolve gives a plain scalar its value, or reports that it can have none.
func resolve(s string) (any, bool) {
	lower := strings.ToLower(s)
	// A word counts in lower case, in upper case or with a capital.
	if v, ok := words[lower]; ok && (s == "" || s[1:] == lower[1:] || s == strings.ToUpper(lower)) {
		return v, true
	}
	switch {
	case intPattern().MatchString(s):
		return parseInt(s)
	case floatPattern().MatchString(s):
		return parseFloat(s)
	}
	return s, s != "=" && s != "<<"
}

// maxDigits is the length beyond which Python refuses to read an integer.
const maxDigits = 4300

func parseInt(s string) (any, bool) {
	if len(s) > maxDigits {
		return nil, false
	}
	s, negative := unsigned(s)
	base := 0 // by prefix
	if strings.Contains(s, ":") {
		base = 10
	}
	sum := new(big.Int)
	for part := range strings.SplitSeq(s, ":") {
		n, ok := new(big.Int).SetString(part, base)
		if !ok {
			return nil, false
		}
		sum.Add(sum.Mul(sum, big.NewInt(60)), n)
	}
	if negative {
		sum.Neg(sum)
	}
	if !sum.IsInt64() {
		return keyed.BigInt(sum.String()), true
	}
	return sum.Int64(), true
}

func parseFloat(s string) (any, bool) {
	s, negative := unsigned(strings.ToLower(s))
	if s == ".inf" || s == ".nan" {
		s = s[1:]
	}
	sum := 0.0
	for part := range strings.SplitSeq(s, ":") {
		f, err := strconv.ParseFloat(part, 64)
		if err != nil && !math.IsInf(f, 0) {
			return nil, false
		}
		sum = sum*60 + f
	}
	if negative {
		sum = -sum
	}
	return sum, true
}

// unsigned strips a number of its sign and underscores.
func unsigned(s string) (digits string, negative bool) {
	return strings.ReplaceAll(strings.TrimLeft(s, "+-"), "_", ""), strings.HasPrefix(s, "-")
}
