// Package merge combines two edited copies of one original: text by line, and
// keyed data by key. It does no I/O, and its results depend on its input alone.
package merge

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
)

// MaxText is the size of the largest file that is merged by line.
const MaxText = 1 << 20

// Side names whose lines win a conflict.
type Side int

// Neither leaves both versions in the text, between markers.
const (
	Neither Side = iota
	Mine
	Theirs
)

const (
	markMine   = "<<<<<<< mine"
	markMiddle = "======="
	markTheirs = ">>>>>>> theirs"
)

// IsText reports whether data can be merged by line.
func IsText(data []byte) bool { return len(data) <= MaxText && !isBinary(data) }

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// SameText reports whether a and b are equal but for CRLF against LF. Binary
// data has no line endings.
func SameText(a, b []byte) bool {
	lf := func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }
	return bytes.Equal(a, b) || !isBinary(a) && bytes.Equal(lf(a), lf(b))
}

// HasMarkers reports whether data still has a marker that Text wrote. Markers
// with other labels do not count, since a text may well be about git.
func HasMarkers(data []byte) bool {
	return slices.ContainsFunc(split(data).lines, func(line string) bool {
		return strings.HasPrefix(line, markMine) || strings.HasPrefix(line, markTheirs)
	})
}

// Distance counts the lines added and removed between a and b, whatever their
// endings. For very large rewrites it may be too high.
func Distance(a, b []byte) int {
	n := 0
	for _, h := range diff(split(a).lines, split(b).lines) {
		n += h.a1 - h.a0 + h.b1 - h.b0
	}
	return n
}

// Text merges the changes that mine and theirs made to base. Different changes
// that overlap or touch conflict: they are counted, and prefer decides them.
//
// Line endings, a final newline and a byte order mark never conflict. Each
// follows the side that changed it.
func Text(base, mine, theirs []byte, prefer Side) (merged []byte, conflicts int) {
	if bytes.Equal(base, mine) {
		return theirs, 0
	}
	b, m, t := split(base), split(mine), split(theirs)
	out := file{
		eol:        cmp.Or(pick(b.eol, cmp.Or(m.eol, b.eol), t.eol), m.eol, t.eol, "\n"),
		bom:        pick(b.bom, m.bom, t.bom),
		noFinalEOL: pick(b.noFinalEOL, m.noFinalEOL, t.noFinalEOL),
	}
	done := 0 // lines of mine
	for _, r := range regions(diff(b.lines, m.lines), diff(b.lines, t.lines)) {
		out.add(m, done, r.mine.start)
		done = r.mine.end
		conflict := r.byMine && r.byTheirs &&
			!slices.Equal(m.lines[r.mine.start:r.mine.end], t.lines[r.theirs.start:r.theirs.end])
		if conflict {
			conflicts++
		}
		switch {
		case conflict && prefer == Neither:
			out.addConflict(m, t, r.mine, r.theirs)
		case conflict && prefer == Theirs, !r.byMine:
			out.add(t, r.theirs.start, r.theirs.end)
		default:
			out.add(m, r.mine.start, r.mine.end)
		}
	}
	out.add(m, done, len(m.lines))
	return out.bytes(), conflicts
}

// pick merges one property; mine wins if both changed it.
func pick[T comparable](base, mine, theirs T) T {
	if mine != base {
		return mine
	}
	return theirs
}

// region is a stretch of base that was changed, as it stands in each copy.
type region struct {
	mine, theirs     group
	byMine, byTheirs bool
}

// regions joins the hunks of both copies that overlap or touch in base.
func regions(mine, theirs []hunk) []region {
	var all []region
	m, t := cursor{hunks: mine}, cursor{hunks: theirs}
	for len(m.hunks)+len(t.hunks) > 0 {
		start := min(m.start(), t.start())
		r := region{mine: group{start: start + m.shift}, theirs: group{start: start + t.shift}}
		end := start
		for more := true; more; {
			byMine, byTheirs := m.take(&end), t.take(&end)
			r.byMine, r.byTheirs = r.byMine || byMine, r.byTheirs || byTheirs
			more = byMine || byTheirs
		}
		r.mine.end, r.theirs.end = end+m.shift, end+t.shift
		all = append(all, r)
	}
	return all
}

// cursor walks the hunks of one copy.
type cursor struct {
	hunks []hunk
	shift int // the copy's line number minus base's, after the hunks taken
}

// start returns where the next hunk starts in base, if there is one.
func (c *cursor) start() int {
	if len(c.hunks) == 0 {
		return math.MaxInt
	}
	return c.hunks[0].a0
}

// take moves end past the next hunk, if that starts no later than end.
func (c *cursor) take(end *int) bool {
	if c.start() > *end {
		return false
	}
	h := c.hunks[0]
	c.hunks, c.shift, *end = c.hunks[1:], h.b1-h.a1, max(*end, h.a1)
	return true
}
