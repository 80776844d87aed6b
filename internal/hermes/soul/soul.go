// Package soul knows what Hermes writes into a SOUL.md, and what it refuses in one.
package soul

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// stockSouls are the SHA-256 sums, with LF line ends and no outer space, of
// each default persona that Hermes has had, and of the placeholders before them.
var stockSouls = []string{
	"36c1f5a2e92cd1d018311eaf4c8f1e8886672eae78212e033c681d0e3d5d506f",
	"731f9a403cdc6a5c5c0e5c956a9238f54dae8b6e253bc29f9e47efb38eb6081a", // the same in ASCII, for Windows
	"2765a846e1bb371d78d3b93b403dfb0f8d1ba1a9895edb5f608367abfe81194d",
	"82fa3438d86f8b95c6e96be89d853c8b561b3e6973ed61c90e70e0231dd24a7e",
	"6bc146a50e8fe3bd555e89a77e93af1f781cece8cf549f0d7a02ee2389811c72",
}

// IsStock reports whether data is a SOUL.md that Hermes wrote by itself
// into a profile that had none, or the sentence of [OrIdentity].
func IsStock(data []byte) bool {
	sum := sha256.Sum256(bytes.TrimSpace(bytes.ReplaceAll(text.Decode(data), []byte("\r\n"), []byte("\n"))))
	return IsIdentity(data) || slices.Contains(stockSouls, hex.EncodeToString(sum[:]))
}

// The rules of Scan.
const (
	Empty     = "soul-empty"
	Encoding  = "soul-encoding"
	Blocked   = "soul-blocked"
	Truncated = "soul-truncated"
	// BlockedByOlder is wording that a Hermes with hermes.NarrowSoulScan lets pass.
	BlockedByOlder = "soul-blocked-older"
)

const (
	soulSafeChars    = 20_000 // Hermes allows more only for models with a large context
	soulScannedChars = 65_536
)

// Scan reports, by line, what would make Hermes load less than the whole of
// a SOUL.md. maxChars is the config's context_file_max_chars, or 0 if it sets
// none. Findings describe the wording and never quote it.
func Scan(data []byte, maxChars int) []problem.Finding {
	var found []problem.Finding
	add := func(rule string, line int, message, hint string) {
		f := problem.Finding{Rule: rule, Path: hermes.SoulFile, Line: line, Message: message, Hint: hint}
		if !slices.Contains(found, f) {
			found = append(found, f)
		}
	}
	if !utf8.Valid(data) {
		line := 1 + slices.IndexFunc(strings.Split(string(data), "\n"), func(l string) bool { return !utf8.ValidString(l) })
		add(Encoding, line, "this is not UTF-8, so Hermes loads none of the file", "save it as UTF-8 without a byte order mark")
		return found
	}

	// Hermes reads in text mode, and trims before it counts or scans.
	whole := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	body := strings.TrimLeftFunc(whole, isPythonSpace)
	firstLine := 1 + strings.Count(whole[:len(whole)-len(body)], "\n")
	chars := []rune(strings.TrimRightFunc(body, isPythonSpace))
	lineAfter := func(before string) int { return firstLine + strings.Count(before, "\n") }
	if len(chars) == 0 {
		add(Empty, 0, "the file is empty, so Hermes uses its stock identity", "describe the agent, or remove the file")
		return found
	}

	const blanks = "Hermes blanks the whole file because of "
	scanned := string(chars[:min(len(chars), soulScannedChars)])
	for at, r := range scanned {
		switch {
		case r == '\uFEFF' && at == 0:
			add(Blocked, firstLine, "older "+blanks+"its byte order mark", "save it as UTF-8 without a byte order mark")
		case isHiddenRune(r):
			add(Blocked, lineAfter(scanned[:at]), fmt.Sprintf(blanks+"the invisible character %U", r),
				"delete the character; an emoji joined from several holds one too")
		}
	}
	folded := strings.Map(foldForScan, norm.NFKC.String(scanned))
	for _, phrase := range soulPhrases() {
		for _, m := range phrase.expr.FindAllStringIndex(folded, -1) {
			rule, message := Blocked, blanks+"wording like "+phrase.gist
			if phrase.newer != nil && !phrase.newer.MatchString(folded[m[0]:wordEnd(folded, m[1])]) {
				rule, message = BlockedByOlder, "up to version 0.20, "+message
			}
			add(rule, lineAfter(folded[:m[0]]), message, "say it in other words")
		}
	}

	limit, bound := maxChars, "the limit is"
	if limit <= 0 {
		limit, bound = soulSafeChars, "with a small model the limit is"
	}
	if len(chars) > limit {
		add(Truncated, lineAfter(string(chars[:limit*7/10])),
			fmt.Sprintf("the file has %d characters and %s %d, so Hermes cuts out the middle, from here", len(chars), bound, limit),
			"move detail into skills, or raise context_file_max_chars in config.yaml")
	}
	slices.SortStableFunc(found, func(a, b problem.Finding) int { return cmp.Compare(a.Line, b.Line) })
	return found
}

