package capture

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/merge"
)

// minDistinct is the length in bytes from which an answer is unlikely to be part of other words.
const minDistinct = 4

// unanswer gives a text of the profile the author's words back. written is that
// text as the author has it, and answered as it was installed.
func (c *capturer) unanswer(written, answered, live []byte) []byte {
	if bytes.Equal(written, answered) {
		return live
	}
	data, conflicts := merge.Text(answered, written, endingsLike(answered, live), merge.Theirs)
	if conflicts == 0 {
		return data
	}
	// An edit touches a line that holds an answer.
	names := slices.Sorted(maps.Keys(c.answers))
	slices.SortStableFunc(names, func(a, b string) int { return len(c.answers[b]) - len(c.answers[a]) })
	var pairs []string
	for _, name := range names {
		answer, old := endingsLike(written, []byte(c.answers[name])), c.base.Manifest.Parameters[name].Replaces
		if len(answer) >= minDistinct && old != "" && bytes.Contains(written, []byte(old)) && !bytes.Contains(written, answer) {
			pairs = append(pairs, string(answer), old)
		}
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(data)))
}

// unanswerFile is unanswer for one of the profile's files.
func (c *capturer) unanswerFile(name string, live []byte) ([]byte, error) {
	if c.answered.Files[name] == c.base.Files[name] || !merge.IsText(live) {
		return live, nil
	}
	written, err := c.base.Read(name)
	if err != nil {
		return nil, err
	}
	answered, err := c.answered.Read(name)
	return c.unanswer(written, answered, live), err
}

// unanswerJobs gives the profile's jobs the values of base where they hold answers.
func (c *capturer) unanswerJobs(live, base map[string]cron.Job) {
	// They are cleaned as the profile's were.
	jobs, _, _ := cron.Exported(c.answered.Rendered[c.answered.Files[hermes.JobsFile].ID])
	for _, answered := range jobs {
		job, written := live[answered.ID()], base[answered.ID()]
		if job.Map == nil || written.Map == nil {
			continue
		}
		c.profile.PortableJob(answered)
		for _, key := range keyed.Overlay(written.Map, answered.Map).Keys() {
			value, has := written.Get(key)
			switch {
			case keyed.Equal(value, answered.At(key)):
			case keyed.Equal(job.At(key), answered.At(key)):
				job.Apply(keyed.Edit{Path: keyed.Path{key}, Value: value, Delete: !has})
			case key == "prompt":
				job.Set(key, string(c.unanswer([]byte(written.Prompt()), []byte(answered.Prompt()), []byte(job.Prompt()))))
			}
		}
	}
}

// warnOfAnswers names each file that gains a line of an answer, and each answer
// that could not be taken out.
func (c *capturer) warnOfAnswers(src blob.Source, sets []map[string]string) error {
	given := map[string][]string{}
	for _, set := range sets {
		for name, answer := range set {
			if !slices.Contains(given[name], answer) {
				given[name] = append(given[name], answer)
			}
		}
	}
	if len(given) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(given))
	for _, name := range names {
		if c.answered.Unused[name] != nil {
			c.warn("your answer to %s cannot be told from your own changes, as the source does not take that parameter; look for it before you publish", name)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(c.files)) {
		f := c.files[file]
		if !f.Exists() || f.Size > keyed.MaxSize {
			continue
		}
		data, err := blob.Read(src, f.ID)
		if err != nil {
			return err
		}
		var before []byte
		if c.now.Written.Files[file].Size <= keyed.MaxSize {
			if before, err = c.now.Written.Read(file); err != nil {
				return err
			}
		}
		for _, name := range names {
			if gains(string(before), string(data), strings.Join(given[name], "\n")) {
				c.warn("%s holds your answer to %s; take it out unless you mean to publish it", file, name)
			}
		}
	}
	return nil
}

// gains reports whether after holds some line of an answer more often than
// before does, however it is quoted or wrapped.
func gains(before, after, answer string) bool {
	bareBefore, bareAfter := bare(before), bare(after)
	for line := range strings.Lines(answer) {
		line = strings.TrimSpace(line)
		if line != "" && strings.Count(after, line) > strings.Count(before, line) {
			return true
		}
		if words := bare(line); words != "" && strings.Count(bareAfter, words) > strings.Count(bareBefore, words) {
			return true
		}
	}
	return false
}

// bare returns the letters and digits of a text, less those of escaped white space.
func bare(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, strings.NewReplacer(`\n`, "", `\r`, "", `\t`, "").Replace(s))
}
