package txn

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
)

// Seed is the contents of a new directory.
type Seed struct {
	Files   []Op        // Old is ignored, as is an op without New
	Dirs    []string    // folders to make even if they stay empty
	DirPerm fs.FileMode // of the directory itself and of Dirs, less umask; 0 means 0777
	State   string      // the state folder, or "" for none
	Records []Record
}

// A new directory is built in a site: a temporary folder beside its target. The
// site holds the tree, and a lock that its builder keeps until it exits.
const (
	sitePrefix = ".txn-staging-"
	treeName   = "tree"
)

// Create makes dir appear, whole and durable, by one rename. It fails with
// fs.ErrExist if dir exists, and on any failure leaves nothing behind. It also
// clears away what a Create that died has left beside dir.
func Create(ctx context.Context, dir string, seed Seed, src blob.Source) error {
	return diskFor(ctx, dir).createDir(ctx, dir, seed, src)
}

func (k disk) createDir(ctx context.Context, dir string, seed Seed, src blob.Source) (err error) {
	if err := seed.check(); err != nil {
		return err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	parent, undo, err := k.openParent(dir)
	if err != nil {
		return err
	}
	defer func() {
		_ = parent.close()
		if err != nil {
			undo()
		}
	}()
	k.clearDeadSites(parent)
	name := filepath.Base(dir)
	if _, err := parent.Lstat(name); err == nil {
		return &fs.PathError{Op: "create", Path: dir, Err: fs.ErrExist}
	}
	siteName, held, err := k.claimSite(ctx, parent)
	if err != nil {
		return err
	}
	defer k.clearSite(parent, siteName, held)
	site, err := parent.sub(siteName)
	if err != nil {
		return err
	}
	defer site.close()

	if err := k.build(ctx, site, seed, src); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("two paths collide: %s", err.Error()) // fs.ErrExist would say that dir exists.
	} else if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := k.place(site, treeName, parent, name); err != nil {
		return err
	}
	if err := k.sync(parent, folderSet{".": true}); err != nil {
		return errors.Join(err, k.move(parent, name, site, treeName))
	}
	return nil
}

func (s Seed) check() error {
	for _, op := range s.Files {
		if err := checkOp(op, s.State); err != nil {
			return err
		}
	}
	for _, dir := range s.Dirs {
		if err := checkPath(dir); err != nil {
			return err
		}
	}
	if s.State == "" && len(s.Records) == 0 {
		return nil
	}
	return cmp.Or(checkPath(s.State), checkRecords(s.Records))
}

// chunkSize is the most files that a worker takes at a time. Neighbours go to one
// worker, so that few folders are opened twice or contended for.
const chunkSize = 128

