package hermes

import (
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// Reference matches ${NAME} and ${env:NAME}; its group is the name.
var Reference = lazy.Regexp(`\$\{(?:env:)?(` + envName + `)\}`)

// References returns the variables that the strings in v name as ${NAME} or
// ${env:NAME}, each once, in order of appearance.
func References(v any) (names []string) {
	seen := map[string]bool{}
	keyed.Walk(v, func(_ keyed.Path, v any) bool {
		for _, m := range Reference().FindAllStringSubmatch(keyed.Text(v), -1) {
			if !seen[m[1]] {
				seen[m[1]] = true
				names = append(names, m[1])
			}
		}
		return true
	})
	return names
}
