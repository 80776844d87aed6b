package secrets

import (
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

var (
	uuid     = lazy.Regexp(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	alnumRun = lazy.Regexp(`[A-Za-z0-9]+`)
	// Generated, but made to be shown: public keys, addresses, digests, sealed values and dates.
	publicValue = lazy.Regexp(`^(?:pk[_.-]|phc_|pub[_-]|age1|npub1|AAAA[BCE]|ssh-|0x[0-9a-fA-F]{40}$|(?i:sha\d+|md5|pbkdf2\w*|scrypt)[:$-]|` +
		`\$(?:2[aby]|argon2\w*|[156y]|apr1)\$|ENC\[|encrypted:|arn:|urn:|projects/|\d{4}-\d\d-\d\d)`)
	// Cut short, or labelled as made up.
	shownAsSample = lazy.Regexp(`\.\.\.|…|\*\*\*|(?i:(?:^|[_.:-])(?:test|fake|dummy|mock|sample|demo|invalid|your)|deadbeef|x{5})`)
	// The starts of values that standards and manuals print: UUIDs, and the accounts of Ethereum's test networks.
	wellKnown = lazy.Regexp(`^(?:0x)?(?:550e8400|123e4567|f47ac10b|6ba7b81|3fa85f64|ac0974be|59c6995e|5de4111a|4c0883a6|4f3edf98|mF_9\.B5f|2YotnFZF|tGzv3JOk|dGhlIHNhbXBsZ)`)
	// Code that fetches the value.
	dottedName = lazy.Regexp(`^[A-Za-z_]\w{0,23}(?:\??\.[A-Za-z_]\w{0,31})+!?$`)
	leet       = strings.NewReplacer("@", "a", "4", "a", "3", "e", "0", "o", "$", "s", "5", "s")
	sampleWord = lazy.Regexp(`(?i)pass|secret|secure|strong|admin|hunter|qwerty|letmein|welcome|token|test|wrong`)
)

// looksGenerated reports whether value, which stands where a credential would,
// came from a generator: it is no name, sample, placeholder or public value.
func looksGenerated(value string, shortest int) bool {
	if len(value) < shortest || isSample(value) {
		return false
	}
	if uuid().MatchString(value) {
		return true
	}
	runs := alnumRun().FindAllString(value, -1)
	if slices.ContainsFunc(runs, func(run string) bool { return len(run) >= 16 && hasRandomRun(run) }) {
		return true
	}
	// A short value must change between digits, small letters and capitals more often than names do.
	changes := classChanges(value)
	return changes >= 3 && 5*changes >= len(value) && !isPronounceable(value) && !dottedName().MatchString(value) &&
		!sampleWord().MatchString(value)
}

// looksLikePassword is looksGenerated, and also takes what people make up to
// satisfy a password policy, unless it is built on a word that samples use.
func looksLikePassword(value string) bool {
	if len(value) < 8 || len(value) < 20 && sampleWord().MatchString(value+" "+leet.Replace(value)) {
		return false
	}
	if looksGenerated(value, 8) {
		return true
	}
	if isSample(value) || dottedName().MatchString(value) || sampleWord().MatchString(value) {
		return false
	}
	mixed := value != strings.ToLower(value) && value != strings.ToUpper(value)
	digit, symbol := strings.ContainsAny(value, "0123456789"), strings.ContainsAny(value, "!#%*@$^&")
	return mixed && (digit || symbol) && (classChanges(value) >= 2 || digit && symbol || !isPronounceable(value))
}

func isSample(value string) bool {
	if shownAsSample().MatchString(value) || publicValue().MatchString(value) || wellKnown().MatchString(value) || counts(value) || isHarmless(value) {
		return true
	}
	plain, isText := decodeText(value)
	return isText && len(plain) >= 6 && keyRun().MatchString(value) && (isPlaceholder(plain) || joinedWords().MatchString(strings.ReplaceAll(plain, " ", "-")))
}

// classChanges counts the places where a digit meets a letter, or a capital follows a small letter.
func classChanges(s string) (n int) {
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		if isAlnum(a) && isAlnum(b) && (a <= '9' != (b <= '9') || a >= 'a' && b <= 'Z') {
			n++
		}
	}
	return n
}

// counts reports whether the letters and the digits of s mostly count upwards, as in a1b2c3 and abc123def456.
func counts(s string) bool {
	var digit, letter byte
	steps, all := 0, 0
	for _, c := range []byte(strings.ToLower(s)) {
		if !isAlnum(c) {
			continue
		}
		last := &letter
		if c <= '9' {
			last = &digit
		}
		if c == *last+1 {
			steps++
		}
		*last = c
		all++
	}
	return steps >= 4 && 2*steps >= all
}
