package secrets

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// bip39 is the English word list of Bitcoin's BIP 39, in order, as
// github.com/tyler-smith/go-bip39 v1.1.0 has it under the licence in bip39.LICENSE.
//
//go:embed bip39.txt
var bip39 string

var (
	phraseWords = sync.OnceValue(func() []string { return strings.Fields(bip39) })
	phraseLabel = lazy.Regexp(`(?i)mnemonic|seed|recovery|phrase|wallet|助记词`)
)

const shortestPhrase = 12

// findPhrases finds the recovery phrases of wallets: twelve or more words of the
// list in a row. The checksum is not tested, since a phrase with one wrong word
// still gives the wallet away.
func findPhrases(text string) (hits []hit) {
	var run []span // words of three to eight small letters, with only list punctuation between them
	flush := func() {
		if len(run) >= shortestPhrase {
			hits = append(hits, phrasesIn(text, run)...)
		}
		run = run[:0]
	}
	for i := 0; i < len(text); i++ {
		start := i
		for i < len(text) && 'a' <= text[i] && text[i] <= 'z' {
			i++
		}
		if n := i - start; n >= 3 && n <= 8 {
			run = append(run, span{start, i})
		} else if n > 0 {
			flush()
		}
		if i < len(text) && text[i] != ' ' && strings.IndexByte("\t\r\n,.)|\"'`-0123456789", text[i]) < 0 {
			flush()
		}
	}
	flush()
	return hits
}

func phrasesIn(text string, run []span) (hits []hit) {
	for first := 0; first < len(run); first++ {
		var words []string
		for _, at := range run[first:] {
			if _, listed := slices.BinarySearch(phraseWords(), at.in(text)); !listed {
				break
			}
			words = append(words, at.in(text))
		}
		if len(words) >= shortestPhrase && !slices.IsSorted(words) {
			at := span{run[first].start, run[first+len(words)-1].end}
			// Test phrases repeat one word, and a list of words with punctuation may be any list.
			varied := len(slices.Compact(slices.Sorted(slices.Values(words)))) >= shortestPhrase-2
			plain := slices.Equal(strings.Fields(at.in(text)), words)
			if varied && (plain || phraseLabel().MatchString(text[max(at.start-reachOn, 0):at.start+16])) {
				hits = append(hits, placed(text, at, rulePhrase, "a wallet's recovery phrase")...)
			}
		}
		first += len(words)
	}
	return hits
}
