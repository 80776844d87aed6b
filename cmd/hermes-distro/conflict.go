package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/merge"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/reconcile"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
)

var sides = map[string]reconcile.Resolution{"mine": {Side: merge.Mine}, "theirs": {Side: merge.Theirs}}

// resolve has decide settle the conflicts of every plan.
func (p proposal) resolve(ctx context.Context, decide func(mergePlan, reconcile.Conflict) (reconcile.Resolution, error)) error {
	for _, plan := range p.merges() {
		err := plan.resolve(ctx, func(c reconcile.Conflict) (reconcile.Resolution, error) { return decide(plan, c) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (p proposal) capabilities() (all [][]install.Capability) {
	for _, plan := range p.merges() {
		all = append(all, plan.capabilities())
	}
	return all
}

// settle asks about each conflict of a proposal that has been shown. If the answers
// change its capabilities, it shows the proposal again.
func (a *app) settle(ctx context.Context, p proposal) error {
	shown := p.capabilities()
	diffs := map[mergePlan]func() ([]install.Diff, error){}
	err := p.resolve(ctx, func(plan mergePlan, c reconcile.Conflict) (reconcile.Resolution, error) {
		if diffs[plan] == nil {
			diffs[plan] = sync.OnceValues(plan.Diff)
		}
		a.errOut.line("%s %s of %s: %s", red("Conflict in"), bold(c.Path), plan.subject(), c.Reason)
		if c.Marked != nil && !a.mayHoldSecret(c) {
			printHunks(a.errOut, c.Marked)
		} else if all, err := diffs[plan](); err != nil {
			a.warn(err.Error())
		} else if i := slices.IndexFunc(all, func(d install.Diff) bool { return d.Path == c.Path }); i >= 0 {
			a.errOut.line("  %s", dim("from mine (-) to theirs (+):"))
			printPatch(a.errOut, "  ", all[i].Patch)
		}
		defer a.errOut.line("")
		return a.askConflict(ctx, c, func() { a.view(p) })
	})
	if err == nil && !reflect.DeepEqual(shown, p.capabilities()) {
		a.screen().line("Your answers change the capabilities. The plan is now:\n")
		p.print(a.screen())
	}
	return err
}

func (a *app) askConflict(ctx context.Context, c reconcile.Conflict, view func()) (reconcile.Resolution, error) {
	question := "Keep [m]ine, take [t]heirs, [v]iew all, or [q]uit?"
	if c.Marked != nil {
		question = "For these lines keep [m]ine, take [t]heirs, [e]dit, [v]iew all, or [q]uit?"
	}
	for {
		answer, err := a.ask(ctx, question)
		switch {
		case errors.Is(err, io.EOF) || answer == "q" || answer == "quit":
			return sides["mine"], problem.Conflict("the conflict in %s is not settled; nothing was changed", c.Path)
		case err != nil || answer == "m" || answer == "mine":
			return sides["mine"], err
		case answer == "t" || answer == "theirs":
			return sides["theirs"], nil
		case answer == "v" || answer == "view":
			view()
		case c.Marked != nil && (answer == "e" || answer == "edit"):
			edited, err := a.edit(ctx, path.Base(c.Path), c.Marked)
			switch {
			case err != nil:
				a.warn(err.Error())
			case merge.HasMarkers(edited):
				a.warn("the text still holds conflict markers; edit it again, or choose a side")
				c.Marked = edited
			default:
				return reconcile.Resolution{Side: merge.Neither, Content: edited}, nil
			}
		}
	}
}

var markedHunk = lazy.Regexp(`(?ms)^<{7}[^\n]*\n(.*?)^={7}\r?\n(.*?)^>{7}[^\n]*\n`)

// mayHoldSecret reports whether a conflict must be shown as a diff, which is
// masked. Each side is scanned alone, as markers can split a key or break a config.
func (a *app) mayHoldSecret(c reconcile.Conflict) bool {
	scanner, err := secrets.ForHome(a.home.Hermes())
	return err != nil || slices.ContainsFunc([]string{"$1", "$2"}, func(side string) bool {
		text := markedHunk().ReplaceAll(c.Marked, []byte(side))
		return !bytes.Equal(scanner.RedactFile(c.Path, text), text)
	})
}

// printHunks shows the conflicting parts of a marked text.
func printHunks(p *printer, marked []byte) {
	inside := false
	for line := range bytes.Lines(marked) {
		text := strings.TrimRight(string(line), "\r\n")
		switch opens, closes := strings.HasPrefix(text, "<<<<<<<"), strings.HasPrefix(text, ">>>>>>>"); {
		case opens || inside && (closes || text == "======="):
			inside = !closes
			p.line("  %s", cyan(text))
		case inside:
			p.line("  %s", text)
		}
	}
}

// edit has the user change a copy of text, kept outside the profile.
func (a *app) edit(ctx context.Context, name string, text []byte) ([]byte, error) {
	dir, err := os.MkdirTemp("", "hermes-distro-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return nil, err
	}

	// As in git, the variable is a command line. The file's name, which comes from
	// a release, is an argument and never part of that line.
	editor := cmp.Or(strings.TrimSpace(lookup(a.environ, "VISUAL")), strings.TrimSpace(lookup(a.environ, "EDITOR")))
	argv := []string{"sh", "-c", cmp.Or(editor, "vi") + ` "$1"`, "editor", file}
	if runtime.GOOS == "windows" {
		plain := filepath.Join(dir, "conflict.txt") // a .cmd editor would interpret the name
		if err := os.Rename(file, plain); err != nil {
			return nil, err
		}
		file, argv = plain, append(strings.Fields(cmp.Or(editor, "notepad")), plain)
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = a.stdin, a.errOut.file, a.errOut.file, a.environ
	if err := cmd.Run(); err != nil {
		return nil, problem.New("the editor failed (%w); set EDITOR to choose another", err)
	}
	return os.ReadFile(file)
}
