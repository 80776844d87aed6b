package main

import (
	"context"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// completionLimit is how long a press of Tab waits for a remote or a lock.
const completionLimit = 2 * time.Second

var completeDirectory = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

// request is one press of Tab.
type request struct {
	home *distro.Home
	cmd  *cobra.Command
	args []string // the arguments before the word
	word string   // what has been typed of it
}

// candidates lists completions in the order in which to show them. It has
// nowhere to report an error, and returns no completion instead.
type candidates func(ctx context.Context, q request) []cobra.Completion

// omitFileNames stops the shell from offering file names where they make no
// sense, in cmd and the commands below it.
func omitFileNames(cmd *cobra.Command) {
	if cmd.Use == cmd.Name() && cmd.ValidArgsFunction == nil { // it takes no argument
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	for _, name := range []string{"name", "path", "branch", "hermes-version"} {
		if _, has := cmd.GetFlagCompletionFunc(name); !has && cmd.Flag(name) != nil {
			completeFlag(cmd, name, cobra.NoFileCompletions)
		}
	}
	for _, sub := range cmd.Commands() {
		omitFileNames(sub)
	}
}

// hushCompletion drops cobra's remarks on a completion, which PowerShell would
// print across the command line.
func hushCompletion(cmd *cobra.Command, _ []string) {
	if cmd.Name() == cobra.ShellCompRequestCmd {
		cmd.Root().SetErr(io.Discard)
	}
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // the flag's name is misspelt
	}
}

// completer runs give within the time limit, on a home that never prompts.
func (a *app) completer(give candidates) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
		directive := cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		// An editor's terminal sets GIT_ASKPASS to a program that opens a dialog.
		home, err := distro.Open(distro.Config{Environ: slices.Concat(a.environ, []string{"GIT_ASKPASS="})})
		if err != nil {
			return nil, directive
		}
		defer home.Close()
		ctx, cancel := context.WithTimeout(cmd.Context(), completionLimit)
		defer cancel()

		var offered []cobra.Completion
		for _, candidate := range give(ctx, request{home, cmd, args, word}) {
			value, _, _ := strings.Cut(candidate, "\t")
			if !strings.HasPrefix(value, word) || escape(value) != value || strings.Contains(value, "\t") {
				continue
			}
			if strings.HasSuffix(value, "/") {
				directive |= cobra.ShellCompDirectiveNoSpace
			}
			offered = append(offered, candidate)
		}
		return offered, directive
	}
}

// described is a candidate with a note, which may be a release's text.
func described(value, note string) cobra.Completion {
	note = escape(text.OneLine(note))
	if note == "" {
		return value
	}
	return cobra.CompletionWithDesc(value, note)
}

// byPosition gives each argument its own candidates, and further ones none.
func byPosition(sources ...candidates) candidates {
	return func(ctx context.Context, q request) []cobra.Completion {
		if len(q.args) >= len(sources) {
			return nil
		}
		return sources[len(q.args)](ctx, q)
	}
}

func profileNames(_ context.Context, q request) []cobra.Completion {
	names, _ := install.Names(q.home)
	if q.cmd.GroupID == recipientsGroup && q.cmd.Name() != "env" || q.cmd.Name() == "audit" { // a library has no variables
		libraries, _ := install.Libraries(q.home)
		names = append(names, libraries...)
	}
	return without(names, q.args)
}

func without(names, given []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(given, name) })
}

// ofProfile calls give with the profile that the first argument names.
func ofProfile(give func(context.Context, request, *install.Profile) []cobra.Completion) candidates {
	return func(ctx context.Context, q request) []cobra.Completion {
		if len(q.args) == 0 {
			return nil
		}
		p, err := install.Open(ctx, q.home, q.args[0])
		if err != nil {
			return nil
		}
		return give(ctx, q, p)
	}
}

func historyNumbers(_ context.Context, _ request, p *install.Profile) (numbers []cobra.Completion) {
	entries, _ := p.History()
	for _, e := range slices.Backward(entries) {
		numbers = append(numbers, described(strconv.Itoa(e.Number), string(e.Action)+" "+stepOf(e.Action, e.From, e.To)))
	}
	return numbers
}

func variableNames(_ context.Context, _ request, p *install.Profile) (names []cobra.Completion) {
	variables, _ := p.Variables()
	for _, v := range variables {
		names = append(names, described(v.Name, v.Description))
	}
	return names
}

// shippedPaths goes one folder at a time, as a shell does. It knows the files
// that were deleted, too.
func shippedPaths(_ context.Context, q request, p *install.Profile) []cobra.Completion {
	files, _ := p.Shipped()
	paths := map[string]bool{}
	for name := range files {
		rest, ok := strings.CutPrefix(name, q.word)
		if !ok || strings.Contains(name, "\t") { // a tab would start a note
			continue
		}
		if next, _, deeper := strings.Cut(rest, "/"); deeper {
			name = q.word + next + "/"
		}
		paths[name] = true
	}
	return without(slices.Sorted(maps.Keys(paths)), q.args[1:])
}

func profileThenPaths(ctx context.Context, q request) []cobra.Completion {
	if len(q.args) == 0 {
		return profileNames(ctx, q)
	}
	return ofProfile(shippedPaths)(ctx, q)
}
