package txn

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"

	"github.com/hermesdistro/hermes-distro/internal/blob"
)

// No rename leads from staging into another mount, such as a container's volume,
// so a file there is changed by copying. Its old content goes to staging first,
// as copy-N. The new one is drafted beside it and renamed over it or, if the file
// is itself the mount, written into it. Unlike an exchange, this can lose a write
// that another program makes between the last check and that step.

func copyName(op int) string   { return "copy-" + strconv.Itoa(op) }
func besideName(op int) string { return ".txn-draft-" + strconv.Itoa(op) }

// acrossMount reports whether a rename failed because of a mount.
func acrossMount(err error) bool {
	return err != nil && ignore(err, errOtherMount, errMountPoint) == nil
}

// copyOf fills a file with the one at name, which must hold want.
func copyOf(in *folder, name string, want blob.File) func(*output) error {
	return func(w *output) error {
		f, err := in.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		return copyChecked(context.Background(), w, f, want)
	}
}

// byCopy carries out an op at a path that was just found to hold Old.
func (s *swapper) byCopy(i int, op Op, at spot) (done bool, err error) {
	s.copied = true
	if op.Old.Exists() {
		err := s.disk.replace(s.staging, draftName, copyName(i), 0o600, copyOf(at.in, at.name, at.File))
		if err == nil {
			err = s.disk.sync(s.staging, folderSet{".": true})
		}
		if err != nil {
			return false, ignore(err, errMismatch, fs.ErrNotExist)
		}
	}
	if op.New.Exists() {
		defer s.dropDraft(i, at)
		if err := s.draftBeside(i, op, at); err != nil {
			return false, s.unlessRefused(op, err)
		}
	}
	if now, err := at.in.look(at.name); err != nil || op.Old.Exists() && !now.holds(op.Old) {
		return false, err
	}
	switch {
	case !op.New.Exists():
		err = s.disk.remove(at.in, at.name)
	case !op.Old.Exists():
		err = s.disk.place(at.in, besideName(i), at.in, at.name)
	default:
		err = s.disk.rename(at.in, besideName(i), at.name)
		if acrossMount(err) {
			return s.writeInto(i, op, at)
		}
	}
	return err == nil, s.unlessRefused(op, err)
}

func (s *swapper) draftBeside(i int, op Op, at spot) error {
	staged, err := s.staging.Lstat(newName(i))
	if err != nil {
		return err
	}
	perm := staged.Mode().Perm()
	return s.disk.create(at.in, besideName(i), perm, false, func(w *output) error {
		return cmp.Or(w.setPerm(perm), copyOf(s.staging, newName(i), op.New)(w))
	})
}

// dropDraft removes the draft beside a path, if there is one.
func (s *swapper) dropDraft(i int, at spot) {
	if _, err := at.in.Lstat(besideName(i)); err == nil {
		_ = s.disk.remove(at.in, besideName(i)) // at worst a hidden copy of a shipped file stays
	}
}

// writeInto puts New into a file that is a mount.
func (s *swapper) writeInto(i int, op Op, at spot) (done bool, err error) {
	err = s.disk.overwrite(at.in, at.name, copyOf(s.staging, newName(i), op.New))
	if err == nil {
		err = s.disk.chmod(at.in, at.name, withExec(at.perm, op.New.Exec))
	}
	return err == nil, s.unlessRefused(op, err)
}

// cutShort reports whether a file holds what an interrupted writeInto leaves: the
// start of New.
func (s *swapper) cutShort(i int, at spot) bool {
	if saved, err := s.left(copyName(i)); err != nil || saved.kind == absent || at.kind != regular {
		return false
	}
	staged, err := s.staging.Open(newName(i))
	if err != nil {
		return false
	}
	defer staged.Close()
	sum := blob.NewHash(at.Size)
	_, err = io.CopyN(sum, staged, at.Size)
	return err == nil && bytes.Equal(sum.Sum(nil), at.ID[:])
}

// overwrite empties a file and fills it again, durably but not atomically.
func (k disk) overwrite(in *folder, name string, fill func(*output) error) error {
	o := &output{disk: k, in: in, name: name}
	err := k.do("open", in, name, func() (err error) {
		o.file, err = in.OpenFile(name, os.O_WRONLY|os.O_TRUNC, 0)
		return err
	})
	if err != nil {
		return err
	}
	if err = fill(o); err == nil {
		err = k.do("sync", in, name, func() error { return syncFile(o.file) })
	}
	return errors.Join(err, o.file.Close())
}
