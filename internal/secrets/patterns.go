package secrets

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// ruleSet is every rule, indexed by keyword.
type ruleSet struct {
	rules    []*rule
	keywords literals
	owner    []int // the rule of each keyword
	discord  int   // the rule of discordKeyword
}

var patterns = sync.OnceValue(func() *ruleSet {
	c := &ruleSet{rules: slices.Concat(agentRules(), importedRules())}
	for i, r := range c.rules {
		for _, keyword := range r.keywords {
			if keyword == discordKeyword {
				c.discord = i
				continue
			}
			c.keywords.add(strings.ToLower(keyword))
			c.owner = append(c.owner, i)
		}
	}
	return c
})

type span struct{ start, end int }

// search tries each rule around its keywords only, which is what makes
// hundreds of expressions affordable.
func (c *ruleSet) search(path, text string) []hit {
	// In a JSON string a key can follow \n, which would hide the start of its word.
	text = escapes().Replace(text)
	windows := map[int][]span{}
	mark := func(rule, at int) {
		list := windows[rule]
		if n := len(list) - 1; n >= 0 && at-reachBack <= list[n].end {
			list[n].end = windowEnd(text, max(at+reachOn, list[n].end))
			return
		}
		windows[rule] = append(list, span{windowStart(text, at-reachBack), windowEnd(text, at+reachOn)})
	}
	lower := []byte(text)
	for i, b := range lower {
		switch {
		case 'A' <= b && b <= 'Z':
			lower[i] |= 0x20
		case b == '.' && i+7 < len(text) && text[i+7] == '.':
			mark(c.discord, i)
		}
	}
	for at, keyword := range c.keywords.in(string(lower)) {
		mark(c.owner[keyword], at)
	}

	var hits []hit
	for _, i := range slices.Sorted(maps.Keys(windows)) {
		r := c.rules[i]
		if r.path != nil && !r.path().MatchString(path) {
			continue
		}
		var found []span
		for _, w := range windows[i] {
			found = append(found, r.find(text, w)...)
		}
		if found == nil {
			continue
		}
		level := r.level
		if slices.ContainsFunc(r.needs, func(part *rule) bool { return !part.expr().MatchString(text) }) {
			level = warn
		}
		for _, at := range found {
			hits = append(hits, hit{
				span: at, value: text[at.start:at.end], level: level, rule: "secret-" + r.name,
				what: "a value that looks like a secret (" + strings.ReplaceAll(r.name, "-", " ") + ")",
			})
		}
	}
	return hits
}

var escapes = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\n`, "  ", `\r`, "  ", `\t`, "  ", `\"`, ` "`)
})

// A window reaches this far around a keyword, and then on to the end of a word
// that it would cut, up to longestKey.
const (
	reachBack  = 64
	reachOn    = 160
	longestKey = 8 << 10
)

func inWord(c byte) bool { return c > ' ' && c < 0x7f && c != '"' }

func windowStart(text string, at int) int {
	at = max(at, 0)
	for limit := max(at-512, 0); at > limit && inWord(text[at-1]); {
		at--
	}
	return at
}

func windowEnd(text string, at int) int {
	at = min(at, len(text))
	for limit := min(at+longestKey, len(text)); at < limit && inWord(text[at]); {
		at++
	}
	return at
}

// find returns where the rule's values are within one window of text.
func (r *rule) find(text string, window span) (found []span) {
	for _, m := range r.expr().FindAllStringSubmatchIndex(text[window.start:window.end], -1) {
		group := r.group
		for g := 1; group == 0 && 2*g < len(m); g++ {
			if m[2*g] < m[2*g+1] {
				group = g
			}
		}
		if m[2*group] < 0 {
			continue
		}
		at := span{window.start + m[2*group], window.start + m[2*group+1]}
		if r.accepts(text[at.start:at.end]) {
			found = append(found, at)
		}
	}
	return found
}

func (r *rule) accepts(value string) bool {
	return entropy(value) > r.entropy && !isWordy(value) && !isPlaceholder(value) &&
		!slices.ContainsFunc(r.exempt, func(exempt func(string) bool) bool { return exempt(value) })
}
