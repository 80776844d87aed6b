package merge

import (
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// hunk says that lines a[a0:a1] became b[b0:b1].
type hunk struct{ a0, a1, b0, b1 int }

const (
	// maxExact is the most lines, of both texts together, that are compared
	// exactly: that takes time in proportion to their square.
	maxExact = 4000
	// maxWork bounds one diff, in those squared lines. Counting work rather than
	// time gives the same result on every machine.
	maxWork = 4 * maxExact * maxExact
	// lineWork is the cost of one line in a linear pass, in the same unit.
	lineWork = 8
)

// diff returns the hunks that turn a into b. Past maxWork they are still
// correct, but larger than they need be.
func diff(a, b []string) []hunk {
	ids := map[string]int{}
	x, y := newSide(a, ids), newSide(b, ids)
	m := matcher{a: x, b: y, work: maxWork}
	m.match(upTo(len(a)), upTo(len(b)))
	x.slide(y)
	y.slide(x)

	var hunks []hunk
	for g, h := x.groupAt(0), y.groupAt(0); g.start <= len(a); g, h = x.next(g), y.next(h) {
		if !g.empty() || !h.empty() {
			hunks = append(hunks, hunk{g.start, g.end, h.start, h.end})
		}
	}
	return hunks
}

func upTo(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// matcher pairs equal lines. Its methods take lists of line numbers.
type matcher struct {
	a, b *side
	work int
}

func (m *matcher) pair(i, j int) { m.a.changed[i], m.b.changed[j] = false, false }

func (m *matcher) match(a, b []int) {
	a, b = m.trim(a, b)
	m.work -= lineWork * (len(a) + len(b))
	if m.work < 0 {
		return
	}
	// A line that the other text lacks cannot pair up. This drops most lines of a rewrite.
	inA, inB := m.a.places(a), m.b.places(b)
	a = slices.DeleteFunc(slices.Clone(a), func(i int) bool { return inB[m.a.ids[i]] == nil })
	b = slices.DeleteFunc(slices.Clone(b), func(j int) bool { return inA[m.b.ids[j]] == nil })
	a, b = m.trim(a, b)
	if len(a) == 0 || len(b) == 0 {
		return
	}
	if n := len(a) + len(b); n <= maxExact && n*n <= m.work {
		m.work -= n * n
		m.exact(a, b)
		return
	}
	anchors := m.anchors(a, b)
	if len(anchors) == 0 {
		if m.near(a, b) {
			m.exact(a, b)
		}
		return
	}
	i, j := 0, 0
	for _, p := range anchors {
		m.match(a[i:p.i], b[j:p.j])
		m.pair(a[p.i], b[p.j])
		i, j = p.i+1, p.j+1
	}
	m.match(a[i:], b[j:])
}

// trim pairs the lines that a and b start and end with, and returns the rest.
func (m *matcher) trim(a, b []int) (_, _ []int) {
	for len(a) > 0 && len(b) > 0 && m.a.ids[a[0]] == m.b.ids[b[0]] {
		m.pair(a[0], b[0])
		a, b = a[1:], b[1:]
	}
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0 && m.a.ids[a[i]] == m.b.ids[b[j]]; i, j = i-1, j-1 {
		m.pair(a[i], b[j])
		a, b = a[:i], b[:j]
	}
	return a, b
}

// near reports whether a and b differ in so few lines that the remaining work
// pays for an exact comparison, which takes their length times their distance.
// It is the forward pass of Myers's algorithm.
func (m *matcher) near(a, b []int) bool {
	n := len(a) + len(b)
	most := min(m.work/n, n)
	reach := make([]int, 2*most+3) // how far into a each diagonal has got
	for d := 0; d <= most; d++ {
		m.work -= n
		for k := -d; k <= d; k += 2 {
			at := most + 1 + k
			i := reach[at-1] + 1
			if k == -d || k != d && reach[at-1] < reach[at+1] {
				i = reach[at+1]
			}
			for i < len(a) && i-k < len(b) && m.a.ids[a[i]] == m.b.ids[b[i-k]] {
				i++
			}
			if i >= len(a) && i-k >= len(b) {
				return true
			}
			reach[at] = i
		}
	}
	return false
}

// exact pairs as many lines as can be. The library compares characters, so each
// distinct line gets one from above the surrogates.
func (m *matcher) exact(a, b []int) {
	codes := map[int]rune{}
	encode := func(s *side, lines []int) []rune {
		runes := make([]rune, len(lines))
		for k, i := range lines {
			if codes[s.ids[i]] == 0 {
				codes[s.ids[i]] = rune(len(codes) + 0xE000)
			}
			runes[k] = codes[s.ids[i]]
		}
		return runes
	}
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = 0
	for _, d := range dmp.DiffMainRunes(encode(m.a, a), encode(m.b, b), false) {
		n := utf8.RuneCountInString(d.Text)
		if d.Type == diffmatchpatch.DiffEqual {
			for k := range n {
				m.pair(a[k], b[k])
			}
		}
		if d.Type != diffmatchpatch.DiffInsert {
			a = a[n:]
		}
		if d.Type != diffmatchpatch.DiffDelete {
			b = b[n:]
		}
	}
}

// anchor holds the places of a line that occurs once in each text.
type anchor struct {
	i, j int
	prev *anchor
}

// anchors returns the longest run of such lines that is in order in both texts.
func (m *matcher) anchors(a, b []int) []*anchor {
	inA, inB := m.a.places(a), m.b.places(b)
	var tails []*anchor // tails[k] ends the best run of length k+1
	for i, line := range a {
		id := m.a.ids[line]
		if len(inA[id]) != 1 || len(inB[id]) != 1 {
			continue
		}
		p := &anchor{i: i, j: inB[id][0]}
		k := sort.Search(len(tails), func(k int) bool { return tails[k].j > p.j })
		if k > 0 {
			p.prev = tails[k-1]
		}
		if k == len(tails) {
			tails = append(tails, nil)
		}
		tails[k] = p
	}
	for k := len(tails) - 1; k > 0; k-- {
		tails[k-1] = tails[k].prev
	}
	return tails
}