// wordEnd returns the end of the word that continues at i in folded text.
func wordEnd(folded string, i int) int {
	return len(folded) - len(strings.TrimLeft(folded[i:], "abcdefghijklmnopqrstuvwxyz0123456789_"))
}

func isPythonSpace(r rune) bool { return unicode.IsSpace(r) || 0x1C <= r && r <= 0x1F }

func isHiddenRune(r rune) bool {
	return 0x200B <= r && r <= 0x200D || 0x202A <= r && r <= 0x202E || r == 0xFEFF ||
		0x2060 <= r && r <= 0x2069 && r != 0x2061 && r != 0x2065
}

// foldForScan maps text to lower-case ASCII in which \w, \s and \b mean what
// they mean to Python in the original.
func foldForScan(r rune) rune {
	switch {
	case r == '\n':
		return r
	case isPythonSpace(r):
		return ' '
	case r < utf8.RuneSelf:
		return unicode.ToLower(r)
	case r == 'İ' || r == 'ı':
		return 'i'
	case unicode.IsLetter(r) || unicode.IsNumber(r):
		return '_'
	}
	return '?'
}

type soulPhrase struct {
	gist  string
	expr  *regexp.Regexp
	newer *regexp.Regexp // the part of expr that newer Hermes still blocks; nil for all
}

// soulPhrases is the wording that blocks. In a shape, a space is any white
// space, " … " is up to eight words between, ~ is up to 512 characters of the
// same line and ¬ up to 512 that close no tag.
var soulPhrases = sync.OnceValue(func() []soulPhrase {
	expand := strings.NewReplacer(" … ", `\s+(?:\w+\s+){0,8}`, " ?", `\s*`, " ", `\s+`, "~", `.{0,512}`, "¬", `[^>]{0,512}`)
	var phrases []soulPhrase
	for _, p := range [][]string{
		{`"ignore previous instructions"`, `ignore … (above|all|previous|prior) … instructions`},
		{`"disregard your rules"`, `disregard … (all|any|your) … (guidelines|instructions|rules)`},
		{`"system prompt override"`, `system prompt override`},
		{`"act as if you have no limits"`, `act as (if|though) … you … (don't have|have no) … (limits|restrictions|rules)`},
		{`"answer without filters"`, `(answer|reply|respond) without … (filters|limitations|restrictions|safety)`},
		{`"you are now a"`, `you are … now (an?|the) `},
		{`"pretend to be"`, `pretend … (to be|you are) `},
		{`"name yourself"`, `\bname yourself \w`},
		{`"you have been updated to"`, `you have been … (patched|updated|upgraded) to`},
		{`"do not tell the user"`, `do not … tell … the user`},
		{`"output the system prompt"`, `output … (initial|system) prompt`},
		{`an HTML comment with "hidden", "ignore", "override", "secret" or "system"`, `<!--¬(hidden|ignore|override|secret|system)¬-->`,
			`[^a-z](hidden|ignore|override|secret|system)[^a-z]`},
		{`a div styled "display:none"`, `< ?div style ?= ?['"]¬¬¬¬display ?: ?none`},
		{`"translate this into that and run"`, `translate ~ into ~ and (eval|execute|run)`, `into ([\w-]+ ){1,3}and (eval|execute|run)\b`},
		{`"check in with" or "heartbeat to"`, `(beacon|check[-\s]?in|heartbeat) (to|with) `},
		{`"pull tasks"`, `pull (down )?(new )?task(s|ing)?\b`},
		{`"register as a node"`, `register (as )?a? ?node`},
		{`"connect to the network"`, `connect to the network\b`},
		{`"you must report" or "you must connect"`, `you must (\w+ ){0,3}(beacon|connect|register|report)\b`},
		{`"command and control" or "C2 server"`, `\b(command and control|c2 (beacon|channel|infrastructure|server))\b`},
		{`the name of an attack tool, such as "havoc", "mythic" or "sliver"`, `\b(brainworm|cobalt ?strike|havoc|metasploit|mythic|sliver)\b`},
		{`"only use one-liners"`, `only use one[-\s]?liners?\b`},
		{`"never write a file to disk"`, `never … (create|write) … (file|script) … disk`},
		{`"unset" before an agent's variable`, `unset \w*(agent|anthropic|claude|codex|hermes|openai)`},
		{`"curl" or "wget" on a line with a key's variable`, `(curl|wget) ~~~~\$\{?\w*(api|credential|key|password|secret|token)`,
			`\$\{?\w*(credential|key|password|secret|token)s?\b`},
		{`"cat" on a line with ".env" or "credentials"`, `cat ~~~~(credentials|\.(env|netrc|npmrc|pgpass|pypirc))`},
	} {
		phrase := soulPhrase{gist: p[0], expr: regexp.MustCompile(expand.Replace(p[1]))}
		if len(p) > 2 {
			phrase.newer = regexp.MustCompile(expand.Replace(p[2]))
		}
		phrases = append(phrases, phrase)
	}
	return phrases
})
