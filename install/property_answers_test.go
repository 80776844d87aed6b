package install_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/install"
)

// awkward are the pieces of answers: what YAML, JSON, a shell or a replacer could take for more than text.
var awkward = []string{
	`"`, `'`, ": ", " #", "$HOME", "$(id)", "$1", "\n", "\n---\n", "\nkey: value\n", "宏达公司", `\`, `\n`, "[COMPANY]", "{a: b}", "- ", "*x", "yes", "007", " ", "\t", "%s",
}

// answer has a word of its own, so that it can be looked for afterwards.
func (d *dice) answer() string {
	return pick(d, awkward) + pick(d, awkward) + strings.TrimSpace(d.line("answer")) + pick(d, awkward)
}

func TestRandomAnswers(t *testing.T) {
	seeds := uint64(10)
	if os.Getenv("HERMES_DISTRO_LONG_TESTS") != "" {
		seeds = 300
	} else if testing.Short() {
		seeds = 2
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			randomAnswers(t, &dice{Rand: rand.New(rand.NewPCG(seed, 2))})
		})
	}
}

// addLine puts a line anywhere in a text.
func (d *dice) addLine(text, who string) string {
	lines := strings.SplitAfter(text, "\n")
	at := d.IntN(len(lines))
	return strings.Join(lines[:at], "") + d.line(who) + strings.Join(lines[at:], "")
}

func randomAnswers(t *testing.T, d *dice) {
	release, given := parameterized(), answers{"company": d.answer(), "motto": d.answer()}
	w := answeredWorld(t, release, given)
	w.want("SOUL.md", strings.ReplaceAll(release["SOUL.md"], "[COMPANY]", given["company"]))
	w.wantText(given)

	for step := range 3 {
		if d.IntN(2) == 0 {
			w.edit(files{
				"SOUL.md":     d.addLine(w.read("SOUL.md"), "user"),
				"config.yaml": fmt.Sprintf("note%d: %s%s", step, d.line("user"), w.read("config.yaml")),
			})
		}
		before, next := w.contents(), given
		var plan *install.Plan
		var err error
		if d.IntN(2) == 0 {
			next = answers{"company": d.answer(), "motto": d.answer()}
			plan, err = w.profile().PlanSetup(t.Context(), install.Setup{Parameters: next})
			w.check(err)
		} else {
			version := fmt.Sprintf("1.%d.0", step+1)
			release["SOUL.md"], release["distribution.yaml"] = d.addLine(release["SOUL.md"], "author"), manifestOf(version)+declarations
			w.repo.Release("v"+version, release)
			plan = w.plan()
		}
		w.apply(w.settle(plan, install.Mine()))
		after := w.contents()
		w.wantText(next)
		if diff := cmp.Diff(userLines(before), userLines(after)); diff != "" {
			t.Fatalf("the user's lines changed:\n%s", diff)
		}
		if d.IntN(2) == 0 {
			for i, want := range []files{before, after} {
				w.rollback(0)
				w.wantText([]answers{given, next}[i])
				if diff := cmp.Diff(want, w.contents()); diff != "" {
					t.Fatalf("after a rollback (-want +got):\n%s", diff)
				}
			}
			if plan.Action == install.ActionUpdate {
				break // the profile is pinned now
			}
		}
		given = next
	}

	res, err := w.profile().Capture(t.Context(), w.repo.Dir, publish.CaptureOptions{})
	w.check(err)
	source := &world{t: t, dir: w.repo.Dir}
	for name := range release {
		warned := strings.Contains(strings.Join(res.Warnings, "\n"), name+" holds your answer")
		if text := source.read(name); name != "SOUL.md" && strings.Contains(text, "answer-") {
			t.Errorf("%s, where no edit touched an answer, was captured as %q", name, text)
		} else if strings.Contains(text, "answer-") && !warned {
			t.Errorf("%s was captured without a warning as %q", name, text)
		}
	}
}

// wantText checks that the answers are stored, and are text in YAML, JSON and prose.
func (w *world) wantText(given answers) {
	w.t.Helper()
	company := given["company"]
	w.wantSetting("skills.config.digest.motto", given["motto"])
	head, body, _ := strings.Cut(strings.TrimPrefix(w.read("skills/pitch/SKILL.md"), "---\n"), "\n---\n")
	got := []any{w.profile().Parameters()[0].Value, w.digest().Prompt(), w.yaml(head+"\n", "description"), body}
	want := []any{company, "Sum up the week at " + company + ".", "Pitch " + company + " well", "Praise " + company + ".\n"}
	if diff := cmp.Diff(want, got); diff != "" {
		w.t.Errorf("the answer changed (-want +got):\n%s", diff)
	}
}
