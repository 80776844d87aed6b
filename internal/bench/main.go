// Command bench times whole runs of hermes-distro beside "git clone --depth 1"
// of the same repository, and beside Hermes when HERMES_BIN names it. From the
// top of the module:
//
//	go run ./internal/bench
//
// It prints the tables of docs/performance.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

func main() {
	rounds := flag.Int("rounds", 7, "how often each command is timed")
	sizes := flag.String("files", "30,3000,30000", "the sizes of the distributions")
	heavy := flag.Bool("heavy", true, "also measure beside much user data, and with a 200 MB file")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *rounds, *sizes, *heavy)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, rounds int, sizeList string, heavy bool) error {
	var sizes []int
	for field := range strings.SplitSeq(sizeList, ",") {
		n, err := strconv.Atoi(field)
		if err != nil || n < changedFiles*2 || rounds < 1 {
			return fmt.Errorf("there must be a round, and %d files or more", changedFiles*2)
		}
		sizes = append(sizes, n)
	}
	dir, err := os.MkdirTemp("", "hermes-distro-bench-")
	if err != nil {
		return err
	}
	// Nothing is removed sooner: a file system is slow to reuse what was just freed.
	defer os.RemoveAll(dir)

	b := &bench{ctx: ctx, dir: dir, hermes: os.Getenv("HERMES_BIN"), times: map[key][]float64{}, peaks: map[string]int{}}
	if b.program = filepath.Join(dir, "hermes-distro"); runtime.GOOS == "windows" {
		b.program += ".exe"
	}
	build := exec.CommandContext(ctx, "go", "build", "-o", b.program, "./cmd/hermes-distro")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}

	if b.measure(sizes, rounds, heavy); b.err != nil {
		return b.err
	}
	b.report(os.Stdout, sizes)
	return nil
}