// build writes and syncs the tree.
func (k disk) build(ctx context.Context, site *folder, seed Seed, src blob.Source) error {
	perm := cmp.Or(seed.DirPerm, 0o777)
	if err := k.mkdir(site, treeName, perm); err != nil {
		return err
	}
	tree, err := site.sub(treeName)
	if err != nil {
		return err
	}
	defer tree.close()
	folders := folderSet{".": true}
	for _, dir := range seed.Dirs {
		if err := k.mkdirAll(tree, dir, perm); err != nil {
			return err
		}
		folders.addParents(dir)
	}
	bulk := k.isBulk(len(seed.Files))
	if seed.State != "" {
		if err := k.buildState(ctx, tree, seed, folders, bulk); err != nil {
			return err
		}
	}
	order := slices.DeleteFunc(byPath(seed.Files), func(i int) bool { return !seed.Files[i].New.Exists() })
	chunks := slices.Collect(slices.Chunk(order, min(chunkSize, 1+len(order)/(2*maxWorkers))))
	err = parallel.Each(ctx, workers(bulk), len(chunks), func(chunk int) error {
		c := cursor{disk: k, root: tree, fresh: true}
		defer c.close()
		for _, i := range chunks[chunk] {
			op := seed.Files[i]
			in, err := c.enter(path.Dir(op.Path), true)
			if err != nil {
				return err
			}
			if err := k.createNew(ctx, in, path.Base(op.Path), op, src, bulk); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if !bulk {
		for _, op := range seed.Files {
			folders.addParents(op.Path)
		}
	}
	return k.syncAll(tree, folders, bulk)
}

// buildState writes the state folder, and adds the folders that it fills.
func (k disk) buildState(ctx context.Context, tree *folder, seed Seed, folders folderSet, bulk bool) error {
	state, err := k.makeState(tree, seed.State)
	if err != nil {
		return err
	}
	defer state.close()
	folders.addParents(seed.State + "/" + lockName)
	var records []Record // The last of each name decides.
	seen := map[string]bool{}
	for _, r := range slices.Backward(seed.Records) {
		if !seen[r.Name] && r.Data != nil {
			records = append(records, r)
			folders.addParents(seed.State + "/" + r.Name)
		}
		seen[r.Name] = true
	}
	return parallel.Each(ctx, workers(bulk), len(records), func(i int) error {
		if err := k.mkdirAll(state, path.Dir(records[i].Name), 0o700); err != nil {
			return err
		}
		return k.create(state, records[i].Name, state.withGroup(0o600), bulk, writeBytes(records[i].Data))
	})
}

// openParent opens the folder that holds the absolute path p, making it durably
// if need be. Once it is closed, undo removes what was made and is still empty.
func (k disk) openParent(p string) (parent *folder, undo func(), err error) {
	dir, name := filepath.Dir(p), filepath.Base(filepath.Dir(p))
	parent, err = openFolder(dir)
	if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return parent, func() {}, err
	}
	above, undoAbove, err := k.openParent(dir)
	if err != nil {
		return nil, nil, err
	}
	err = k.mkdir(above, name, 0o777)
	made := err == nil
	undo = func() {
		if above, err := openFolder(filepath.Dir(dir)); err == nil {
			if made {
				_ = k.rmdir(above, name)
			}
			_ = above.close()
		}
		undoAbove()
	}
	err = ignore(err, fs.ErrExist)
	if err == nil {
		err = k.sync(above, folderSet{".": true})
	}
	_ = above.close()
	if err == nil {
		parent, err = openFolder(dir)
	}
	if err != nil {
		undo()
	}
	return parent, undo, err
}

// claimSite makes and locks a site. Until it is locked another Create may take
// it for a dead one, and then it tries again.
func (k disk) claimSite(ctx context.Context, parent *folder) (string, *flock.Flock, error) {
	for {
		name := sitePrefix + rand.Text()
		if err := k.mkdir(parent, name, 0o700); err != nil {
			return "", nil, err
		}
		held, err := tryLock(parent.path(name + "/" + lockName))
		if lacksLocks(err) { // Nor can anyone take it for dead.
			warnUnlocked(ctx, parent.Name())
			held = flock.New(parent.path(name + "/" + lockName))
		}
		if held != nil {
			return name, held, nil
		}
		if ignore(err, fs.ErrNotExist) != nil {
			_ = k.removeAll(parent, name)
			return "", nil, err
		}
	}
}

func (k disk) clearDeadSites(parent *folder) {
	entries, _ := os.ReadDir(parent.Name())
	for _, e := range entries {
		if e.IsDir() && strings.HasPrefix(e.Name(), sitePrefix) {
			if held, _ := tryLock(parent.path(e.Name() + "/" + lockName)); held != nil {
				k.clearSite(parent, e.Name(), held)
			}
		}
	}
}

// clearSite removes a site and releases its lock. What it cannot remove is left
// to the next Create.
func (k disk) clearSite(parent *folder, name string, held *flock.Flock) {
	_ = k.removeAll(parent, name+"/"+treeName)
	err := k.remove(parent, name+"/"+lockName)
	_ = held.Unlock()
	if err != nil { // Windows removes no file that is open.
		_ = k.remove(parent, name+"/"+lockName)
	}
	_ = k.rmdir(parent, name)
}
