package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// maxExpansion bounds what aliases may add to a document, in bytes of text.
// Each node counts as nodeWeight bytes more than it holds.
const (
	maxExpansion = 8 << 20
	nodeWeight   = 64
)

// Node returns the document's root node, or nil if it is empty. Aliases in the
// tree are safe to follow. Every error is a *keyed.SyntaxError.
func Node(data []byte) (*yaml.Node, error) {
	data = text.Decode(data)
	if err := keyed.CheckDensity(data, ",:-?[{"); err != nil {
		return nil, err
	}
	root, err := compose(data)
	if own, ok := errors.AsType[*keyed.SyntaxError](err); ok {
		return nil, own
	}
	if err != nil {
		return nil, describe(data, err)
	}
	if root == nil || isBlank(root) {
		return nil, nil
	}
	budget := maxExpansion
	if err := checkSize(root, nil, 0, &budget); err != nil {
		return nil, err
	}
	return root, nil
}

func compose(data []byte) (*yaml.Node, error) {
	dec := yaml.NewDecoder(bytes.NewReader(data))
	var root *yaml.Node
	for {
		var doc yaml.Node
		switch err := dec.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, err
		case root != nil:
			return nil, errorAt(&doc, "a second document starts here; a file may hold only one")
		}
		root = doc.Content[0]
	}
}

// isBlank reports whether n is a null that has no text at all.
func isBlank(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 && n.Anchor == ""
}

// checkSize walks n as if aliases were expanded; via is the outermost one being followed.
func checkSize(n, via *yaml.Node, depth int, budget *int) error {
	if via == nil && n.Alias != nil {
		via = n
	}
	n = Target(n)
	if via != nil {
		*budget -= nodeWeight + len(n.Value)
		if *budget < 0 || depth > keyed.MaxDepth {
			return &keyed.SyntaxError{Line: via.Line, Msg: "aliases expand to too much data, or refer to themselves", OverLimit: true}
		}
	}
	if depth > keyed.MaxDepth {
		return errorAt(n, fmt.Sprintf("nested more than %d levels deep", keyed.MaxDepth))
	}
	for _, child := range n.Content {
		if err := checkSize(child, via, depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}

func errorAt(n *yaml.Node, msg string) error {
	return &keyed.SyntaxError{Line: n.Line, Msg: msg}
}

var errorPrefix = lazy.Regexp(`^(?:yaml: )?(?:line (\d+): )?`)

// describe turns the YAML library's error into one with the right line and no
// text from the file.
func describe(data []byte, err error) error {
	prefix := errorPrefix().FindStringSubmatch(err.Error())
	msg := err.Error()[len(prefix[0]):]
	line, _ := strconv.Atoi(prefix[1])
	if line == 0 || strings.HasPrefix(msg, "did not find expected") || strings.Contains(msg, "tab character") {
		// The library names no line, or where the enclosing block or scalar
		// starts. The fault is on the first line that gives the same error.
		ends := []int{0}
		for l := range bytes.Lines(data) {
			ends = append(ends, ends[len(ends)-1]+len(l))
		}
		line = sort.Search(len(ends)-1, func(i int) bool {
			_, again := compose(data[:ends[i]])
			return again != nil && again.Error() == err.Error()
		})
	}
	if mistake := pasteErrorNear(data, line, err); mistake != nil {
		return mistake
	}
	if strings.HasPrefix(msg, "unknown anchor") {
		msg = "an alias has no anchor; quote a value that starts with *"
	}
	return &keyed.SyntaxError{Line: line, Msg: msg}
}
