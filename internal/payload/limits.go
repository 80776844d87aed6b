package payload

import (
	"bytes"
	"context"
	"io"
	"path"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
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

// A Git LFS pointer is three lines of nearly fixed length, so few files need
// to be opened to find one.
const minPointer, maxPointer = 120, 160

var pointer = lazy.Regexp(`^version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\noid sha256:[0-9a-f]{64}\r?\nsize \d+\s*$`)

func pointerError(path string) error {
	return problem.At(path, 0, "is a Git LFS pointer; the file itself is not part of the release").
		AuthorCan("commit the file without LFS, or leave it out of distribution_owned")
}

// measure fills Files, holding them to the size limits and leaving out LFS pointers.
func (p *Payload) measure(ctx context.Context, objects blob.Objects, files []file, opts Options) error {
	err := inBatches(ctx, len(files), func(i int) error {
		f := &files[i]
		if old := opts.Known[f.path]; old.ID == f.ID {
			f.Size = old.Size
			return nil
		}
		return f.inspect(objects)
	})
	if err != nil {
		return err
	}
	p.Files = make(blob.Tree, len(files))
	var total int64
	for _, f := range files {
		if f.inLFS && isEssential(f.path, opts.Library) {
			return pointerError(f.path)
		} else if f.inLFS {
			p.omitPointer(f.path)
			continue
		}
		total += f.Size
		if total > MaxSize {
			return problem.New("the release is larger than 2 GiB").AuthorCan(shrinkHint)
		}
		p.Files[f.path] = f.File
	}
	return nil
}

func (f *file) inspect(objects blob.Objects) (err error) {
	if f.Size, err = objects.Size(f.ID); err != nil {
		return readError(err)
	}
	if f.Size > MaxFileSize {
		return problem.At(f.path, 0, "is larger than 512 MiB, the limit for one file").AuthorCan(shrinkHint)
	}
	isPrompt := f.path == hermes.SoulFile || path.Base(f.path) == hermes.SkillFile
	var head []byte
	switch {
	case minPointer <= f.Size && f.Size <= maxPointer:
		head = make([]byte, f.Size)
	case isPrompt:
		head = make([]byte, min(f.Size, 4))
	default:
		return nil
	}
	r, err := objects.Open(f.ID)
	if err != nil {
		return readError(err)
	}
	defer r.Close()
	if _, err := io.ReadFull(r, head); err != nil {
		return readError(err)
	}
	f.inLFS = pointer().Match(head)
	f.hasBOM = isPrompt && !bytes.Equal(text.Decode(head), head)
	return nil
}
