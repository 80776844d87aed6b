package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/creack/pty"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

const latency = 200 * time.Millisecond

// serve serves the repositories in root to anyone, until the benchmark ends.
func (b *bench) serve(root string) *gittest.HTTPServer {
	server, err := gittest.ServeHTTP(root)
	if err != nil {
		b.fail(err)
		return &gittest.HTTPServer{}
	}
	server.MakePublic()
	return server
}

// printTarget prints a row of the table of targets.
func (b *bench) printTarget(w io.Writer, work, target, measured string, met bool) {
	if b.err == nil {
		fmt.Fprintf(w, "| %s | %s | %s | %s |\n", work, target, measured, map[bool]string{true: "yes", false: "**no**"}[met])
	}
}

// teamOf returns a home with a team file of n profiles.
func (b *bench) teamOf(n int, source func(i int) string) (home string) {
	team := []byte("profiles:\n")
	for i := range n {
		team = fmt.Appendf(team, "  bot%d:\n    source: %s\n", i, source(i))
	}
	home = b.fresh()
	b.fail(os.WriteFile(filepath.Join(home, "hermes-team.yaml"), team, 0o600))
	return home
}

// measureSources compares asking many sources for news with asking one.
func (b *bench) measureSources(w io.Writer, rounds int) {
	s := b.generate(30, 0)
	b.show(s, true)
	root := b.fresh()
	for i := range 200 {
		b.fail(os.Symlink(s.dir, filepath.Join(root, fmt.Sprint(i))))
	}
	server := b.serve(root)
	homes := map[int]string{}
	for _, n := range []int{16, 200} {
		homes[n] = b.teamOf(n, func(i int) string { return fmt.Sprint(server.URL, "/", i) })
		b.output(b.command(homes[n], b.programs[0], "sync", "-y"))
	}
	server.SetFault(gittest.Delay(latency))
	took := func(n, rounds int, args ...string) float64 {
		return b.medianOf(rounds, func() string { return homes[n] }, append([]string{b.programs[0]}, args...)...).wall
	}
	one := took(16, rounds, "update", "bot0", "-y")
	row := func(work string, limit, took float64) {
		b.printTarget(w, work, fmt.Sprintf("at most %.0f times one update", limit), fmt.Sprintf("%.1f", took/one), took/one <= limit)
	}
	row("`update --all`, 16 sources, nothing new", 4, took(16, rounds, "update", "--all", "-y"))
	for _, command := range []string{"update --all", "outdated"} {
		args := strings.Fields(command + " -y")
		row("`"+command+"`, 200 sources", 30, took(200, 1, args...))
		row("`"+command+"`, 200 sources, on a terminal", 30, b.onTerminal(homes[200], args))
	}
}

// onTerminal returns the milliseconds that the program takes on a pseudo-terminal.
func (b *bench) onTerminal(home string, args []string) float64 {
	cmd, start := b.command(home, append([]string{b.programs[0]}, args...)...), time.Now()
	terminal, err := pty.Start(cmd)
	if err != nil {
		b.fail(err)
		return 0
	}
	defer terminal.Close()
	_, _ = io.Copy(io.Discard, terminal) // its end shows as an error
	b.fail(cmd.Wait())
	return time.Since(start).Seconds() * 1000
}

// serveAgents serves a repository of n agents, each with a commit and a tag of its
// own, beside that many files of 1 MB.
func (b *bench) serveAgents(n, large int) (server *gittest.HTTPServer, agent func(i int) string) {
	var history bytes.Buffer
	for i := range n {
		history.WriteString("commit refs/heads/main\ncommitter Author <author@example.com> 1700000000 +0000\ndata 0\n")
		writeFile(&history, fmt.Sprintf("agents/%d/distribution.yaml", i), fmt.Appendf(nil, "name: bot%d\nversion: 1.0.0\n", i))
		writeFile(&history, fmt.Sprintf("agents/%d/SOUL.md", i), prose(i))
		for ; large > 0; large-- {
			data := make([]byte, 1e6)
			_, _ = rand.NewChaCha8([32]byte{byte(large)}).Read(data) // it cannot fail
			writeFile(&history, fmt.Sprintf("media/%d.bin", large), data)
		}
		fmt.Fprintf(&history, "reset refs/tags/bot%d-v1.0.0\nfrom refs/heads/main\n", i)
	}
	root := b.fresh()
	dir := filepath.Join(root, "agents.git")
	b.git(nil, "init", "--quiet", "--bare", "--initial-branch=main", dir)
	b.git(nil, "-C", dir, "config", "uploadpack.allowFilter", "true")
	b.git(&history, "-C", dir, "fast-import", "--quiet")
	server = b.serve(root)
	server.SetFault(gittest.Delay(latency))
	return server, func(i int) string { return fmt.Sprint(server.URL, "/agents.git//agents/", i) }
}

// measureTraffic counts requests and bytes, which do not depend on the machine.
func (b *bench) measureTraffic(w io.Writer) {
	for _, n := range []int{20, 100} {
		server, agent := b.serveAgents(n, 0)
		b.output(b.command(b.teamOf(n, agent), b.programs[0], "sync", "-y"))
		requests, _ := server.Traffic()
		b.printTarget(w, fmt.Sprintf("First `sync` of %d agents in one repository", n), "at most 10 requests", fmt.Sprint(requests), requests <= 10)
	}
	server, agent := b.serveAgents(1, 60)
	b.output(b.command(b.fresh(), b.programs[0], "install", agent(0), "-y"))
	requests, sent := server.Traffic()
	b.printTarget(w, "A small folder beside 60 MB", "under 2 MB fetched", fmt.Sprintf("%d kB, in %d requests", sent/1000, requests), sent < 2e6)
}
