package archive

import (
	"context"
	"io"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

const (
	maxSize = 8 << 30 // unpacked
	// maxRatio applies beyond payload.MaxSize. Without it, a few megabytes of
	// packed zeros would take the full time and disk that maxSize allows.
	maxRatio = 200

	maxEntries   = 500_000 // files and folders, with those that are left out
	maxPath      = 4096
	maxPathBytes = 32 << 20 // all paths together
)

const shrinkHint = "move what the profile does not need out of it, and export it again"

// sizeLimit returns how far an archive of the given size may unpack.
func sizeLimit(packed int64) int64 {
	return min(max(packed*maxRatio, payload.MaxSize), maxSize)
}

func tooLarge(limit int64) error {
	if limit == maxSize {
		return problem.New("it unpacks to more than 8 GiB, the limit for an archive").Hint(shrinkHint)
	}
	return problem.New("it unpacks to more than 2 GiB and %d times its own size, as a gzip bomb does", maxRatio)
}

// budget bounds the time and memory that the entries of one archive take.
type budget struct {
	limit, size              int64
	entries, kept, pathBytes int
}

// entry accounts for a path, and for size bytes of content.
func (b *budget) entry(path string, size int64) error {
	b.entries++
	b.pathBytes += len(path)
	switch {
	case len(path) > maxPath:
		return problem.New("the path %.80q... is longer than %d bytes", path, maxPath)
	case strings.Count(path, "/") >= payload.MaxDepth:
		return problem.At(path, 0, "is more than %d levels deep", payload.MaxDepth).Hint(shrinkHint)
	case b.entries > maxEntries:
		return problem.New("it has more than 500,000 entries, the limit for an archive").Hint(shrinkHint)
	case b.pathBytes > maxPathBytes:
		return problem.New("its paths come to more than 32 MiB, the limit for an archive").Hint(shrinkHint)
	case size > b.limit-b.size:
		return problem.New("%w (reached at %s)", tooLarge(b.limit), path)
	}
	b.size += size
	return nil
}

// file accounts for an entry that is to become a file of a profile.
func (b *budget) file(path string, size int64) error {
	b.kept++
	if b.kept > payload.MaxFiles {
		return problem.New("it has more than 200,000 files, the limit for a profile").Hint(shrinkHint)
	}
	if isParsed(path) && size > keyed.MaxSize {
		return problem.At(path, 0, "is larger than 8 MiB, the limit for settings and jobs")
	}
	return payload.CheckPath(path)
}

// meter ends a stream with its context or at a limit. It also counts what no
// entry declares: extended headers, and whatever follows the last entry.
type meter struct {
	ctx         context.Context
	r           io.Reader
	limit, read int64
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	if m.read > m.limit {
		return 0, tooLarge(m.limit)
	}
	n, err := m.r.Read(p)
	m.read += int64(n)
	return n, err
}
