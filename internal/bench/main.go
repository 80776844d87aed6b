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
	programs := flag.String("programs", "", "absolute paths of builds, separated by commas, to time in turns instead of this source")
	rows := flag.String("rows", "files,diff,adoption,audit,sources,traffic", "the groups of rows to measure")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *rounds, *rows, *sizes, *programs, *heavy)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, rounds int, rows, sizeList, programs string, heavy bool) error {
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

	if programs == "" {
		programs = filepath.Join(dir, "hermes-distro")
		if runtime.GOOS == "windows" {
			programs += ".exe"
		}
		build := exec.CommandContext(ctx, "go", "build", "-o", programs, "./cmd/hermes-distro")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return err
		}
	}
	b := &bench{
		ctx: ctx, dir: dir, programs: strings.Split(programs, ","), hermes: os.Getenv("HERMES_BIN"),
		times: map[key][]float64{}, cpu: map[key][]float64{}, peaks: map[string]int{},
	}
	for group := range strings.SplitSeq(rows, ",") {
		switch group {
		case "files":
			b.measure(sizes, rounds, heavy)
			if b.err == nil {
				b.report(os.Stdout, sizes)
			}
		case "diff":
			b.measureDiff(os.Stdout, rounds)
		case "adoption":
			b.measureAdoption(os.Stdout, rounds)
		case "audit":
			b.measureAudit(os.Stdout, rounds)
		case "sources":
			b.measureSources(os.Stdout, rounds)
		case "traffic":
			b.measureTraffic(os.Stdout)
		default:
			return fmt.Errorf("there is no group of rows called %q", group)
		}
	}
	return b.err
}
