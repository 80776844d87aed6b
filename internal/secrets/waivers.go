package secrets

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// WaiverFile sits beside the manifest and lists the fingerprints of false alarms.
const WaiverFile = ".hermes-distro-waivers"

const (
	fingerprintVersion = "v1-"
	fingerprintBytes   = 8
)

// fingerprint identifies a value in a file, whatever its line.
//
// Fingerprints end up in build logs, where the hash of a password could be
// tried against a dictionary. So a guessable value contributes one byte: enough
// that a waiver rarely covers a later value, too little to confirm a guess.
func fingerprint(place, value string) string {
	digest := sha256.Sum256([]byte(value))
	part := digest[:]
	if len(value) < 24 || !hasRandomRun(value) {
		part = part[:1]
	}
	sum := sha256.Sum256(append([]byte(place+"\x00"), part...))
	return fingerprintVersion + hex.EncodeToString(sum[:fingerprintBytes])
}

// parseWaivers never quotes a line: what was pasted there may be the key itself.
func parseWaivers(data []byte) (map[string]bool, error) {
	waived := map[string]bool{}
	for i, line := range text.Lines(data) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.ToLower(strings.TrimSpace(line))
		if line == "" {
			continue
		}
		digits, current := strings.CutPrefix(line, fingerprintVersion)
		if sum, err := hex.DecodeString(digits); current && err == nil && len(sum) == fingerprintBytes {
			waived[line] = true
		} else if !current && versioned().MatchString(line) {
			return nil, problem.At(WaiverFile, i+1, "this fingerprint comes from a newer hermes-distro").
				Hint("upgrade hermes-distro")
		} else {
			return nil, problem.At(WaiverFile, i+1, "this line is not a fingerprint").
				Hint("copy one fingerprint a line from the finding, and start a comment with #")
		}
	}
	return waived, nil
}

var versioned = lazy.Regexp(`^v[1-9]\d*-[0-9a-f]+$`)
