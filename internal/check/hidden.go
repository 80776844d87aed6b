package check

import (
	"context"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/review"
	"github.com/hermesdistro/hermes-distro/internal/target"
)

// checkHidden reports hidden characters in the files that install, as they were written.
func (c *checker) checkHidden(ctx context.Context) error {
	if c.Payload == nil {
		return nil
	}
	files := review.AsNew(c.Written.Files)
	if e, ok := c.Entries[hermes.ManifestFile]; ok {
		files = append(files, review.File{Path: hermes.ManifestFile, New: blob.File{ID: e.ID}})
	}
	texts, err := review.ReadTexts(ctx, files, c.Written, target.Profile)
	for _, h := range texts.Hidden {
		c.add(review.HiddenText, h.Path, h.Line, "holds "+h.String()+", which a model reads and a person does not see",
			"remove every one; to see them, run: hermes-distro show DIR PATH")
	}
	return err
}
