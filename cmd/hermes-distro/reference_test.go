package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var writeReference = flag.Bool("write-reference", false, "rewrite "+referenceFile)

const referenceFile = "../../docs/commands.md"

func newTree() *cobra.Command { return newApp(os.Stdin, os.Stdout, os.Stderr, nil).rootCmd() }

// below lists the visible commands under cmd, each before its own.
func below(cmd *cobra.Command) (all []*cobra.Command) {
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			all = append(append(all, sub), below(sub)...)
		}
	}
	return all
}

func TestReferenceIsCurrent(t *testing.T) {
	want := reference(newTree())
	if *writeReference {
		if err := os.WriteFile(referenceFile, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(referenceFile)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(got), want); diff != "" {
		t.Errorf("docs/commands.md is stale; run: go generate ./cmd/hermes-distro\n%s", diff)
	}
}

func TestHelpFitsItsWidth(t *testing.T) {
	root := newTree()
	for _, cmd := range append(below(root), root) {
		for line := range strings.SplitSeq(cmd.Long+"\n"+cmd.UsageString(), "\n") {
			if utf8.RuneCountInString(line) > helpWidth {
				t.Errorf("%s: wider than %d columns: %s", cmd.CommandPath(), helpWidth, line)
			}
		}
	}
}

const referenceHead = `<!-- Generated from the commands by "go generate ./cmd/hermes-distro". Do not edit. -->

# Commands

Results go to stdout; progress, warnings and errors to stderr. The word ` + "`profile`" + ` may come before
any command, as it does in Hermes. [Shell set-up](shell.md) covers completion.
`

const referenceExitCodes = `
| Exit code | Meaning |
|---|---|
| 0 | Done, or nothing to do |
| 1 | Failed, or a check found errors |
| 2 | Wrong usage |
| 3 | Conflict; nothing was changed |
| 4 | Refused for safety: a policy, a secret, a signature, a moved tag, a revoked release, a new capability, a lock mismatch, a bad bundle; or a breach in an audit |
| 5 | Not confirmed: declined, or no answer on stdin |
| 130 | Interrupted |
`

func TestReferenceHasEveryExitCode(t *testing.T) {
	for _, c := range exitCodes {
		if !strings.Contains(referenceExitCodes, fmt.Sprintf("\n| %d |", c.code)) {
			t.Errorf("exit code %d (%v) is not explained", c.code, c.kind)
		}
	}
}

func reference(root *cobra.Command) string {
	var index, body strings.Builder
	for _, group := range root.Groups() {
		title := strings.TrimSuffix(group.Title, ":")
		fmt.Fprintf(&index, "\n| %s | |\n|---|---|\n", title)
		fmt.Fprintf(&body, "\n## %s\n", title)
		for _, top := range root.Commands() {
			if top.GroupID != group.ID || !top.IsAvailableCommand() {
				continue
			}
			fmt.Fprintf(&index, "| [`%s`](#%[1]s) | %s |\n", top.Name(), cell(prose(top.Short)))
			for _, cmd := range slices.Insert(below(top), 0, top) {
				body.WriteString(section(cmd))
			}
		}
	}
	return referenceHead + index.String() + "\n## Common flags and exit codes\n" +
		flagTable(root.PersistentFlags()) + referenceExitCodes + body.String()
}

func section(cmd *cobra.Command) string {
	about := cmd.Long
	if about == "" {
		about = cmd.Short + "."
	}
	examples := regexp.MustCompile(`(?m)^  `).ReplaceAllString(cmd.Example, "")
	return fmt.Sprintf("\n### %s\n\n`%s %s`\n\n%s\n%s\n```sh\n%s\n```\n",
		strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" "),
		cmd.Parent().CommandPath(), cmd.Use, prose(about), flagTable(cmd.LocalFlags()), examples)
}

func flagTable(flags *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, f.DefValue) {
			meaning += " (default: " + f.DefValue + ")"
		}
		fmt.Fprintf(&rows, "| `%s` | %s |\n", cell(name), cell(prose(meaning)))
	})
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + rows.String()
}

var (
	flagName = regexp.MustCompile(`\B--[a-z][a-z-]*`)
	markup   = regexp.MustCompile("[\\\\`*<$~]|(?m:^#)")
)

// prose keeps help text from being read as Markdown, and sets flags as code.
func prose(text string) string {
	return flagName.ReplaceAllString(markup.ReplaceAllString(text, `\$0`), "`$0`")
}

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }

// A call in an example ends at a shell operator or a comment.
var (
	exampleWord = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s|;&<>()#'"])(?:'[^']*'|"[^"]*"|[^\s|;&<>()'"])*`)
	exampleCall = regexp.MustCompile(`(?:^|[\s(])hermes-distro((?: +` + exampleWord.String() + `)*)`)
)

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	root := newTree()
	for _, cmd := range append(below(root), root) {
		shown := false
		for _, call := range exampleCall.FindAllStringSubmatch(cmd.Example, -1) {
			called, err := parseCall(call[1])
			if err != nil {
				t.Errorf("%s: example%s: %v", cmd.CommandPath(), call[0], err)
			}
			shown = shown || strings.HasPrefix(called+" ", cmd.CommandPath()+" ")
		}
		if !shown {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
	}
}

// parseCall does all that comes before a command runs, and returns its path.
func parseCall(call string) (string, error) {
	var args []string
	for _, word := range exampleWord.FindAllString(call, -1) {
		args = append(args, strings.NewReplacer(`'`, "", `"`, "").Replace(word))
	}
	cmd, rest, err := newTree().Find(args)
	if err == nil {
		err = cmd.ParseFlags(rest)
	}
	if err == nil {
		err = errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
	}
	return cmd.CommandPath(), err
}
