package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/blob"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/target"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

func (a *app) showCmd() *cobra.Command {
	var (
		opts   install.ShowOptions
		source sourceFlags
	)
	cmd := &cobra.Command{
		Use:   "show SOURCE [PATH...]",
		Short: "Read a distribution without installing it",
		Long: `Describe the release that install would choose: its SOUL.md, skills, needs and
capabilities, and what check finds in it. With paths, print those files or
folders instead.

SOURCE is as for install. Nothing is installed or run. Secrets are masked, and
hidden characters are spelt out. The exit code is 0 whatever check finds.`,
		Example: `  hermes-distro show github.com/you/research-bot
  hermes-distro show 'acme/pr-reviewer#1.2.0' SOUL.md skills/triage`,
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeSource,
		RunE: a.run(func(ctx context.Context, args []string) error {
			src, err := source.parse(a.home, args[0])
			if err != nil {
				return err
			}
			opts.Paths = args[1:]
			preview, err := install.Show(ctx, a.home, src, opts)
			if err != nil {
				return err
			}
			a.warn(preview.Warnings...)
			return a.show(preview, func() {
				if len(opts.Paths) > 0 {
					a.printFiles(preview.Files)
					return
				}
				a.printPreview(preview)
				command := append([]string{secrets.WithoutLogins(args[0])}, source.words()...)
				use := row{"install it", "hermes-distro install " + shell.Line(command...)}
				if len(preview.Skills) > 0 && !slices.ContainsFunc(preview.Skills, loadsInProfile) {
					use = row{"use its skills", shell.Line("hermes-distro", "deps", "add", secrets.WithoutLogins(preview.Release.From().String()))}
				}
				next := []row{{"read any file", "hermes-distro show " + shell.Line(command...) + " PATH"}}
				if preview.Revoked == "" {
					next = append(next, use)
				}
				a.printSteps(next)
			})
		}),
	}
	cmd.Flags().StringVar(&source.ref, "ref", "", "the tag, branch, range or commit to read, as `REF` after # would say")
	source.register(cmd)
	registerTrust(cmd, &opts.Trust)
	completeFlag(cmd, "ref", a.completer(refsOfSource))
	return cmd
}

// loadsInProfile is false for a library's skill outside skills/.
func loadsInProfile(s install.PreviewSkill) bool {
	return blob.Within(s.Path, hermes.SkillsDir)
}

// words returns the flags as they were given.
func (f *sourceFlags) words() (words []string) {
	if f.path != "" {
		words = append(words, "--path", f.path)
	}
	if f.ref != "" {
		words = append(words, "--ref", f.ref)
	}
	return words
}

// soulLines is how much of SOUL.md is shown without -v.
const soulLines = 30

func (a *app) printPreview(v *install.Preview) {
	p := a.out
	p.line("%s", bold(v.Release.Name+" "+versionOf(&v.Release)))
	a.quote(p, v.Description, 2*briefly)
	p.line("  %s %s (%s)", dim("from"), sourceOf(v.Release), placeOf(v.Release))
	if v.Revoked != "" {
		p.line("  %s %s", red("revoked:"), v.Revoked)
	}
	printTrust(p, nil, v.Release)
	for _, field := range [][2]string{{"author", v.Author}, {"license", v.License}, {"needs Hermes", v.HermesRequires}} {
		if field[1] != "" {
			p.line("  %s %s", dim(field[0]), clip(field[1], lineWidth))
		}
	}
	a.printCapabilities(p, v.Capabilities, true)
	if len(v.Capabilities) == 0 {
		p.line("\n%s none", bold("Capabilities:"))
	}
	switch {
	case v.Soul == nil:
		p.line("\n%s none", bold("SOUL.md:"))
	case v.Soul.Withheld != "":
		p.line("\n%s %s", bold("SOUL.md"), v.Soul.Withheld)
	default:
		p.line("\n%s", bold("SOUL.md"))
		a.quote(p, v.Soul.Text, soulLines)
	}
	a.printSkills(v.Skills)
	a.printProvenance(v.Provenance)
	a.printInstructions(p, "Other instructions", slices.DeleteFunc(slices.Clone(v.Instructions), func(i install.Instruction) bool {
		listed := slices.ContainsFunc(v.Skills, func(s install.PreviewSkill) bool { return s.Path == i.Path })
		return listed || v.Soul != nil && i.Path == v.Soul.Path
	}), true)
	a.printNeeds(p, v.Variables)
	a.printNotes(p, v.Notes, &v.Release)
	a.printFindings(v.Findings)
}

func (a *app) printSkills(skills []install.PreviewSkill) {
	if len(skills) == 0 {
		return
	}
	a.out.line("\n%s", bold("Skills"))
	var rows []row
	for _, s := range skills {
		description := text.OneLine(s.Description)
		if !a.verbose {
			description = clip(description, 60)
		}
		rows = append(rows, row{s.Path, description})
	}
	a.out.table("  ", rows)
}

// printFindings lists the faults. Their remedies are the author's business, and
// so, without -v, are the warnings.
func (a *app) printFindings(findings []publish.Finding) {
	a.out.print("\n%s %s", bold("Check:"), countFindings(findings))
	all := a.verbose || len(findings) <= briefly
	if !all && slices.ContainsFunc(findings, func(f publish.Finding) bool { return f.Severity == publish.Warning }) {
		a.out.print(" (-v lists the warnings)")
	}
	a.out.line("")
	for _, f := range findings {
		if f.Severity != publish.Warning {
			a.out.line("  %s %s", red(string(f.Severity)+":"), f)
		} else if all {
			a.out.line("  %s %s", yellow("warning:"), f)
		}
	}
}

// printFiles prints one file bare, for a pipe. Several are indented under their
// names, so that no line of one can pass for the next name.
func (a *app) printFiles(files []install.PreviewFile) {
	for _, f := range files {
		indent := ""
		switch {
		case f.Withheld != "":
			a.warn(f.Path + " " + f.Withheld)
			continue
		case len(files) > 1:
			a.out.line("%s", bold("==> "+f.Path+" <=="))
			indent = "  "
		}
		for line := range strings.Lines(f.Text) {
			a.out.line("%s", indent+strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		}
	}
}

// pointToShow adds a hint to the failure of a command that takes a profile or a
// folder, if it was given the address of a distribution.
func (a *app) pointToShow(arg string, err error) error {
	_, statErr := os.Stat(arg)
	missing := errors.Is(err, install.ErrNotFound) || statErr != nil
	if _, parseErr := a.home.ParseSource(arg); parseErr != nil || !missing || !strings.ContainsAny(arg, `/:#\`) || target.KindOf(arg) == target.Library {
		return err
	}
	return problem.New("%w", err).
		Hint("to read a distribution without installing it, run: hermes-distro show %s", shell.Line(secrets.WithoutLogins(arg)))
}
