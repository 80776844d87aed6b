package payload

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// commit finds things in one commit, and reads each tree and link only once.
type commit struct {
	objects   blob.Objects
	root      *place
	trees     map[blob.ID]*tree
	targets   map[blob.ID]string
	linkSteps int
}

// place is where an entry really is in the commit, with no link on the way.
type place struct {
	blob.Entry
	parent *place // nil for the root
}

// below returns the path from ancestor down to p; nil stands for the root.
func (p *place) below(ancestor *place) string {
	var names []string
	for ; p != ancestor && p.parent != nil; p = p.parent {
		names = append(names, p.Name)
	}
	slices.Reverse(names)
	return strings.Join(names, "/")
}

type tree struct {
	entries []blob.Entry
	byName  map[string]blob.Entry // made on first use
	// manifests holds the entries named distribution.yaml, in any letter case.
	manifests []blob.Entry
}

func newCommit(objects blob.Objects, root blob.ID) *commit {
	return &commit{
		objects: objects,
		root:    &place{Entry: blob.Entry{Kind: blob.Folder, ID: root}},
		trees:   map[blob.ID]*tree{},
		targets: map[blob.ID]string{},
	}
}

func (c *commit) read(id blob.ID) (*tree, error) {
	entries, err := c.objects.List(id)
	if err != nil {
		return nil, readError(err)
	}
	t := &tree{entries: entries}
	for _, e := range entries {
		if e.Kind != blob.Folder && isManifest(e.Name) {
			t.manifests = append(t.manifests, e)
		}
	}
	return t, nil
}

func (c *commit) tree(id blob.ID) (*tree, error) {
	if t := c.trees[id]; t != nil {
		return t, nil
	}
	t, err := c.read(id)
	c.trees[id] = t
	return t, err
}

// preload reads the trees of several folders at once.
func (c *commit) preload(ctx context.Context, folders []*folder) error {
	var ids []blob.ID
	for _, f := range folders {
		if _, ok := c.trees[f.real.ID]; !ok {
			c.trees[f.real.ID] = nil
			ids = append(ids, f.real.ID)
		}
	}
	trees := make([]*tree, len(ids))
	err := inBatches(ctx, len(ids), func(i int) (err error) {
		trees[i], err = c.read(ids[i])
		return err
	})
	for i, id := range ids {
		c.trees[id] = trees[i]
	}
	return err
}

// ReadError is a failure to read a release, which says nothing about the release.
type ReadError struct{ Err error }

func (e *ReadError) Error() string { return e.Err.Error() }

func (e *ReadError) Unwrap() error { return e.Err }

// ReadFailure returns err if it wraps a ReadError, and else nil.
func ReadFailure(err error) error {
	if _, ok := errors.AsType[*ReadError](err); ok {
		return err
	}
	return nil
}

// readError marks an error of the objects. It drops fs.ErrNotExist, since callers
// take that to mean that the release has no manifest.
func readError(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = problem.New("this copy of the release is incomplete: %s", err.Error()).
			Hint("check an installed release with hermes-distro doctor, or a checkout with git fsck")
	}
	return &ReadError{err}
}

// notExistError matches fs.ErrNotExist, with a message of its own.
type notExistError string

func (e notExistError) Error() string { return string(e) }

func (notExistError) Is(target error) bool { return target == fs.ErrNotExist }

// linkError says why a path leads nowhere, in words that follow "the link".
type linkError string

func (f linkError) Error() string { return string(f) }

const (
	linkOutside  linkError = "leads out of the repository"
	linkDangling linkError = "leads to nothing in this commit"
	linkCircular linkError = "leads in a circle"
	linkTooLong  linkError = "has a target that is too long"
)

// folder finds the distribution's folder.
func (c *commit) folder(dir string) (*place, error) {
	p, err := c.lookup(c.root, dir, new(int))
	if _, ok := errors.AsType[linkError](err); ok || err == nil && p.Kind != blob.Folder {
		return nil, problem.New("%w", notExistError(fmt.Sprintf("the release has no folder %q", dir))).
			Hint("give the folder as the repository spells it, from its top")
	}
	return p, err
}

// lookup follows a relative path as a file system would. Hops counts links.
func (c *commit) lookup(p *place, rel string, hops *int) (*place, error) {
	for name := range strings.SplitSeq(rel, "/") {
		if err := c.step(); err != nil {
			return nil, err
		}
		switch {
		case p.Kind != blob.Folder:
			return nil, linkDangling
		case name == "" || name == ".":
			continue
		case name == ".." && p.parent == nil:
			return nil, linkOutside
		case name == "..":
			p = p.parent
			continue
		}
		t, err := c.tree(p.ID)
		if err != nil {
			return nil, err
		}
		if t.byName == nil {
			t.byName = make(map[string]blob.Entry, len(t.entries))
			for _, e := range t.entries {
				t.byName[e.Name] = e
			}
		}
		e, ok := t.byName[name]
		if !ok {
			return nil, linkDangling
		}
		if p, err = c.follow(&place{e, p}, hops); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (c *commit) step() error {
	c.linkSteps++
	if c.linkSteps > maxLinkSteps {
		return problem.New("the links in the release take more than 2,000,000 steps to follow").AuthorCan(shrinkHint)
	}
	return nil
}

// realPath returns p's path in the commit. Links can lead far deeper than a
// payload may go, so a long path counts against the next step.
func (c *commit) realPath(p *place) string {
	path := p.below(nil)
	c.linkSteps += len(path) / 32
	return path
}

// follow returns what p stands for, which is p itself unless it is a link.
func (c *commit) follow(p *place, hops *int) (*place, error) {
	if p.Kind != blob.Link {
		return p, nil
	}
	*hops++
	if *hops > maxLinkHops {
		return nil, linkCircular
	}
	target, ok := c.targets[p.ID]
	if !ok {
		data, fits, err := c.readUpTo(p.ID, maxLinkSize)
		if err != nil {
			return nil, err
		}
		if !fits {
			return nil, linkTooLong
		}
		target = string(data)
		c.targets[p.ID] = target
	}
	if path.IsAbs(target) || strings.Index(target, ":") == 1 {
		return nil, linkOutside
	}
	return c.lookup(p.parent, target, hops)
}

// resolve is follow for the entry that would be installed as path.
func (c *commit) resolve(path string, p *place) (*place, error) {
	target, err := c.follow(p, new(int))
	if fault, ok := errors.AsType[linkError](err); ok {
		return nil, c.badLink(path, p, fault)
	}
	return target, err
}

func (c *commit) badLink(path string, link *place, fault linkError) error {
	return problem.At(path, 0, "the link to %q %w", c.targets[link.ID], fault).
		AuthorCan("replace the link with a copy, or leave it out of distribution_owned")
}

// readUpTo reads a blob if it is no longer than limit.
func (c *commit) readUpTo(id blob.ID, limit int64) (data []byte, fits bool, err error) {
	size, err := c.objects.Size(id)
	if err != nil || size > limit {
		return nil, false, readError(err)
	}
	data, err = blob.Read(c.objects, id)
	return data, true, readError(err)
}

// inBatches is parallel.Each for reading objects. Neighbours in a tree tend to
// be neighbours in a pack, so one worker takes a run of them.
func inBatches(ctx context.Context, n int, do func(i int) error) error {
	const size = 32
	return parallel.Each(ctx, min(parallel.CPUs(), 8), (n+size-1)/size, func(batch int) (err error) {
		for i := batch * size; i < min(n, (batch+1)*size) && err == nil; i++ {
			err = do(i)
		}
		return err
	})
}
