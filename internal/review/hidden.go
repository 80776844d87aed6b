package review

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/text"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

// HiddenText is the kind of capability, and the rule of check, for characters
// that a model reads and a person does not see.
const HiddenText = "hidden-text"

// Hidden describes the hidden characters in one file.
type Hidden struct {
	Path   string
	Change string // New, or Changed if the file had others before
	Count  int
	First  rune
	Line   int  // of the first; 0 if it is written as an escape, or InName
	InName bool // the first is in the file's name
	sum    uint64
}

// String words the finding. It does not decode the characters, which may spell a secret.
func (h Hidden) String() string {
	what := fmt.Sprintf("a hidden character, %U (%s)", h.First, text.HiddenKind(h.First))
	if h.Count > 1 {
		what = fmt.Sprintf("%d hidden characters, the first %U (%s)", h.Count, h.First, text.HiddenKind(h.First))
	}
	if h.InName {
		return what + ", in the name"
	}
	return what
}

// add takes in a piece of text that starts on the given line, or 0 if it has no place in the file.
func (h *Hidden) add(s string, line int) {
	for at, r := range text.Hidden(s) {
		if h.Count == 0 {
			h.First = r
			if line > 0 {
				h.Line = line + strings.Count(s[:at], "\n")
			}
		}
		h.Count++
		h.sum = (h.sum ^ uint64(r)) * 1099511628211 // FNV's step
	}
}

// scanned is what one pass over a file learns. It is zero for a file that is absent or not text.
type scanned struct {
	lines  int
	hidden Hidden
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}

// scan reads a file once, a piece at a time.
func scan(contents blob.Source, name string, f blob.File) (s scanned, err error) {
	if !f.Exists() {
		return s, nil
	}
	content, err := contents.Open(f.ID)
	if err != nil {
		return s, err
	}
	defer content.Close()
	r := readers.Get().(*bufio.Reader)
	defer readers.Put(r)
	r.Reset(text.NewReader(content))

	escapes := false
	for first, last := true, false; !last; first = false {
		piece, err := r.Peek(r.Size())
		last = errors.Is(err, io.EOF)
		switch {
		case err != nil && !last:
			return s, err
		case first && !isProse(name) && looksBinary(piece):
			return s, nil
		case !last:
			piece = wholeCharacters(piece)
		}
		if text.MayHide(piece) {
			s.hidden.add(string(piece), s.lines+1)
		}
		s.lines += bytes.Count(piece, []byte("\n"))
		if last && len(piece) > 0 && piece[len(piece)-1] != '\n' {
			s.lines++
		}
		escapes = escapes || bytes.IndexByte(piece, '\\') >= 0
		_, _ = r.Discard(len(piece)) // it is buffered
	}
	if escapes && isParsed(name) && f.Size <= keyed.MaxSize {
		data, err := blob.Read(contents, f.ID)
		if err != nil {
			return s, err
		}
		s.hidden = withEscaped(s.hidden, name, text.Decode(data))
	}
	return s, nil
}

// wholeCharacters shortens a piece so that it ends inside no character and no flag.
func wholeCharacters(piece []byte) []byte {
	end := len(piece) - 1
	for end > len(piece)-utf8.UTFMax && !utf8.RuneStart(piece[end]) {
		end--
	}
	if at := bytes.LastIndex(piece[end-text.MaxFlag:end], []byte(text.FlagBase)); at >= 0 {
		end += at - text.MaxFlag
	}
	return piece[:end]
}

func isProse(name string) bool {
	return hermes.IsContextFile(name) || slices.Contains([]string{".md", ".markdown", ".txt", ".rst"}, strings.ToLower(path.Ext(name)))
}

// looksBinary reports whether a file starts as pictures and archives do, which hold
// the bytes of a hidden character by chance. A few stray bytes do not make a text binary.
func looksBinary(head []byte) bool {
	odd := bytes.Count(head, []byte{0})
	if !utf8.Valid(head) {
		odd += len(head) - len(bytes.ToValidUTF8(head, nil))
	}
	return odd*10 > len(head) || bytes.HasPrefix(head, []byte("%PDF-"))
}

// isParsed reports whether Hermes decodes the escapes in a file before the model sees them.
func isParsed(name string) bool {
	structured := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
	return path.Base(name) == hermes.SkillFile || structured && !strings.HasPrefix(name, hermes.SkillsDir+"/")
}

// withEscaped adds to what was found in a file's bytes what only its parsed values show.
func withEscaped(literal Hidden, name string, data []byte) Hidden {
	if !bytes.Contains(data, []byte(`\u`)) && !bytes.Contains(data, []byte(`\U`)) {
		return literal
	}
	if path.Base(name) == hermes.SkillFile {
		data, _, _ = bytes.Cut(bytes.TrimPrefix(data, []byte("---")), []byte("\n---"))
	}
	values, err := keyed.ParseJSON(data)
	if err != nil {
		doc, err := yamldoc.Parse(data)
		if err != nil {
			return literal
		}
		values = doc.Root()
	}
	var decoded Hidden
	keyed.Walk(values, func(at keyed.Path, v any) bool {
		if len(at) > 0 {
			decoded.add(at[len(at)-1], 0)
		}
		decoded.add(keyed.Text(v), 0)
		return true
	})
	if decoded.Count == 0 || decoded.sum == literal.sum {
		return literal
	}
	both := cmp.Or(literal, decoded)
	both.Count, both.sum = max(literal.Count, decoded.Count), literal.sum^decoded.sum
	return both
}
