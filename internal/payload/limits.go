package payload

import (
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// The limits of a payload.
const (
	MaxFiles    = 200_000
	MaxDepth    = 64
	MaxFileSize = 512 << 20
	MaxSize     = 2 << 30
)

const (
	maxParsed  = keyed.MaxSize // a file that is parsed, and all job files together
	maxRecoded = 32 << 20      // all text that is encoded again, as it is held in memory

	// A few small trees can name each other so often that they expand to
	// billions of paths, none of which need be a file that installs.
	maxEntries   = 500_000  // files, folders and what is left out
	maxPathBytes = 32 << 20 // their paths together
	maxLinkSteps = 2_000_000
	maxLinkHops  = 40
	maxLinkSize  = 4096
)

const shrinkHint = "ship less by listing what the profile needs in distribution_owned"

// budget bounds the time and memory that one walk over a commit takes.
type budget struct{ entries, pathBytes int }

// spend accounts for one path, the given number of levels down.
func (b *budget) spend(path string, depth int) error {
	b.entries++
	b.pathBytes += len(path)
	switch {
	case depth > MaxDepth:
		return problem.At(path, 0, "is more than 64 levels deep").AuthorCan(shrinkHint)
	case b.pathBytes > maxPathBytes:
		return problem.New("the paths in the release come to more than 32 MiB").AuthorCan(shrinkHint)
	}
	return b.expect(0)
}

// expect fails if n more entries would be too many.
func (b *budget) expect(n int) error {
	if b.entries+n > maxEntries {
		return problem.New("the release has more than 500,000 files and folders").AuthorCan(shrinkHint)
	}
	return nil
}
