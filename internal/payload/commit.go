package payload

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hermesdistro/hermes-distro/internal/blob"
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
		return nil, damaged(err)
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
	err := parallel(ctx, len(ids), func(i int) (err error) {
		trees[i], err = c.read(ids[i])
		return err
	})
	for i, id := range ids {
		c.trees[id] = trees[i]
	}
	return err
}

// damaged keeps a missing object from being taken for a missing manifest.
func damaged(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return problem.New("the release is incomplete: %s", err.Error()).
			Hint("check the repository with git fsck")
	}
	return err
}

// absent is a cause that counts as fs.ErrNotExist without saying so again.
type absent string

func (a absent) Error() string { return string(a) }

func (absent) Is(target error) bool { return target == fs.ErrNotExist }

// linkFault says why a path leads nowhere, in words that follow "the link".
type linkFault string

func (f linkFault) Error() string { return string(f) }

const (
	linkOutside  linkFault = "leads out of the repository"
	linkDangling linkFault = "leads to nothing in this commit"
	linkCircular linkFault = "leads in a circle"
	linkTooLong  linkFault = "has a target that is too long"
)

// folder finds the distribution's folder.
func (c *commit) folder(dir string) (*place, error) {
	p, err := c.lookup(c.root, dir, new(int))
	if _, ok := errors.AsType[linkFault](err); ok || err == nil && p.Kind != blob.Folder {
		return nil, problem.New("%w", absent(fmt.Sprintf("the release has no folder %q", dir))).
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
	if c.linkSteps++; c.linkSteps > maxLinkSteps {
		return problem.New("the links in the release take more than 2,000,000 steps to follow").Hint(shrinkHint)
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
	if *hops++; *hops > maxLinkHops {
		return nil, linkCircular
	}
	target, ok := c.targets[p.ID]
	if !ok {
		data, fits, err := c.bounded(p.ID, maxLinkSize)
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
	if fault, ok := errors.AsType[linkFault](err); ok {
		return nil, c.badLink(path, p, fault)
	}
	if err == nil && target.Kind == blob.Submodule {
		return nil, problem.At(path, 0, "is a git submodule, whose files are not part of the release").
			Hint("the author can commit the files themselves, or leave the folder out of distribution_owned")
	}
	return target, err
}

func (c *commit) badLink(path string, link *place, fault linkFault) error {
	return problem.At(path, 0, "the link to %q %w", c.targets[link.ID], fault).
		Hint("the author can replace the link with a copy, or leave it out of distribution_owned")
}

// bounded reads a blob if it is no longer than limit.
func (c *commit) bounded(id blob.ID, limit int64) (data []byte, fits bool, err error) {
	size, err := c.objects.Size(id)
	if err != nil || size > limit {
		return nil, false, damaged(err)
	}
	data, err = blob.Read(c.objects, id)
	return data, true, damaged(err)
}

// parallel calls do for 0 to n-1 and returns the error of the lowest index that
// failed, so that the outcome does not depend on scheduling.
func parallel(ctx context.Context, n int, do func(i int) error) error {
	const batch = 32 // neighbours in a tree tend to be neighbours in a pack
	errs := make([]error, (n+batch-1)/batch)
	var (
		wg     sync.WaitGroup
		next   atomic.Int64
		failed atomic.Bool
	)
	for range min(runtime.GOMAXPROCS(0), len(errs), 8) {
		wg.Go(func() {
			for !failed.Load() && ctx.Err() == nil {
				b := int(next.Add(1)) - 1
				if b >= len(errs) {
					return
				}
				for i := b * batch; i < min(n, (b+1)*batch) && errs[b] == nil; i++ {
					errs[b] = do(i)
				}
				if errs[b] != nil {
					failed.Store(true)
				}
			}
		})
	}
	wg.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
