package main

import (
	"bufio"
	"context"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/charmbracelet/log"
	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/registry"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/progress"
)

// app is one run of the program: its streams, its common flags and its home.
type app struct {
	stdin    *os.File
	answers  *bufio.Reader
	out      *printer // results
	errOut   *printer // prompts, and whatever goes with them
	log      *log.Logger
	progress *progress.Line
	environ  []string

	home       *distro.Home
	registries *registry.Set

	yes, json, verbose, debug bool
	hermesVersion             string
	timeout                   time.Duration

	started bool // the arguments were accepted, so an error is not one of usage
	result  any  // for --json; it is written last, when any failure is known
}

func newApp(stdin, stdout, stderr *os.File, environ []string) *app {
	line := newProgress(stderr, environ)
	a := &app{
		stdin: stdin, answers: bufio.NewReader(stdin), environ: environ,
		out: newPrinter(stdout, line, environ), errOut: newPrinter(stderr, line, environ), progress: line,
	}
	a.log = newLogger(a.errOut)
	return a
}

// execute runs a command line and returns the exit code.
func (a *app) execute(ctx context.Context, args []string) int {
	if len(args) > 0 && args[0] == "profile" {
		args = args[1:] // as in "hermes profile install"
	}
	defer a.progress.Clear()
	root := a.rootCmd()
	root.SetArgs(args)
	root.SetOut(a.out.w)
	root.SetErr(a.errOut.w)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil && a.result != nil {
		err, a.result = a.emit(a.result, nil), nil
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		err = errInterrupted
	case !a.started:
		err = problem.Usage("%w", err).Hint("for help, run: %s --help", cmd.CommandPath())
	}
	f := a.report(err)
	if a.json || !a.started && slices.Contains(args, "--json") { // parsing may have stopped short of it
		_ = a.emit(a.result, f) // stderr has the error already
	}
	return f.ExitCode
}

// action is the body of a command.
type action func(ctx context.Context, args []string) error

// run makes a command's RunE of an action that works on the Hermes home.
func (a *app) run(do action) func(*cobra.Command, []string) error {
	return a.runWithoutHome(func(ctx context.Context, args []string) error {
		interactive := isTerminal(a.stdin)
		if interactive {
			ctx = progress.Sharing(ctx, a.progress)
		}
		var err error
		a.home, err = distro.Open(distro.Config{
			Environ: a.environ, HermesVersion: a.hermesVersion, Interactive: interactive, Timeout: a.timeout,
			Log: slog.New(libraryLog{a.log, a}),
		})
		if err != nil {
			return err
		}
		defer a.home.Close()
		a.registries = registry.Attach(a.home, nil)
		return do(a.home.Store().Waiting(ctx), args)
	})
}

func (a *app) runWithoutHome(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		if a.debug {
			a.log.SetLevel(log.DebugLevel)
		}
		return do(cmd.Context(), args)
	}
}

// onProfile finishes a command whose first argument names a profile. Unless cmd
// says otherwise, that is its only argument.
func (a *app) onProfile(cmd *cobra.Command, do func(ctx context.Context, p *install.Profile, rest []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args, cmd.ValidArgsFunction = takes(1, 1), a.completer(byPosition(profileNames))
	}
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		p, err := install.Open(ctx, a.home, args[0])
		if err != nil {
			return a.pointToShow(args[0], err)
		}
		return do(ctx, p, args[1:])
	})
	return cmd
}

// planOnProfile is onProfile for a command that makes a plan and applies it.
func (a *app) planOnProfile(cmd *cobra.Command, flags *planFlags, plan func(context.Context, *install.Profile, []string) (*install.Plan, error)) *cobra.Command {
	return a.onProfile(cmd, func(ctx context.Context, p *install.Profile, rest []string) error {
		made, err := plan(ctx, p, rest)
		if err != nil {
			return err
		}
		return a.applyOne(ctx, made, *flags)
	})
}
