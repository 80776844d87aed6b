package main

import (
	"context"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/capture"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/shell"
)

func (a *app) captureCmd() *cobra.Command {
	var opts publish.CaptureOptions
	cmd := a.onProfile(&cobra.Command{
		Use:   "capture NAME DIR [PATH...]",
		Short: "Copy the shareable part of a profile into a source directory",
		Long: `Copy a profile's SOUL.md, skills, settings, jobs and scripts into DIR, which is
set up as by init if it is new. Keys, memories, sessions, chats and this
machine's paths stay behind, and a key in a setting becomes ${NAME}. A secret
anywhere else stops the capture.

With paths, it takes only those files or folders of the profile, and leaves the
rest of DIR alone.

It can be repeated, commits nothing and never overwrites uncommitted work. In a
clone of the profile's own distribution, git diff then shows just what the
profile changed.`,
		Example: `  hermes-distro capture research-bot ~/src/research-bot
  hermes-distro capture default ~/src/my-agent
  hermes-distro capture research-bot ~/src/research-bot SOUL.md skills/triage`,
		Args: takes(2, -1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
			switch len(args) {
			case 0:
				return a.completer(profileNames)(cmd, args, word)
			case 1:
				return completeDirectory(cmd, args, word)
			}
			return a.completer(ofProfile(capturablePaths))(cmd, args, word)
		},
	}, func(ctx context.Context, p *install.Profile, rest []string) error {
		a.busy("scanning " + p.Name)
		opts.Paths = rest[1:]
		result, err := p.Capture(ctx, rest[0], opts)
		if err != nil {
			return err
		}
		a.warn(result.Warnings...)
		return a.show(result, func() { a.printCaptured(p.Name, opts.Paths, result) })
	})
	cmd.Flags().StringVar(&opts.Name, "name", "", "the `name` of a new distribution (default: the profile's)")
	return cmd
}

// capturablePaths lists one folder of the profile, without its keys and user data.
func capturablePaths(_ context.Context, q request, p *install.Profile) (paths []cobra.Completion) {
	folder, _ := path.Split(q.word)
	entries, _ := fs.ReadDir(os.DirFS(p.Dir), path.Clean(folder))
	for _, e := range entries {
		name := folder + e.Name()
		if capture.Refusal(p.Dir, path.Clean(name)) != nil || hermes.IsCache(e.Name()) {
			continue
		}
		if e.IsDir() {
			name += "/"
		}
		paths = append(paths, name)
	}
	return without(paths, q.args[2:])
}

func (a *app) printCaptured(profile string, paths []string, r *publish.Result) {
	from := ""
	if len(paths) > 0 {
		from = strings.Join(paths, ", ") + " in "
	}
	if len(r.Files) == 0 {
		a.out.line("%s already has all that can be shared of %s%s.", r.Dir, from, bold(profile))
	} else {
		a.out.line("Captured %s%s into %s", from, bold(profile), r.Dir)
		a.printWritten(r.Files)
	}
	omissions := make([]install.Omission, len(r.LeftOut))
	for i, o := range r.LeftOut {
		omissions[i] = install.Omission(o)
	}
	a.printOmissions(a.out, omissions)
	for _, o := range r.Cleaned {
		a.out.line("  %s %s", dim("in "+o.Path+":"), o.Reason)
	}
	if len(r.Variables) > 0 {
		a.out.line("\n%s %s", bold("Declared in env_requires:"), strings.Join(r.Variables, ", "))
	}
	a.printExternalSkills(r)
	if len(r.Files) > 0 {
		a.printRoadToRelease(r, row{"review it", shell.Line("git", "-C", r.Dir, "status")})
	}
}

func (a *app) printExternalSkills(r *publish.Result) {
	for _, e := range r.ExternalSkills {
		a.out.line("\n%s %s", bold("Not captured, as skills.external_dirs loads them:"), strings.Join(e.Skills, ", "))
		a.out.line("  They are in %s. To ship them, run this in %s:", e.Dir, r.Dir)
		command := []string{"hermes-distro", "deps", "add", e.Source}
		for _, name := range e.Skills {
			command = append(command, "--skill", name)
		}
		a.out.line("  %s", shell.Line(command...))
	}
}
