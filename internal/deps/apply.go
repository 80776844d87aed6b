package deps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/txn"
)

// stateDir holds a transaction in the author's folder. It lasts only as long as that.
const stateDir = ".hermes-distro-deps"

func noRecords([]byte, []string) ([]txn.Record, error) { return nil, nil }

// Apply writes all of the plan or none of it, and commits nothing. If it is killed,
// the next [Open] finishes or clears the change.
func (p *Plan) Apply(ctx context.Context) error {
	if err := p.Conflicts(); err != nil {
		return err
	}
	contents := blob.Sources{p.made, p.result}
	var ops []txn.Op
	for _, s := range p.Steps {
		if s.Discards && s.Old.Exists() {
			data, err := blob.Read(contents, s.Old.ID)
			if err == nil {
				err = txn.WriteFile(p.change.savedAs(s), data, 0o600)
			}
			if err != nil {
				return err
			}
		}
		op := txn.Op{Path: s.Path, Old: s.Old, New: s.New}
		if s.From != "" {
			ops, op.Old = append(ops, txn.Op{Path: s.From, Old: s.Old}), blob.File{}
		}
		if op.Old != op.New {
			ops = append(ops, op)
		}
	}
	return p.change.locked(ctx, func(dir *txn.Dir) error {
		defer p.removeEmptied(ops)
		skipped, err := commit(ctx, dir, ops, contents)
		if err != nil || len(skipped) == 0 {
			return err
		}
		failure := problem.New("not every file could be written, so nothing was changed").Hint("remove the cause, and run the command again")
		for _, name := range skipped {
			failure = failure.Detail(fmt.Sprintf("%s: %v", name, cmp.Or(dir.Refused()[name], errChanged)))
		}
		var undo []txn.Op
		for _, op := range ops {
			if !slices.Contains(skipped, op.Path) {
				undo = append(undo, txn.Op{Path: op.Path, Old: op.New, New: op.Old})
			}
		}
		if _, err := commit(context.WithoutCancel(ctx), dir, undo, txn.Objects(p.Dir, stateDir)); err != nil {
			return problem.New("the change is partly made, and cannot be taken back: %w", err).Detail(skipped...).Hint("git status shows what was written")
		}
		return failure
	})
}

// removeEmptied removes the top folders that ops have emptied, which a transaction leaves.
func (p *Plan) removeEmptied(ops []txn.Op) {
	for _, op := range ops {
		top, _, _ := strings.Cut(op.Path, "/")
		if info, err := os.Lstat(p.change.dir.OnDisk(top)); err == nil && info.IsDir() {
			_ = os.Remove(p.change.dir.OnDisk(top)) // it fails unless the folder is empty
		}
	}
}

var errChanged = errors.New("it changed after the plan was made")

func commit(ctx context.Context, dir *txn.Dir, ops []txn.Op, contents blob.Source) (skipped []string, err error) {
	tx, err := dir.Begin()
	if err != nil {
		return nil, err
	}
	defer tx.Abort()
	if err := tx.Stage(ctx, ops, contents); err != nil {
		return nil, err
	}
	return tx.Commit(ctx, nil, noRecords)
}

// savedAs is where the author's version of a file goes when a conflict is settled
// against it, since it may never have been committed.
func (p *Project) savedAs(s reconcile.Step) string {
	return filepath.Join(p.dir.Home.Hermes().DistroPath("replaced"), s.Old.ID.String()[:12], path.Base(s.Path))
}

// locked runs do with the folder to itself, after recovering it. The state folder
// stays only if it holds an unfinished change or a rescued file.
func (p *Project) locked(ctx context.Context, do func(*txn.Dir) error) error {
	// The transaction's own lock is removed with the state folder, so another guards that.
	unlock, err := txn.Lock(ctx, p.dir.Home.Hermes().DistroPath("deps.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	// A state folder that came with a clone could hold any journal, so ours are noted in the home.
	note := p.dir.Home.Hermes().DistroPath("deps-" + blob.Sum([]byte(p.dir.Path)).String()[:12])
	_, noState := os.Lstat(p.dir.OnDisk(stateDir))
	if _, noNote := os.Lstat(note); noState == nil && noNote != nil {
		return problem.New("%s was not left by a change made here", p.dir.OnDisk(stateDir)).Hint("look at git status, and remove that folder")
	}
	if err := txn.WriteFile(note, []byte(p.dir.Path+"\n"), 0o600); err != nil {
		return err
	}
	dir, err := txn.Open(ctx, p.dir.Path, stateDir)
	if err != nil {
		return err
	}
	if err = dir.Recover(noRecords); err == nil {
		err = dir.Write(txn.Record{Name: ".gitignore", Data: []byte("*\n")})
	}
	if err == nil {
		err = do(dir)
	}
	dir.Close()
	if txn.Pending(p.dir.Path, stateDir) {
		return err
	}
	rescued := p.dir.OnDisk(path.Join(stateDir, txn.RescuedDir))
	if _, statErr := os.Lstat(rescued); statErr == nil {
		return problem.Join(err, problem.New("another program wrote files during a change; they are in %s", rescued).Hint("move them away, and remove that folder"))
	}
	return problem.Join(err, os.RemoveAll(p.dir.OnDisk(stateDir)), os.Remove(note))
}
