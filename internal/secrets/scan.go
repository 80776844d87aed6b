package secrets

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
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

// maxFindings bounds what one file reports at each level. Waived findings do
// not count, so none can hide behind the limit.
const maxFindings = 100

// File scans one file's name and content, in bounded memory. The path is in
// slash form, from the top of what is scanned. Findings come by line.
func (s *Scanner) File(ctx context.Context, path string, content io.Reader) ([]problem.Finding, error) {
	place, inside := s.locate(path)
	r := &report{scanner: s, path: path, place: place, strict: isConfig(path)}
	if hits := s.blocking("", path); len(hits) > 0 {
		r.path, r.place = s.Redact(path), s.Redact(place)
		for _, h := range hits {
			h.what = "the file's name holds " + h.what
			r.add(h, 0)
		}
	}
	buffered := bufio.NewReaderSize(content, headSize)
	start, err := buffered.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("scanning %s: %w", r.path, err)
	}
	r.byPath(place, inside, start)
	content = buffered

	var head bytes.Buffer
	if r.strict {
		content = io.MultiReader(io.TeeReader(io.LimitReader(content, keyed.MaxSize), &head), content)
	}
	if err := r.stream(ctx, content); err != nil {
		return nil, fmt.Errorf("scanning %s: %w", r.path, err)
	}
	if r.strict {
		r.config(head.Bytes())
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
	strict  bool   // a config file, where even a doubtful value blocks

	entries []entry
	count   [forbid + 1]int
}

type entry struct {
	problem.Finding
	value string
	level level
}

func (r *report) stream(ctx context.Context, content io.Reader) error {
	content = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	var buf bytes.Buffer
	for line, from := 1, 0; ; from = margin {
		if err := ctx.Err(); err != nil {
			return err
		}
		n, err := buf.ReadFrom(io.LimitReader(content, chunkSize))
		if err != nil {
			return err
		}
		if n < chunkSize {
			r.chunk(buf.String(), span{from, buf.Len()}, line)
			return nil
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
	hits := r.scanner.search(r.place, text)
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
		if r.strict && h.blocksInConfig() {
			h.level = block
		}
		r.add(h, line)
	}
}

func (r *report) add(h hit, line int) {
	if r.count[h.level] >= maxFindings {
		return
	}
	f := problem.Finding{Rule: h.rule, Path: r.path, Line: line, Message: h.what, Hint: remedy(h.rule), Blocks: h.level > warn}
	if h.encoded {
		f.Message += ", encoded"
	}
	if h.level < forbid {
		// The rule is left out, so that one waiver covers every rule that sees the value.
		f.Fingerprint = fingerprint(r.place, h.value)
		if r.scanner.waived[f.Fingerprint] {
			return
		}
	}
	next := entry{f, strings.Clone(h.value), h.level}
	for i, old := range r.entries {
		if (old.Line == line || h.encoded) && sameSecret(old.value, h.value) {
			// One finding for one secret: that of the highest level, or else the one that names its key.
			if h.level > old.level || h.level == old.level && h.rule == ruleConfigValue {
				r.entries[i] = next
			}
			return
		}
	}
	r.count[h.level]++
	r.entries = append(r.entries, next)
}

// sameSecret allows for rules that take in more or less of the text around a key.
func sameSecret(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

func (r *report) sorted() (findings []problem.Finding) {
	for _, e := range r.entries {
		findings = append(findings, e.Finding)
	}
	slices.SortStableFunc(findings, func(a, b problem.Finding) int { return a.Line - b.Line })
	return findings
}

func remedy(rule string) string {
	const untrack = "add it to .gitignore and, if git tracks it, take it out with git rm --cached"
	switch rule {
	case ruleCredentialFile:
		return untrack + "; declare its keys in env_requires, and ship other settings under another name for recipients to copy"
	case ruleLoginFile:
		return untrack + "; each recipient signs in to that program on their own machine; if it was ever shared, revoke its logins"
	case ruleEnvFile:
		return untrack + "; name the variables in env_requires instead"
	case ruleUserData:
		return untrack + "; it would never be installed"
	case ruleArchive:
		return "if it is an export or a backup, move it elsewhere; otherwise ship its files unpacked"
	case ruleConfigValue:
		return "write ${NAME} in its place, declare NAME in env_requires, and keep the value in the profile's .env"
	}
	return "remove the value and read it from a variable declared in env_requires; if it was ever shared, revoke it"
}
