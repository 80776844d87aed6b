package gitstore

import (
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitattributes"

	"github.com/hermesdistro/hermes-distro/internal/text"
)

// EOLAfter returns a file's eol attribute, which was eol before the .gitattributes
// that lies depth folders down its path.
func EOLAfter(eol string, attributes []byte, file []string, depth int) string {
	for line := range strings.Lines(string(text.Decode(attributes))) {
		rule, err := gitattributes.ParseAttributesLine(line, file[:depth], false)
		if err != nil || rule.Pattern == nil || !rule.Pattern.Match(file) { // git too passes over a bad line
			continue
		}
		for _, attribute := range rule.Attributes {
			if attribute.Name() == "eol" {
				eol = attribute.Value()
			}
		}
	}
	return eol
}
