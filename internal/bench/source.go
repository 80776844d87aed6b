package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
)

// changedFiles is how many files differ between the two releases.
const changedFiles = 10

// source is a bare repository with two releases, of which it shows one or both.
type source struct {
	dir, first, second string
}

func (s source) url() string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(s.dir), "/") }

// generate makes a distribution of skills of five files each, with 1 to 5 kB of
// prose a file. With large it also holds that many bytes that do not compress.
func (b *bench) generate(files int, large int64) source {
	s := source{dir: filepath.Join(b.fresh(), "bot.git")}
	b.git(nil, "init", "--quiet", "--bare", "--initial-branch=main", s.dir)
	r, w := io.Pipe()
	go func() { w.CloseWithError(writeHistory(w, files, large)) }()
	b.git(r, "-C", s.dir, "fast-import", "--quiet")
	_ = r.Close() // ends the writer if git failed
	b.git(nil, "-C", s.dir, "repack", "-a", "-d", "-q")
	s.first, s.second = b.git(nil, "-C", s.dir, "rev-parse", "main^"), b.git(nil, "-C", s.dir, "rev-parse", "main")
	b.git(nil, "-C", s.dir, "tag", "v1.0.0", s.first)
	return s
}

// show publishes the second release, or takes it back.
func (b *bench) show(s source, second bool) {
	commands := fmt.Sprintf("update refs/heads/main %s\ndelete refs/tags/v1.1.0\n", s.first)
	if second {
		commands = fmt.Sprintf("update refs/heads/main %s\nupdate refs/tags/v1.1.0 %[1]s\n", s.second)
	}
	b.git(strings.NewReader(commands), "-C", s.dir, "update-ref", "--stdin")
}

func writeHistory(to io.Writer, files int, large int64) error {
	w := bufio.NewWriter(to)
	commit := func(version string) {
		fmt.Fprintf(w, "commit refs/heads/main\ncommitter Author <author@example.com> 1700000000 +0000\ndata %d\n%s\n", len(version), version)
		writeFile(w, "distribution.yaml", []byte("name: bot\nversion: "+version+"\n"))
	}
	commit("1.0.0")
	writeFile(w, "SOUL.md", prose(-1))
	writeFile(w, "config.yaml", []byte("agent:\n  max_turns: 40\n"))
	skills := files - 3
	for i := range skills {
		writeFile(w, skillPath(i), skillText(i))
	}
	if large > 0 {
		fmt.Fprintf(w, "M 100644 inline skills/model.bin\ndata %d\n", large)
		if _, err := io.CopyN(w, rand.NewChaCha8([32]byte{}), large); err != nil {
			return err
		}
	}
	commit("1.1.0")
	for n := range changedFiles - 1 {
		i := n * skills / changedFiles
		writeFile(w, skillPath(i), append(skillText(i), "One more line.\n"...))
	}
	return w.Flush()
}

func writeFile(w io.Writer, path string, data []byte) {
	fmt.Fprintf(w, "M 100644 inline %s\ndata %d\n%s\n", path, len(data), data)
}

func skillPath(i int) string {
	name := []string{"SKILL.md", "references/a.md", "references/b.md", "references/c.md", "references/d.md"}[i%5]
	return fmt.Sprintf("skills/group-%d/skill-%d/%s", i/250, i/5, name)
}

func skillText(i int) []byte {
	if i%5 == 0 {
		return fmt.Appendf(nil, "---\nname: skill-%d\ndescription: A generated skill.\n---\n%s", i/5, prose(i))
	}
	return prose(i)
}

// prose returns lines of made-up words, the same for the same seed.
func prose(seed int) []byte {
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	syllables := strings.Fields("an be ca do er fi go hu in ja ke lo mu ne or pa qui re so tu")
	var text bytes.Buffer
	for size := 1000 + r.IntN(4000); text.Len() < size; {
		for range 12 {
			for range 1 + r.IntN(3) {
				text.WriteString(syllables[r.IntN(len(syllables))])
			}
			text.WriteByte(' ')
		}
		text.WriteString("end.\n")
	}
	return text.Bytes()
}
