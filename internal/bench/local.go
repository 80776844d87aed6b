package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// timing is what a command took, in milliseconds. Processor time includes git's.
type timing struct{ wall, processor float64 }

// medianOf runs a command in each of the homes that next makes.
func (b *bench) medianOf(rounds int, next func() (home string), argv ...string) timing {
	var walls, processors []float64
	for range rounds {
		cmd := b.command(next(), argv...)
		start := time.Now()
		if b.output(cmd); b.err != nil {
			return timing{}
		}
		walls = append(walls, time.Since(start).Seconds()*1000)
		processors = append(processors, (cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds()*1000)
	}
	return timing{median(walls), median(processors)}
}

func (b *bench) printRatio(w io.Writer, work, against string, own, other timing) {
	if b.err != nil {
		return
	}
	fmt.Fprintln(w, "\n| Work | Median, ms | Against | Median, ms | Ratio | Ratio of processor time |\n|---|--:|---|--:|--:|--:|")
	fmt.Fprintf(w, "| %s | %.0f | %s | %.0f | %.1f | %.1f |\n", work, own.wall, against, other.wall, own.wall/other.wall, own.processor/other.processor)
}

// measureDiff shows how diff grows with the number of edited files.
func (b *bench) measureDiff(w io.Writer, rounds int) {
	took := func(files int) timing {
		home := b.fresh()
		b.output(b.command(home, b.programs[0], "install", b.generate(files+3, 0).url(), "-y"))
		for i := range files {
			b.fail(os.WriteFile(filepath.Join(home, "root", "profiles", "bot", skillPath(i)), append(skillText(i), "My line.\n"...), 0o600))
		}
		return b.medianOf(rounds, func() string { return home }, b.programs[0], "diff", "bot")
	}
	b.printRatio(w, "`diff` of 20,000 edited files", "2,000", took(20_000), took(2000))
}

// measureAudit shows how audit grows with the number of profiles. Each has 30 files,
// a key and a server of its own, and is judged by a policy.
func (b *bench) measureAudit(w io.Writer, rounds int) {
	s := b.generate(30, 0)
	took := func(profiles int) timing {
		home := b.fresh()
		write := func(name, text string) { b.fail(os.WriteFile(filepath.Join(home, name), []byte(text), 0o600)) }
		for i := range profiles {
			name := fmt.Sprint("bot-", i)
			b.output(b.command(home, b.programs[0], "install", s.url(), "--name", name, "-y"))
			write("root/profiles/"+name+"/.env", fmt.Sprintf("SEARCH_API_KEY=%x\n", sha256.Sum256([]byte(name))))
			write("root/profiles/"+name+"/config.yaml", "agent:\n  max_turns: 40\nmcp_servers:\n  search: {url: 'https://"+name+".example.com'}\n")
		}
		write("root/hermes-distro/policy.yaml", "mcp: {hosts: ['*.example.com']}\ndeny: [plugins, hooks, scripts]\n")
		return b.medianOf(rounds, func() string { return home }, b.programs[0], "audit", "--offline")
	}
	b.printRatio(w, "`audit --offline` of 200 profiles", "20", took(200), took(20))
}

// measureAdoption takes over a profile that Hermes installed from the middle of a
// long history, and in which every hundredth file was edited.
func (b *bench) measureAdoption(w io.Writer, rounds int) {
	const commits, files = 500, 1000
	s := source{dir: filepath.Join(b.fresh(), "bot.git")}
	b.git(nil, "init", "--quiet", "--bare", "--initial-branch=main", s.dir)
	b.git(longHistory(commits, files), "-C", s.dir, "fast-import", "--quiet")
	b.git(nil, "-C", s.dir, "repack", "-a", "-d", "-q")

	installed := func() string {
		home := b.fresh()
		profile := filepath.Join(home, "root", "profiles", "bot")
		b.fail(os.MkdirAll(profile, 0o700))
		b.git(nil, "--git-dir", s.dir, "--work-tree", profile, "checkout", "--quiet", fmt.Sprint("main~", commits/2), "--", ".")
		stamp := fmt.Sprintf("name: bot\nversion: 1.%d.0\nsource: %s\n", (commits/2-1)/10, s.url())
		b.fail(os.WriteFile(filepath.Join(profile, "distribution.yaml"), []byte(stamp), 0o600))
		for i := 1; i < files; i += 100 {
			text, err := os.ReadFile(filepath.Join(profile, skillPath(i)))
			b.fail(err)
			b.fail(os.WriteFile(filepath.Join(profile, skillPath(i)), append([]byte("My line.\n"), text...), 0o600))
		}
		return home
	}
	b.printRatio(w, "Adoption over 500 commits of 1,000 files", "a full `git clone`",
		b.medianOf(rounds, installed, b.programs[0], "update", "bot", "-y"),
		b.medianOf(rounds, b.fresh, "git", "clone", "--quiet", s.url(), "bot"))
}

// longHistory is a fast-import stream in which each commit adds a line to two
// files, and every tenth raises the version.
func longHistory(commits, files int) io.Reader {
	var w bytes.Buffer
	texts := make([][]byte, files)
	for n := range commits {
		fmt.Fprintf(&w, "commit refs/heads/main\ncommitter Author <author@example.com> %d +0000\ndata 0\n", 1700000000+n)
		writeFile(&w, "distribution.yaml", fmt.Appendf(nil, "name: bot\nversion: 1.%d.0\n", n/10))
		for i := range files {
			switch {
			case n == 0:
				texts[i] = skillText(i)
			case i == n*37%files || i == n*91%files:
				texts[i] = fmt.Appendf(texts[i], "Line of commit %d.\n", n)
			default:
				continue
			}
			writeFile(&w, skillPath(i), texts[i])
		}
	}
	return &w
}
