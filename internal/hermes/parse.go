package hermes

import (
	"bytes"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// ParseJSON reads the JSON file at path, and takes an empty one for null.
// Errors name the file.
func ParseJSON(path string, data []byte) (any, error) {
	if len(bytes.TrimSpace(text.Decode(data))) == 0 {
		return nil, nil
	}
	root, err := keyed.ParseJSON(data)
	if err != nil {
		return nil, InFile(path, err)
	}
	return root, nil
}

// InFile gives a parser's error the name of its file.
func InFile(path string, err error) error {
	line, message := keyed.Explain(err)
	return problem.At(path, line, "%s", message)
}
