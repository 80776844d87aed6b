package gitcmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// CatFile implements blob.Objects with git cat-file, which unlike go-git reads
// every kind of clone that an author may have. Open also gives commits and tags.
type CatFile struct {
	start func(mode string) (*exec.Cmd, error)

	mu   sync.Mutex
	idle map[string][]*batch // by mode
	all  []*batch
}

// batch is one running git, which answers one request at a time.
type batch struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

const (
	withContent = "--batch"
	sizeOnly    = "--batch-check"
)

// NewCatFile returns a reader that prepares its processes with command.
func NewCatFile(ctx context.Context, command func(context.Context, ...string) (*exec.Cmd, error)) *CatFile {
	return &CatFile{idle: map[string][]*batch{}, start: func(mode string) (*exec.Cmd, error) { return command(ctx, "cat-file", mode) }}
}

func (c *CatFile) take(mode string) (*batch, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.idle[mode]) - 1; last >= 0 {
		b := c.idle[mode][last]
		c.idle[mode] = c.idle[mode][:last]
		return b, nil
	}
	cmd, err := c.start(mode)
	if err != nil {
		return nil, err
	}
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	b := &batch{cmd, in, bufio.NewReaderSize(out, 64<<10)}
	c.all = append(c.all, b)
	return b, nil
}

func (c *CatFile) release(mode string, b *batch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle[mode] = append(c.idle[mode], b)
}

// Stop ends the processes.
func (c *CatFile) Stop() {
	for _, b := range c.all {
		b.in.Close()
		_, _ = io.Copy(io.Discard, b.out)
		_ = b.cmd.Wait() // a failure has shown in the request that met it
	}
}

// request returns a batch that has just given the object's size.
func (c *CatFile) request(mode string, id blob.ID) (b *batch, size int64, err error) {
	if b, err = c.take(mode); err != nil {
		return nil, 0, err
	}
	_, err = fmt.Fprintln(b.in, id)
	header, readErr := b.out.ReadString('\n')
	if err = errors.Join(err, readErr); err != nil {
		return nil, 0, fmt.Errorf("git cannot read object %s: %w", id, err)
	}
	var name, kind string
	if _, err := fmt.Sscan(header, &name, &kind, &size); err != nil {
		c.release(mode, b)
		return nil, 0, fmt.Errorf("object %s: %w", id, fs.ErrNotExist)
	}
	return b, size, nil
}

// Size implements blob.Objects.
func (c *CatFile) Size(id blob.ID) (int64, error) {
	b, size, err := c.request(sizeOnly, id)
	if err == nil {
		c.release(sizeOnly, b)
	}
	return size, err
}

// Open implements blob.Source.
func (c *CatFile) Open(id blob.ID) (io.ReadCloser, error) {
	b, size, err := c.request(withContent, id)
	if err != nil {
		return nil, err
	}
	content := &batchContent{rest: io.LimitedReader{R: b.out, N: size}}
	content.close = sync.OnceValue(func() error {
		_, err := b.out.Discard(int(content.rest.N) + len("\n"))
		if err == nil {
			c.release(withContent, b)
		}
		return err
	})
	return content, nil
}

type batchContent struct {
	rest  io.LimitedReader
	close func() error
}

func (b *batchContent) Close() error { return b.close() }

func (b *batchContent) Read(p []byte) (int, error) {
	n, err := b.rest.Read(p)
	if errors.Is(err, io.EOF) && b.rest.N > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// List implements blob.Objects.
func (c *CatFile) List(tree blob.ID) ([]blob.Entry, error) {
	data, err := blob.Read(c, tree)
	if err != nil {
		return nil, err
	}
	var (
		encoded plumbing.MemoryObject
		decoded object.Tree
	)
	encoded.SetType(plumbing.TreeObject)
	if _, err := encoded.Write(data); err != nil {
		return nil, err
	}
	if err := decoded.Decode(&encoded); err != nil {
		return nil, fmt.Errorf("object %s: %w", tree, err)
	}
	return Entries(&decoded), nil
}

// Modes gives git's mode for each blob.Kind.
var Modes = [...]filemode.FileMode{
	blob.Regular:    filemode.Regular,
	blob.Executable: filemode.Executable,
	blob.Link:       filemode.Symlink,
	blob.Folder:     filemode.Dir,
	blob.Submodule:  filemode.Submodule,
}

// Entries lists a decoded tree.
func Entries(tree *object.Tree) []blob.Entry {
	entries := make([]blob.Entry, len(tree.Entries))
	for i, entry := range tree.Entries {
		// Early versions of git wrote other permissions for regular files.
		kind := max(slices.Index(Modes[:], entry.Mode), int(blob.Regular))
		entries[i] = blob.Entry{Name: entry.Name, Kind: blob.Kind(kind), ID: blob.ID(entry.Hash)}
	}
	return entries
}
