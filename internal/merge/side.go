package merge

// side is one of two texts being compared.
type side struct {
	ids     []int  // equal lines have equal ids
	changed []bool // the line has no partner in the other text
}

func newSide(lines []string, ids map[string]int) *side {
	s := &side{ids: make([]int, len(lines)), changed: make([]bool, len(lines))}
	for i, line := range lines {
		id, ok := ids[line]
		if !ok {
			id = len(ids)
			ids[line] = id
		}
		s.ids[i], s.changed[i] = id, true
	}
	return s
}

// places returns, for each id, where in lines it occurs.
func (s *side) places(lines []int) map[int][]int {
	places := map[int][]int{}
	for k, i := range lines {
		places[s.ids[i]] = append(places[s.ids[i]], k)
	}
	return places
}

// group is the run of changed lines, perhaps none, between two paired lines.
// Both sides have equally many groups.
type group struct{ start, end int }

func (g group) empty() bool { return g.start == g.end }

// groupAt returns the group that touches the boundary before line i.
func (s *side) groupAt(i int) group { return s.grow(group{i, i}) }

func (s *side) next(g group) group     { return s.groupAt(g.end + 1) }
func (s *side) previous(g group) group { return s.groupAt(g.start - 1) }

func (s *side) grow(g group) group {
	for g.start > 0 && g.start <= len(s.ids) && s.changed[g.start-1] {
		g.start--
	}
	for g.end < len(s.ids) && s.changed[g.end] {
		g.end++
	}
	return g
}

// up moves g one line up if that describes the same change.
func (s *side) up(g *group) bool {
	if g.start == 0 || s.ids[g.start-1] != s.ids[g.end-1] {
		return false
	}
	s.changed[g.start-1], s.changed[g.end-1] = true, false
	*g = s.grow(group{g.start - 1, g.end - 1})
	return true
}

// down moves g one line down if that describes the same change.
func (s *side) down(g *group) bool {
	if g.end == len(s.ids) || s.ids[g.start] != s.ids[g.end] {
		return false
	}
	s.changed[g.start], s.changed[g.end] = false, true
	*g = s.grow(group{g.start + 1, g.end + 1})
	return true
}

// slide gives a fixed place to each change that repeated lines make ambiguous:
// the lowest one opposite a change in the other text, or else the lowest of all.
// Otherwise one edit made by both authors could appear in two places, and be
// merged twice.
func (s *side) slide(other *side) {
	for g, h := s.groupAt(0), other.groupAt(0); g.start <= len(s.ids); g, h = s.next(g), other.next(h) {
		if g.empty() {
			continue
		}
		opposite := false
		for size := 0; size != g.end-g.start; { // again after joining a neighbour
			size = g.end - g.start
			for s.up(&g) {
				h = other.previous(h)
			}
			opposite = !h.empty()
			for s.down(&g) {
				h = other.next(h)
				opposite = opposite || !h.empty()
			}
		}
		for opposite && h.empty() && s.up(&g) {
			h = other.previous(h)
		}
	}
}
