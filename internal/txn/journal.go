package txn

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

const journalVersion = 1

// journal is a change that is certain to happen. It is written before the first
// swap, and again with Swapped and Skipped after the last.
type journal struct {
	Version int       `json:"version"`
	Ops     []Op      `json:"ops"` // an op's index names its files in staging
	Keep    []blob.ID `json:"keep,omitempty"`
	Note    []byte    `json:"note"`
	Swapped bool      `json:"swapped,omitempty"`
	Skipped []string  `json:"skipped,omitempty"` // in byte order
}

func parseJournal(data []byte, state string) (*journal, error) {
	var j journal
	// The version is read alone, as a newer journal may have any other shape.
	head := struct {
		Version *int `json:"version"`
	}{&j.Version}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, damaged(err)
	}
	if j.Version > journalVersion {
		return nil, problem.New("the journal has version %d, and this program knows only version %d", j.Version, journalVersion).
			Hint("run the newer version of this program, which finishes the change")
	}
	if err := json.Unmarshal(data, &j); err != nil {
		return nil, damaged(err)
	}
	if j.Version != journalVersion {
		return nil, damaged(errors.New("it has no version"))
	}
	paths := map[string]bool{}
	if err := checkOps(j.Ops, state, paths); err != nil {
		return nil, damaged(err)
	}
	if !slices.IsSorted(j.Skipped) || slices.ContainsFunc(j.Skipped, func(p string) bool { return !paths[p] }) {
		return nil, damaged(errors.New("its skipped paths do not match its changes"))
	}
	return &j, nil
}

func damaged(cause error) error {
	return problem.New("the journal is damaged: %w", cause).
		Hint("copy the staging folder beside it, if any, which may hold displaced files; then delete the journal and run the command again")
}

// checkOps refuses ops that are unsafe, or whose path is in seen, to which it adds.
func checkOps(ops []Op, state string, seen map[string]bool) error {
	for _, op := range ops {
		if err := checkOp(op, state); err != nil {
			return err
		}
		if !utf8.ValidString(op.Path) { // JSON would alter it.
			return fmt.Errorf("path %q is not UTF-8", op.Path)
		}
		if seen[op.Path] {
			return fmt.Errorf("path %q is changed twice", op.Path)
		}
		seen[op.Path] = true
	}
	return nil
}

func checkOp(op Op, state string) error {
	if err := checkPath(op.Path); err != nil {
		return err
	}
	p, s := strings.ToLower(op.Path), strings.ToLower(state)
	if blob.Within(p, s) || blob.Within(s, p) {
		return fmt.Errorf("path %q is in the way of the state folder", op.Path)
	}
	if op.Perm&^fs.ModePerm != 0 {
		return fmt.Errorf("path %q has mode %v, which is more than permissions", op.Path, op.Perm)
	}
	return nil
}

// checkPath accepts a clean, slash-separated path below a directory.
func checkPath(p string) error {
	if p == "." || p != path.Clean(p) || p != filepath.ToSlash(p) || !filepath.IsLocal(p) || strings.ContainsRune(p, 0) {
		return fmt.Errorf("path %q is not a plain path inside the directory", p)
	}
	return nil
}
