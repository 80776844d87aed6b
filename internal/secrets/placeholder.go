package secrets

import (
	"math"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

var (
	// No real key holds one of these by chance.
	sureMarker = lazy.Regexp(`(?i)example|placeholder|redacted|change[-_ ]?(?:me|it|this)|replace[-_ ]?(?:me|with|this)|x{8}|\*{4}`)
	// A real key may hold one of these, so the rest of the value decides.
	likelyMarker = lazy.Regexp(`\$\{[^}]*\}?|\$\([^)]*\)?|\{\{.*\}\}|\{[\w.]*\}|<[^<>]+>|\[[\w -]+\]|%[A-Z_]+%|%[a-z_]+%|%s\b|\.\.\.|…|\*\*\*|xxxx|XXXX|(?:\b|_)(?:xxx|XXX)(?:\b|_)|` +
		`\$[A-Z_][A-Z0-9_]+\b|^\$[a-z_]+$|(?i:your|dummy|sample|insert|paste|(?:\b|_)(?:fake|mock|here|todo)(?:\b|_))`)
	variableName    = lazy.Regexp(`^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$`)
	keyRun          = lazy.Regexp(`[\w+/=-]{16,}`)
	word            = lazy.Regexp(`[A-Z]?[a-z]+|[A-Z]+`)
	caseChange      = lazy.Regexp(`[a-z\d][A-Z]|[A-Z]{2}[a-z]|\d[a-z]`)
	longPart        = lazy.Regexp(`[A-Za-z0-9]{16,}`)
	joinedWords     = lazy.Regexp(`^[_.=/-]*(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})[_.=/-]+)+(?:[A-Z]?[a-z]{0,15}|[A-Z]{1,15})$`)
	unpronounceable = lazy.Regexp(`(?i)^[^aeiouy]+$|[^aeiouy]{5}|q[^u]|j[^aeiouw]|[^aeioun]x|[fgjkvw][bcdfjkpqvxz]|z[^aeiouyz]`)
	harmless        = lazy.Regexp(`^(?:[\d.]{1,9}|[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}|(?:op|env|file|vault|keyring):\S.*)$`)
	pathStart       = lazy.Regexp(`^(?:~?/|\.\.?/|[A-Za-z]:[\\/]|\\\\)|^[\w./-]+\.(?:json|pem|key|txt|ya?ml|env|db)$`)
	urlStart        = lazy.Regexp(`^[A-Za-z][\w+.-]*://`)
)

// fillerWords stand where a key would in documentation, or where a local
// server needs none.
const fillerWords = ` a access admin anything api app auth bar basic bearer bot client db default demo dev empty
	false foo id key keys lm lmstudio local localhost me my n na needed no none not null off ollama on optional or
	p pass passwd password pat postgres proj pw pwd required root secret set sk some string studio super supersecret
	test the token true u unset unused used user username value vllm x yes apikey mypassword mysecret
	add change enter env fill fixme goes in put replace tbd this with
	ant anthropic cpp discord gemini ghp github google groq llama openai openrouter slack telegram xapp xoxb `

// isPlaceholder reports whether value stands in for a secret rather than being one.
func isPlaceholder(value string) bool {
	if sureMarker().MatchString(value) {
		return true
	}
	rest := likelyMarker().ReplaceAllString(value, " ")
	marked := rest != value
	rest, counted := withoutSequences(rest)
	if hasRandomRun(rest) {
		return false
	}
	if marked || 2*counted >= len(value) || variableName().MatchString(value) && isWordy(value) {
		return true
	}
	fillers := strings.Fields(fillerWords)
	words := word().FindAllString(value, -1)
	others := len(value) - len(strings.Join(words, ""))
	return others <= len(words)+3 && !slices.ContainsFunc(words, func(w string) bool {
		return !slices.Contains(fillers, strings.ToLower(w))
	})
}

// withoutSequences blanks runs such as 0000, 1234 and abcd, and counts their bytes.
func withoutSequences(s string) (rest string, count int) {
	out := []byte(s)
	for start, i := 0, 1; i <= len(s); i++ {
		if i < len(s) && (s[i] == s[i-1] || s[i] == s[i-1]+1 || s[i-1:i+1] == "90") {
			continue
		}
		if i-start >= 4 {
			count += copy(out[start:i], strings.Repeat(" ", i-start))
		}
		start = i
	}
	return string(out), count
}

// isHarmless reports whether value is plainly no secret, whatever its name says:
// a placeholder, a small number, an address, a path, or a URL with no key in it.
func isHarmless(value string) bool {
	switch {
	case urlStart().MatchString(value):
		return len(urlSecrets(value)) == 0 && (isPlaceholder(value) || !slices.ContainsFunc(strings.Split(value, "/")[3:], hasRandomRun))
	case pathStart().MatchString(value) && (strings.ContainsAny(value, `.\`) || !hasRandomRun(value)):
		return true
	}
	return harmless().MatchString(value) || isPlaceholder(value)
}

// hasRandomRun reports whether s holds 16 or more characters that look generated.
func hasRandomRun(s string) bool {
	return slices.ContainsFunc(keyRun().FindAllString(s, -1), func(run string) bool {
		return entropy(run) > 2.8 && !isWordy(run)
	})
}

// isGenerated is hasRandomRun for a whole value, which may be a little shorter.
func isGenerated(s string) bool {
	return hasRandomRun(s) || len(s) >= minOwnLength && strings.ContainsAny(s, "0123456789") && entropy(s) > 2.8 && !isWordy(s)
}

// isWordy reports whether s is mostly pronounceable words, as names in
// code are and generated keys are not.
func isWordy(s string) bool {
	if joinedWords().MatchString(s) {
		return true
	}
	// A prefix or a host's name must not outweigh the key that follows it.
	return isPronounceable(s) && !slices.ContainsFunc(longPart().FindAllString(s, -1), func(part string) bool {
		return !isPronounceable(part) || 6*len(caseChange().FindAllString(part, -1)) > len(part)
	})
}

func isPronounceable(s string) bool {
	spoken, all := 0, 0
	for _, w := range word().FindAllString(s, -1) {
		if len(w) >= 3 && !unpronounceable().MatchString(w) && strings.Trim(w, "abcdefABCDEF") != "" {
			spoken += len(w)
		}
	}
	for i := range len(s) {
		if isAlnum(s[i]) {
			all++
		}
	}
	return spoken > 0 && 10*spoken >= 7*all
}

func isAlnum(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// entropy is the Shannon entropy of s, in bits a byte.
func entropy(s string) float64 {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	var bits float64
	for _, n := range counts {
		if n > 0 {
			p := float64(n) / float64(len(s))
			bits -= p * math.Log2(p)
		}
	}
	return bits
}
