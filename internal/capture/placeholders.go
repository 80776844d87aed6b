package capture

import "github.com/hermesdistro/hermes-distro/internal/hermes"

// Placeholders returns the files that init writes only for the author to replace.
func Placeholders(name string) map[string][]byte {
	return map[string][]byte{hermes.SoulFile: starter(name)[hermes.SoulFile]}
}
