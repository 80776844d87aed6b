// Package soul knows what Hermes writes into a SOUL.md, and what it refuses in one.
package soul

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/text"
)

// stockSouls are the SHA-256 sums, with LF line ends and no outer space, of
// Hermes's default persona and of the two placeholders that preceded it.
var stockSouls = []string{
	"2765a846e1bb371d78d3b93b403dfb0f8d1ba1a9895edb5f608367abfe81194d",
	"82fa3438d86f8b95c6e96be89d853c8b561b3e6973ed61c90e70e0231dd24a7e",
	"6bc146a50e8fe3bd555e89a77e93af1f781cece8cf549f0d7a02ee2389811c72",
}

// IsStock reports whether data is a SOUL.md that Hermes wrote by itself
// into a profile that had none.
func IsStock(data []byte) bool {
	sum := sha256.Sum256(bytes.TrimSpace(bytes.ReplaceAll(text.Decode(data), []byte("\r\n"), []byte("\n"))))
	return slices.Contains(stockSouls, hex.EncodeToString(sum[:]))
}
