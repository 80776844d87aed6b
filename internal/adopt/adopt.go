// Package adopt works out what was shipped to a profile that has no receipt,
// by comparing its files with every revision of its source.
package adopt

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/format"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
)

// Search collects revisions, newest first, and then names the bases.
type Search struct {
	Disk  *reconcile.Disk
	Blobs blob.Source // the source's whole history, and nothing else

	count    int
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
	files        blob.Tree
}

// Add takes the next older revision, and reports whether it is the likeliest so
// far to be the installed one. sameVersion says that it has the name and version
// that the profile declares. A snapshot is a directory as it is now. It may have
// changed since the install, so only its equal files count.
func (s *Search) Add(files blob.Tree, sameVersion, snapshot bool) bool {
	if s.contents == nil {
		s.contents = map[string][]*content{}
	}
	rev := candidate{index: s.count, known: sameVersion && !snapshot, files: files}
	s.count++
	for p, f := range files {
		i := slices.IndexFunc(s.contents[p], func(c *content) bool { return c.ID == f.ID })
		if i < 0 {
			i, s.contents[p] = len(s.contents[p]), append(s.contents[p], &content{f, -1})
		}
		if !snapshot {
			s.contents[p][i].first = rev.index
		}
		switch found := s.Disk.Look(p); {
		case found.ID == f.ID:
			rev.score += 2
		case found.Exists() || found.Link != "":
			rev.score++
		default:
			rev.score--
		}
	}

	better := rev.known && !s.best.known || rev.known == s.best.known && rev.score > s.best.score
	if better || rev.index == 0 {
		s.best = rev
		return true
	}
	return false
}

// Bases returns, for each path, the revision that the local file came from.
// A path without one has no entry, so that an update cannot overwrite it.
func (s *Search) Bases() (blob.Tree, error) {
	bases := blob.Tree{}
	// Only for a revision that is known to have been installed does a missing
	// file mean "deleted", and an unrecognisable one "rewritten".
	newest := 0
	if s.best.known {
		maps.Copy(bases, s.best.files)
		newest = s.best.index
	}
	for p, contents := range s.contents {
		if !s.Disk.Look(p).Exists() {
			continue
		}
		if i := slices.IndexFunc(contents, func(c *content) bool { return s.Disk.Holds(p, c.File) }); i >= 0 {
			bases[p] = contents[i].File
			continue
		}
		contents = slices.DeleteFunc(contents, func(c *content) bool { return c.first < newest })
		closest, err := s.closest(p, contents, bases[p].Exists())
		if err != nil {
			return nil, err
		}
		if closest.Exists() {
			bases[p] = closest
		} else if local := s.Disk.Look(p).File; !bases[p].Exists() && s.published(local) {
			bases[p] = local // older Hermes copies what distribution_owned leaves out
		}
	}
	return bases, s.Disk.Err()
}

// published reports whether the author ever committed this very content. An
// empty file proves nothing.
func (s *Search) published(f blob.File) bool {
	content, err := s.Blobs.Open(f.ID)
	return err == nil && content.Close() == nil && f.Size > 0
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
