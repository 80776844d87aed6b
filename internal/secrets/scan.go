package secrets

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/problem"
)

// A file is read in chunks. Each is searched together with a margin of its
// neighbours, so that a key across a boundary is seen whole.
const (
	chunkSize = 1 << 20
	margin    = 2 * longestKey
)

// File scans one file's name and content, in bounded memory. The path is in
// slash form, from the top of what is scanned. Findings come by line.
func (s *Scanner) File(ctx context.Context, path string, content io.Reader) ([]problem.Finding, error) {
	place, inside := s.locate(path)
	r := &report{scanner: s, path: path, place: place, inside: inside}
	if hits := s.blocking("", path); len(hits) > 0 {
		r.path, r.place = s.Redact(path), s.Redact(place)
		r.addName(hits)
	}
	if err := cmp.Or(r.file(ctx, member{name: place}, content), ctx.Err()); err != nil {
		return nil, fmt.Errorf("scanning %s: %w", r.path, err)
	}
	return r.sorted(), nil
}

// Text scans free text, such as a commit message. The label stands where a
// path would, and is no part of a fingerprint.
func (s *Scanner) Text(label, text string) []problem.Finding {
	r := &report{scanner: s, path: label}
	r.chunk(text, span{0, len(text)}, 1)
	return r.sorted()
}

// Tree scans files in parallel. Findings come by path and line. A secret in a
// file's name is cut out of its findings' Path.
func (s *Scanner) Tree(ctx context.Context, files blob.Tree, src blob.Source) ([]problem.Finding, error) {
	paths := files.Paths()
	found := make([][]problem.Finding, len(paths))
	err := parallel.Each(ctx, parallel.CPUs(), len(paths), func(i int) error {
		content, err := src.Open(files[paths[i]].ID)
		if err != nil {
			return fmt.Errorf("scanning %s: %w", s.Redact(paths[i]), err)
		}
		defer content.Close()
		found[i], err = s.File(ctx, paths[i], content)
		return err
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}

// report gathers the findings of one file.
type report struct {
	scanner *Scanner
	path    string // as shown
	place   string // from the distribution's root
	inside  bool   // whether it is in a distribution

	member member // what is being read
	left   allowance

	entries []entry
	count   [forbid + 1]int
}

// member is the scanned file itself, or a file in an archive.
type member struct {
	name   string
	within *member
	depth  int
}

// String returns the names that lead to m from the scanned file.
func (m member) String() string {
	if m.depth > 1 {
		return m.within.String() + " > " + m.name
	}
	return m.name
}

func (r *report) addName(hits []hit) {
	for _, h := range hits {
		h.what = "the file's name holds " + h.what
		r.add(h, 0)
	}
}

// peek returns the first bytes of content, and a reader of all of it. An error is
// left for that reader, so that what comes before the damage in an archive is scanned.
func peek(content io.Reader) ([]byte, io.Reader) {
	head, err := io.ReadAll(io.LimitReader(content, headSize))
	if err != nil {
		content = failing{err}
	}
	return head, io.MultiReader(bytes.NewReader(head), content)
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

func (r *report) file(ctx context.Context, m member, content io.Reader) error {
	head, content := peek(content)
	r.member = m
	if m.depth > 0 {
		r.addName(r.scanner.blocking("", m.name))
	}
	r.byPath(head)
	if kind := packingOf(head); kind != notPacked {
		return r.archive(ctx, m, kind, content)
	}
	r.nameUnreadable(head)
	if !hasSettings(m.name) {
		return r.stream(ctx, content)
	}
	var settings bytes.Buffer
	if err := r.stream(ctx, io.MultiReader(io.TeeReader(io.LimitReader(content, keyed.MaxSize), &settings), content)); err != nil {
		return err
	}
	r.config(settings.Bytes())
	return nil
}

func (r *report) stream(ctx context.Context, content io.Reader) error {
	content = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	var buf bytes.Buffer
	for line, from := 1, 0; ; from = margin {
		if err := ctx.Err(); err != nil {
			return err
		}
		n, err := buf.ReadFrom(io.LimitReader(content, chunkSize))
		if err != nil || n < chunkSize {
			r.chunk(buf.String(), span{from, buf.Len()}, line)
			return err
		}
		r.chunk(buf.String(), span{from, buf.Len() - margin}, line)
		line += bytes.Count(buf.Next(buf.Len()-2*margin), []byte("\n"))
	}
}

// chunk reports the hits that touch the part of text between the margins.
func (r *report) chunk(text string, part span, firstLine int) {
	r.addHits(text, part, firstLine)
	// Without its zero bytes, UTF-16 that has no mark or sits in a binary file reads as text.
	if strings.Contains(text, "\x00") {
		shrink := func(at int) int { return at - strings.Count(text[:at], "\x00") }
		r.addHits(strings.ReplaceAll(text, "\x00", ""), span{shrink(part.start), shrink(part.end)}, firstLine)
	}
}

func (r *report) addHits(text string, part span, firstLine int) {
	hits := r.scanner.search(r.member.name, text)
	// Of several hits on one value the first is reported: make it the one of the highest level.
	rank := map[bool]int{false: 0, true: 1} // a plain value before the same one encoded
	slices.SortStableFunc(hits, func(a, b hit) int {
		return cmp.Or(cmp.Compare(b.level, a.level), rank[a.encoded]-rank[b.encoded], a.start-b.start)
	})
	line, at := firstLine, 0
	for _, h := range hits {
		if h.end <= part.start || h.start >= part.end {
			continue
		}
		if h.start < at {
			line, at = firstLine, 0
		}
		line, at = line+strings.Count(text[at:h.start], "\n"), h.start
		if h.blocksInConfig() && isConfig(r.member.name) {
			h.level = block
		}
		r.add(h, line)
	}
}

// Answer scans the answer to a parameter: by itself, and under the parameter's name.
func (s *Scanner) Answer(name, answer string) []problem.Finding {
	return s.Text(name, answer+"\n"+name+"="+answer+"\n")
}
