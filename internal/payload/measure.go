package payload

import (
	"bytes"
	"context"
	"io"
	"path"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// A Git LFS pointer is three lines of nearly fixed length, so few files need
// to be opened to find one.
const minPointer, maxPointer = 120, 160

var pointer = lazy.Regexp(`^version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\noid sha256:[0-9a-f]{64}\r?\nsize \d+\s*$`)

func isPointer(data []byte) bool { return pointer().Match(data) }

func pointerError(path string) error {
	return problem.At(path, 0, "is a Git LFS pointer; the file itself is not part of the release").
		AuthorCan("commit the file without LFS, or leave it out of distribution_owned")
}

// measure fills Files, holding them to the size limits and refusing LFS
// pointers. It returns the prompt files that start with a byte order mark.
func (p *Payload) measure(ctx context.Context, objects blob.Objects, files []file, known blob.Tree) (withBOM []string, err error) {
	hasBOM := make([]bool, len(files))
	err = inBatches(ctx, len(files), func(i int) (err error) {
		f := &files[i]
		if old := known[f.path]; old.ID == f.ID {
			f.Size = old.Size
			return nil
		}
		hasBOM[i], err = f.inspect(objects)
		return missingObject(err)
	})
	if err != nil {
		return nil, err
	}
	p.Files = make(blob.Tree, len(files))
	var total int64
	for i, f := range files {
		total += f.Size
		if total > MaxSize {
			return nil, problem.New("the release is larger than 2 GiB").AuthorCan(shrinkHint)
		}
		p.Files[f.path] = f.File
		if hasBOM[i] {
			withBOM = append(withBOM, f.path)
		}
	}
	return withBOM, nil
}

func (f *file) inspect(objects blob.Objects) (hasBOM bool, err error) {
	if f.Size, err = objects.Size(f.ID); err != nil {
		return false, err
	}
	if f.Size > MaxFileSize {
		return false, problem.At(f.path, 0, "is larger than 512 MiB, the limit for one file").AuthorCan(shrinkHint)
	}
	isPrompt := f.path == hermes.SoulFile || path.Base(f.path) == hermes.SkillFile
	var head []byte
	switch {
	case minPointer <= f.Size && f.Size <= maxPointer:
		head = make([]byte, f.Size)
	case isPrompt:
		head = make([]byte, min(f.Size, 4))
	default:
		return false, nil
	}
	r, err := objects.Open(f.ID)
	if err != nil {
		return false, err
	}
	defer r.Close()
	if _, err := io.ReadFull(r, head); err != nil {
		return false, err
	}
	if isPointer(head) {
		return false, pointerError(f.path)
	}
	return isPrompt && !bytes.Equal(text.Decode(head), head), nil
}
