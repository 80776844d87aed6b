package gitcmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// CatFile implements blob.Objects with git cat-file, which reads every kind of
// repository and streams what it reads. It starts a process for each concurrent
// read, and keeps them until Stop.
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
	return &CatFile{idle: map[string][]*batch{}, start: func(mode string) (*exec.Cmd, error) {
		// Below its threshold, git would read a whole file into memory.
		return command(ctx, "-c", "core.bigFileThreshold=1m", "-c", "core.packedGitWindowSize=8m", "-c", "core.packedGitLimit=32m", "cat-file", mode)
	}}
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

// Stop ends the processes. No read may be under way, but later ones are fine.
func (c *CatFile) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range c.all {
		b.in.Close()
		_, _ = io.Copy(io.Discard, b.out)
		_ = b.cmd.Wait() // a failure has shown in the request that met it
	}
	c.all = nil
	clear(c.idle)
}

// request returns a batch that has just given the object's kind and size.
func (c *CatFile) request(mode string, id blob.ID) (b *batch, o Object, err error) {
	if b, err = c.take(mode); err != nil {
		return nil, o, err
	}
	_, err = fmt.Fprintln(b.in, id)
	header, readErr := b.out.ReadString('\n')
	if err = errors.Join(err, readErr); err != nil {
		return nil, o, fmt.Errorf("git cannot read object %s: %w", id, err)
	}
	var name, kind string
	if _, err := fmt.Sscan(header, &name, &kind, &o.Size); err != nil {
		c.release(mode, b)
		return nil, o, fmt.Errorf("object %s: %w", id, fs.ErrNotExist)
	}
	o.Kind, err = plumbing.ParseObjectType(kind)
	return b, o, err
}

// Size implements blob.Objects.
func (c *CatFile) Size(id blob.ID) (int64, error) {
	b, o, err := c.request(sizeOnly, id)
	if err == nil {
		c.release(sizeOnly, b)
	}
	return o.Size, err
}

// List implements blob.Objects.
func (c *CatFile) List(tree blob.ID) ([]blob.Entry, error) { return List(c.Object, tree) }

// Open implements blob.Source. It also gives commits and tags.
func (c *CatFile) Open(id blob.ID) (io.ReadCloser, error) {
	o, err := c.Object(id)
	return o.ReadCloser, err
}

// Object is an Opener.
func (c *CatFile) Object(id blob.ID) (Object, error) {
	b, o, err := c.request(withContent, id)
	if err != nil {
		return o, err
	}
	content := &batchContent{rest: io.LimitedReader{R: b.out, N: o.Size}}
	content.close = sync.OnceValue(func() error {
		_, err := b.out.Discard(int(content.rest.N) + len("\n"))
		if err == nil {
			c.release(withContent, b)
		}
		return err
	})
	o.ReadCloser = content
	return o, nil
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
