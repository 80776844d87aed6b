package check

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/gitstore"
)

// checkBatchFiles finds the batch files that a checkout has with CRLF, and a
// release with the LF that git stores.
func (c *checker) checkBatchFiles() {
	for name := range c.Files {
		if ext := strings.ToLower(path.Ext(name)); ext != ".bat" && ext != ".cmd" {
			continue
		}
		if data := c.text(c.Payload, name); bytes.Count(data, []byte("\n")) == bytes.Count(data, []byte("\r\n")) {
			continue
		}
		eol, err := c.eolOf(strings.Split(c.FromTop(name), "/"))
		c.err = cmp.Or(c.err, err)
		if eol == "crlf" {
			c.add("batch-line-endings", name, 0, "is marked eol=crlf, but installs with the LF that git stores, in which cmd.exe can miss labels",
				"mark it -text in .gitattributes, and commit it with CRLF: git add --renormalize FILE")
		}
	}
}

// eolOf returns a file's eol attribute, by the .gitattributes of the folders above it.
func (c *checker) eolOf(file []string) (eol string, err error) {
	tree := c.Root
	for depth, name := range file {
		entries, err := c.Objects.List(tree)
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(entries, func(e blob.Entry) bool { return e.Name == ".gitattributes" && e.Kind <= blob.Executable }); i >= 0 {
			data, err := blob.Read(c.Objects, entries[i].ID)
			if err != nil {
				return "", err
			}
			eol = gitstore.EOLAfter(eol, data, file, depth)
		}
		i := slices.IndexFunc(entries, func(e blob.Entry) bool { return e.Name == name && e.Kind == blob.Folder })
		if i < 0 {
			break
		}
		tree = entries[i].ID
	}
	return eol, nil
}
