package merge

import (
	"bytes"
	"cmp"
	"strings"
)

const bom = "\ufeff"

// file is a text taken apart into its lines and the way they are saved.
type file struct {
	lines      []string // without their endings
	endings    []string
	eol        string // the usual ending; "" if no line has one
	bom        bool
	noFinalEOL bool
}

func split(data []byte) file {
	var f file
	text, hasBOM := strings.CutPrefix(string(data), bom)
	f.bom, f.noFinalEOL = hasBOM, text != "" && !strings.HasSuffix(text, "\n")
	for line := range strings.Lines(text) {
		content, ended := strings.CutSuffix(line, "\n")
		if ended {
			content = strings.TrimSuffix(content, "\r")
		}
		f.lines, f.endings = append(f.lines, content), append(f.endings, line[len(content):])
	}
	if n := strings.Count(text, "\n"); 2*strings.Count(text, "\r\n") > n {
		f.eol = "\r\n"
	} else if n > 0 {
		f.eol = "\n"
	}
	return f
}

// add appends lines of src. They keep their endings unless src is being converted.
func (f *file) add(src file, start, end int) {
	f.lines = append(f.lines, src.lines[start:end]...)
	for _, ending := range src.endings[start:end] {
		if src.eol != f.eol {
			ending = f.eol
		}
		f.endings = append(f.endings, cmp.Or(ending, f.eol))
	}
}

// addConflict appends both versions between markers, but the lines that they
// start or end with alike only once.
func (f *file) addConflict(mine, theirs file, m, t group) {
	whole := m
	for !m.empty() && !t.empty() && mine.lines[m.start] == theirs.lines[t.start] {
		m.start, t.start = m.start+1, t.start+1
	}
	for !m.empty() && !t.empty() && mine.lines[m.end-1] == theirs.lines[t.end-1] {
		m.end, t.end = m.end-1, t.end-1
	}
	mark := func(line string) { f.lines, f.endings = append(f.lines, line), append(f.endings, f.eol) }
	f.add(mine, whole.start, m.start)
	mark(markMine)
	f.add(mine, m.start, m.end)
	mark(markMiddle)
	f.add(theirs, t.start, t.end)
	mark(markTheirs)
	f.add(mine, m.end, whole.end)
}

func (f *file) bytes() []byte {
	b := bytes.NewBuffer([]byte{})
	if f.bom {
		b.WriteString(bom)
	}
	for i, line := range f.lines {
		b.WriteString(line)
		if i < len(f.lines)-1 || !f.noFinalEOL || line == "" {
			b.WriteString(f.endings[i])
		}
	}
	return b.Bytes()
}
