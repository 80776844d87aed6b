package yamldoc

import (
	"bytes"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
)

// NoBreakSpace describes a character that looks like a space, and to YAML is a letter.
const NoBreakSpace = "a no-break space, as pasted from a web page, stands where YAML needs a plain space"

const noBreak = `[\x{a0}\x{202f}\x{3000}]`

var (
	// misread matches a plain scalar that was meant as an indent, a key or a list item.
	misread = lazy.Regexp(`^(-|[\w.-]+:)?` + noBreak)

	// pasteErrors are the ways in which pasting and editors break YAML, each with its repair.
	pasteErrors = []struct {
		pattern     func() *regexp.Regexp
		repair, msg string
	}{
		{lazy.Regexp("(?m)^```.*"), "", "a markdown fence (```) was pasted with the text; delete it"},
		{lazy.Regexp(`(?m)^( *)\t+`), "$1  ", "the line is indented with a tab, and YAML allows only spaces"},
		{lazy.Regexp(`(?m)^([ -]*|[^#\n:]*:)` + noBreak + `+`), "$1  ", NoBreakSpace},
	}
)

// pasteErrorNear returns the paste error near line that caused err, or nil. One
// counts as the cause only if repairing it changes the error.
func pasteErrorNear(data []byte, line int, err error) *keyed.SyntaxError {
	lines := bytes.SplitAfter(data, []byte("\n"))
	for _, n := range []int{line, line - 1, line + 1} {
		for _, mistake := range pasteErrors {
			if n < 1 || n > len(lines) || !mistake.pattern().Match(lines[n-1]) {
				continue
			}
			if _, again := compose(mistake.pattern().ReplaceAll(data, []byte(mistake.repair))); again == nil || again.Error() != err.Error() {
				return &keyed.SyntaxError{Line: n, Msg: mistake.msg}
			}
		}
	}
	return nil
}

// StraySpace returns the first line on which a no-break space has made text of
// what looks like an indent, a key or a list item, or 0. Hermes misreads it too.
func (d *Doc) StraySpace() int { return straySpaceIn(d.node) }

func straySpaceIn(n *yaml.Node) int {
	if n == nil {
		return 0
	}
	if n.Kind == yaml.ScalarNode && n.Style == 0 && misread().MatchString(n.Value) {
		return n.Line
	}
	for _, child := range n.Content {
		if line := straySpaceIn(child); line > 0 {
			return line
		}
	}
	return 0
}
