// Package adopt works out what was shipped to a profile that has no receipt,
// by comparing its files with every revision of its source.
package adopt

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// Search collects revisions, newest first, and then names the bases.
type Search struct {
	Disk  *reconcile.Disk
	Blobs blob.Source // the source's whole history, and nothing else

	steps    []blob.Tree           // what each revision changes in the one before
	files    blob.Tree             // of the last revision
	score    int                   // of those files
	snapshot bool                  // the last revision is one
	contents map[string][]*content // by path, newest first
	best     candidate
}

// content is one state that a path has had.
type content struct {
	blob.File
	first int // the index of the earliest commit that holds it, or -1; 0 is the newest
}

type candidate struct {
	index, score int
	known        bool // a commit that declares the installed version
}

// Add takes the next older revision, as a Walk gives it, and reports whether it
// is the likeliest so far to be the installed one. sameVersion says that it has
// the name and version that the profile declares. A snapshot is a directory as it
// is now. It may have changed since the install, so only its equal files count.
func (s *Search) Add(changes blob.Tree, sameVersion, snapshot bool) bool {
	if s.contents == nil {
		s.contents, s.files = map[string][]*content{}, blob.Tree{}
	}
	for p, f := range changes {
		s.noteHeld(p)
		s.score += s.likeness(p, f) - s.likeness(p, s.files[p])
		s.files.Set(p, f)
		if f.Exists() && s.content(p) == nil {
			s.contents[p] = append(s.contents[p], &content{f, -1})
		}
	}
	rev := candidate{index: len(s.steps), score: s.score, known: sameVersion && !snapshot}
	s.steps, s.snapshot = append(s.steps, changes), snapshot

	better := rev.known && !s.best.known || rev.known == s.best.known && rev.score > s.best.score
	if better || rev.index == 0 {
		s.best = rev
		return true
	}
	return false
}

// content returns the state of a path in the last revision, or nil.
func (s *Search) content(p string) *content {
	id := s.files[p].ID
	for _, c := range slices.Backward(s.contents[p]) {
		if c.ID == id {
			return c
		}
	}
	return nil
}

// noteHeld records that the last revision is the earliest so far to hold what it
// has at a path.
func (s *Search) noteHeld(p string) {
	if c := s.content(p); c != nil && !s.snapshot {
		c.first = len(s.steps) - 1
	}
}

// likeness is what a revision's file adds to its score.
func (s *Search) likeness(p string, f blob.File) int {
	switch found := s.Disk.Look(p); {
	case !f.Exists():
		return 0
	case found.ID == f.ID:
		return 2
	case found.Exists() || found.Link != "":
		return 1
	}
	return -1
}

// Bases returns, for each path, the revision that the local file came from.
// A path without one has no entry, so that an update cannot overwrite it.
func (s *Search) Bases() (blob.Tree, error) {
	for p := range s.files {
		s.noteHeld(p)
	}
	bases := blob.Tree{}
	// Only for a revision that is known to have been installed does a missing
	// file mean "deleted", and an unrecognisable one "rewritten".
	newest := 0
	if s.best.known {
		newest = s.best.index
		for _, changes := range s.steps[:newest+1] {
			for p, f := range changes {
				bases.Set(p, f)
			}
		}
	}
	if !s.Disk.Look(hermes.LockFile).Exists() {
		delete(bases, hermes.LockFile) // Hermes leaves it out unless distribution_owned lists it
	}
	for p, contents := range s.contents {
		if !s.Disk.Look(p).Exists() {
			continue
		}
		ids := s.Disk.Spellings(p)
		if i := slices.IndexFunc(contents, func(c *content) bool { return slices.Contains(ids, c.ID) }); i >= 0 {
			bases[p] = contents[i].File
			continue
		}
		contents = slices.DeleteFunc(contents, func(c *content) bool { return c.first < newest })
		closest, err := s.closest(p, contents, bases[p].Exists())
		if err != nil {
			return nil, err
		}
		if !closest.Exists() && !bases[p].Exists() {
			// Older Hermes copies what distribution_owned leaves out.
			if closest, err = s.published(s.Disk.Look(p).File); err != nil {
				return nil, err
			}
		}
		if closest.Exists() {
			bases[p] = closest
		}
	}
	return bases, s.Disk.Err()
}

// published returns f if the author ever committed this very content. An empty
// file proves nothing.
func (s *Search) published(f blob.File) (blob.File, error) {
	content, err := s.Blobs.Open(f.ID)
	if errors.Is(err, fs.ErrNotExist) {
		return blob.File{}, nil
	}
	if err == nil {
		err = content.Close()
	}
	if err != nil || f.Size == 0 {
		return blob.File{}, err
	}
	return f, nil
}

// closest returns the content most like the local file, the newest on a tie.
// Unless the file is known to be shipped, the two must share half their lines.
func (s *Search) closest(p string, contents []*content, shipped bool) (best blob.File, err error) {
	if s.Disk.Look(p).Size > merge.MaxText {
		return blob.File{}, nil
	}
	mine := comparedText(p, s.Disk.Read(p))
	least := 0
	for _, c := range contents {
		if c.Size > merge.MaxText {
			continue
		}
		data, err := blob.Read(s.Blobs, c.ID)
		if err != nil {
			return blob.File{}, err
		}
		theirs := comparedText(p, data)
		if !merge.IsText(mine) || !merge.IsText(theirs) {
			continue
		}
		distance := merge.Distance(theirs, mine)
		fits := shipped || 2*distance <= lines(mine)+lines(theirs)
		if fits && (!best.Exists() || distance < least) {
			best, least = c.File, distance
		}
	}
	return best, nil
}

func lines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// comparedText returns the text by which revisions of a file are compared. For
// the files that Hermes rewrites, that is one sorted line for each value.
func comparedText(p string, data []byte) []byte {
	if file := format.Profile.Of(p); file.ByValue() {
		if values, err := file.Parse(data); err == nil {
			return flatten(nil, "", values)
		}
	}
	return data
}

func flatten(text []byte, prefix string, m *keyed.Map) []byte {
	for _, key := range slices.Sorted(slices.Values(m.Keys())) {
		value := m.At(key)
		if inner, ok := value.(*keyed.Map); ok {
			text = flatten(text, prefix+key+".", inner)
		} else {
			text = fmt.Appendf(text, "%q %q\n", prefix+key, keyed.JSON(value))
		}
	}
	return text
}
