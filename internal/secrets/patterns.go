package secrets

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// ruleSet is every rule, indexed by keyword.
type ruleSet struct {
	rules    []func() *rule
	keywords literals
	owner    []int // the rule of each keyword
	discord  int   // the rule of discordKeyword
}

var patterns = sync.OnceValue(func() *ruleSet {
	c := &ruleSet{}
	for _, r := range agentRules() {
		c.add(r.Keywords, func() *rule { return r })
	}
	for keywords, r := range importedRules {
		c.add(keywords, r)
	}
	return c
})

func (c *ruleSet) add(keywords []string, r func() *rule) {
	for _, keyword := range keywords {
		if keyword == discordKeyword {
			c.discord = len(c.rules)
			continue
		}
		c.keywords.add(strings.ToLower(keyword))
		c.owner = append(c.owner, len(c.rules))
	}
	c.rules = append(c.rules, r)
}

type span struct{ start, end int }

func (s span) in(text string) string { return text[s.start:s.end] }

// search tries each rule around its keywords only, which is what makes
// hundreds of expressions affordable.
func (c *ruleSet) search(path, text string) []hit {
	// In a JSON string a key can follow \n, which would hide the start of its word.
	text = escapes.Replace(text)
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
	folded := string(lower)
	c.keywords.each(folded, func(at, keyword int) { mark(c.owner[keyword], at) })

	var hits []hit
	for _, i := range slices.Sorted(maps.Keys(windows)) {
		r := c.rules[i]()
		if r.Path != nil && !r.Path().MatchString(path) {
			continue
		}
		var found []span
		for _, w := range windows[i] {
			if r.Name != "generic-api-key" || hasKeyLikeWord(w.in(text)) {
				found = append(found, r.find(text, w)...)
			}
		}
		if filepath.Base(path) == hermes.LockFile {
			found = slices.DeleteFunc(found, func(at span) bool { return isLockedID(text, at) })
		}
		if len(found) == 0 {
			continue
		}
		level := block
		if r.Warn || slices.ContainsFunc(r.Needs, func(part *rule) bool { return !part.Expr().MatchString(text) }) {
			level = warn
		}
		for _, at := range found {
			hits = append(hits, hit{
				span: at, value: text[at.start:at.end], level: level, rule: "secret-" + r.Name,
				what: "a value that looks like a secret (" + strings.ReplaceAll(r.Name, "-", " ") + ")",
			})
		}
	}
	return slices.Concat(hits, places().search(text, folded), findPhrases(text))
}

// hasKeyLikeWord reports whether text holds a word that is long, or mixes digits
// and letters. The generic rule has everyday words for keywords, and would
// otherwise take half of the scan's time.
func hasKeyLikeWord(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > 'z' || !isAlnum(byte(r)) }) {
		if len(word) >= 14 || len(word) >= 4 && classChanges(word) >= 2 {
			return true
		}
	}
	return false
}

var escapes = strings.NewReplacer(`\n`, "  ", `\r`, "  ", `\t`, "  ", `\"`, ` "`)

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
	for _, m := range r.Expr().FindAllStringSubmatchIndex(text[window.start:window.end], -1) {
		group := r.Group
		for g := 1; group == 0 && 2*g < len(m); g++ {
			if m[2*g] < m[2*g+1] {
				group = g
			}
		}
		if m[2*group] < 0 {
			continue
		}
		at := span{window.start + m[2*group], window.start + m[2*group+1]}
		if r.accepts(at.in(text)) && !isPublicKey(text, at) {
			found = append(found, at)
		}
	}
	return found
}

var publicKey = lazy.Regexp(`(?i)public_?key["']? *[:=] *["']?[0-9a-f]+$`)

// isPublicKey reports whether a value is in hex, and so has no shape of its own, and is named as a public key.
func isPublicKey(text string, at span) bool {
	return publicKey().MatchString(text[max(at.start-reachBack, 0):at.end])
}

var lockedID = lazy.Regexp(`\n +(?:- |commit: )["']?[0-9a-f]{40}$`)

// isLockedID reports whether a value stands where a lock has git's id of a file or
// a commit. Some services' keys have that form, and a skill may be named after one.
func isLockedID(text string, at span) bool {
	return lockedID().MatchString(text[max(at.start-reachBack, 0):at.end])
}

func (r *rule) accepts(value string) bool {
	matches := func(e expression) bool { return e().MatchString(value) }
	misses := func(e expression) bool { return !matches(e) }
	return entropy(value) > r.Entropy && !isWordy(value) && !isPlaceholder(value) && (!r.password || !isHarmless(value)) &&
		!slices.ContainsFunc(r.Except, matches) && !slices.ContainsFunc(r.Require, misses)
}

// literals finds many strings of three bytes or more in one pass over a text.
type literals struct {
	words []string
	next  []int32        // the word before this one in its bucket, plus one
	heads [1 << 15]int32 // the last word of each bucket, plus one
}

func bucket(s string) uint32 {
	return (uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16) * 2654435761 >> 17
}

// add gives word the next index, counting from zero.
func (l *literals) add(word string) {
	head := &l.heads[bucket(word)]
	l.words, l.next = append(l.words, word), append(l.next, *head)
	*head = int32(len(l.words))
}

// each calls visit with the offset and the word's index of each occurrence, in text order.
func (l *literals) each(text string, visit func(at, word int)) {
	for at := 0; at+3 <= len(text); at++ {
		for n := l.heads[bucket(text[at:])]; n > 0; n = l.next[n-1] {
			if strings.HasPrefix(text[at:], l.words[n-1]) {
				visit(at, int(n-1))
			}
		}
	}
}
