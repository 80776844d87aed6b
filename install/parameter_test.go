package install_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes/cron"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/payload"
	"github.com/hermesdistro/hermes-distro/internal/yamldoc"
)

type answers = map[string]string

const declarations = `parameters:
  company: {required: true, replaces: "[COMPANY]", in: [SOUL.md, skills/pitch/SKILL.md, cron/digest.yaml]}
  motto: {config: skills.config.digest.motto}
  depth: {choices: [brief, full], config: skills.config.digest.depth}
  turns: {config: agent.max_turns}
  when: {job: digest.schedule}
`

func parameterized() files {
	return files{
		"distribution.yaml":     manifestOf("1.0.0") + declarations,
		"SOUL.md":               "You work for [COMPANY].\n\nBe kind.\n\nBe brief.\n\nBe right.\n",
		"skills/pitch/SKILL.md": "---\nname: pitch\ndescription: Pitch [COMPANY] well\n---\nPraise [COMPANY].\n",
		"config.yaml":           "agent:\n  max_turns: 20 # enough\nskills:\n  config:\n    digest:\n      depth: brief\n      motto: Onward\n",
		"cron/digest.yaml":      "schedule: 0 8 * * 1\nprompt: Sum up the week at [COMPANY].\n",
	}
}

func (w *world) planInstall(source string, given answers) (*install.Plan, error) {
	home := w.home()
	src, err := home.ParseSource(source)
	w.check(err)
	return install.Install(w.t.Context(), home, src, install.Options{Parameters: &given})
}

// answeredWorld has version 1.0.0 of a release installed with the answers.
func answeredWorld(t *testing.T, release files, given answers) *world {
	t.Helper()
	w := newWorld(t)
	w.repo.Release("v1.0.0", release)
	w.apply(w.planInstall("file://"+filepath.ToSlash(w.repo.Dir), given))
	return w
}

func (w *world) setUp(s install.Setup) {
	w.t.Helper()
	w.apply(w.profile().PlanSetup(w.t.Context(), s))
}

func (w *world) yaml(text, key string) any {
	w.t.Helper()
	doc, err := yamldoc.Parse([]byte(text))
	w.check(err)
	return doc.Root().At(strings.Split(key, ".")...)
}

func (w *world) wantSetting(key string, want any) {
	w.t.Helper()
	if got := w.yaml(w.read("config.yaml"), key); !keyed.Equal(got, want) {
		w.t.Errorf("%s = %#v, want %#v", key, got, want)
	}
}

func (w *world) digest() cron.Job {
	w.t.Helper()
	jobs, err := cron.Parse([]byte(w.read("cron/jobs.json")))
	w.check(err)
	return cron.ByID(jobs)["digest"]
}

func (w *world) wantFormat(record string, want int) {
	w.t.Helper()
	var head struct{ Format int }
	w.check(json.Unmarshal([]byte(w.read("local/hermes-distro/"+record)), &head))
	if head.Format != want {
		w.t.Errorf("%s has format %d, want %d", record, head.Format, want)
	}
}

func TestBadAnswersWriteNothing(t *testing.T) {
	t.Parallel()
	release := parameterized()
	release["distribution.yaml"] += `  absent: {replaces: "[CITY]", in: [SOUL.md]}
  script: {replaces: "[HOST]", in: [scripts/run.sh]}
  inline: {replaces: "[HOST]", in: [skills/ping/SKILL.md]}
  runs: {job: digest.script}
  nojob: {job: digets.schedule}
  mapping: {config: agent}
  key: {config: model.api_key}
`
	release["scripts/run.sh"] = "ping [HOST]\n"
	release["skills/ping/SKILL.md"] = "---\nname: ping\ndescription: Ping\n---\n!`ping [HOST]`\n"
	w := answeredWorld(t, release, nil)
	fresh, before := newHome(t), w.contents()
	token := "ghp_" + "q7Xk2LmP9vRt4Wz8Bn3C" + "d6Fh1Js5Yu0AeGiN"
	for _, c := range []struct{ name, answer, want string }{
		{"kompany", "Acme", `no parameter "kompany"`},
		{"depth", "deep", "must be one of: brief, full"},
		{"turns", "many", "must be a whole number"},
		{"when", "sometimes", "not one that Hermes reads"},
		{"absent", "Oslo", `"[CITY]" is not in SOUL.md`},
		{"script", "x", "never goes into code"},
		{"inline", "x", "never goes into code"},
		{"runs", "x.sh", "chooses the code"},
		{"nojob", "every 2h", `no job "digets"`},
		{"mapping", "x", "not a setting"},
		{"company", "!`id`", "for a command"},
		{"company", "a\x1b[2Jb", "hidden"},
		{"motto", "${HOME}", "variable's value"},
		{"company", token, "looks like a secret"},
		{"when", token, "looks like a secret"},
		{"key", "q7Xk2LmP9vRt4Wz8", "looks like a secret"},
	} {
		given := answers{c.name: c.answer}
		_, errSetup := w.profile().PlanSetup(t.Context(), install.Setup{Parameters: given})
		_, errInstall := fresh.planInstall(w.repo.Dir, given)
		for _, err := range []error{errSetup, errInstall} {
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), token) {
				t.Errorf("%s=%q: got %v, want %q", c.name, c.answer, err, c.want)
			} else if errors.Is(err, distro.ErrRefused) != strings.Contains(c.want, "secret") {
				t.Errorf("%s=%q: %v is of the wrong kind", c.name, c.answer, err)
			}
		}
	}
	if _, err := os.Stat(fresh.dir); !errors.Is(err, fs.ErrNotExist) || !maps.Equal(before, w.contents()) {
		t.Errorf("something was written: %v", err)
	}

	plan, err := fresh.planInstall(w.repo.Dir, nil)
	w.check(err)
	if faults := slices.DeleteFunc(plan.Warnings, func(s string) bool { return !strings.Contains(s, ": parameter ") }); len(faults) != 6 {
		t.Errorf("want six faulty declarations, got %q", faults)
	}
}

func TestAnswersAcrossReleases(t *testing.T) {
	t.Parallel()
	w := answeredWorld(t, parameterized(), nil)
	w.wantFormat("receipt.json", 1)
	w.setUp(install.Setup{Parameters: answers{"company": "Acme", "depth": "FULL", "turns": "7", "when": "weekdays at 9am"}})
	w.wantFormat("receipt.json", 2)
	w.wantFormat("history/2.json", 2)
	w.wantSetting("agent.max_turns", int64(7))
	want := []install.Parameter{
		{Name: "company", Required: true, Value: "Acme", Answered: true},
		{Name: "depth", Choices: []string{"brief", "full"}, Value: "full", Answered: true},
		{Name: "motto", Value: "Onward"},
		{Name: "turns", Value: "7", Answered: true},
		{Name: "when", Value: "0 9 * * 1-5", Answered: true},
	}
	if diff := cmp.Diff(want, w.profile().Parameters()); diff != "" {
		t.Error(diff)
	}
	status, err := w.profile().Status(t.Context())
	if w.check(err); len(status) > 0 {
		t.Errorf("the answers count as edits: %+v", status)
	}
	again, err := w.profile().PlanSetup(t.Context(), install.Setup{Parameters: answers{"company": "Acme"}})
	if w.check(err); !again.Empty() {
		t.Errorf("the same answer would do %+v", again.Changes)
	}
	w.edit(files{"SOUL.md": "Mine.\n"})
	w.apply(w.profile().PlanRestore(t.Context(), "SOUL.md"))
	w.want("SOUL.md", strings.ReplaceAll(parameterized()["SOUL.md"], "[COMPANY]", "Acme"))

	// One parameter goes, one loses the chosen value, and an unanswered one has a new value.
	w.repo.Release("v1.1.0", files{
		"distribution.yaml": manifestOf("1.1.0") + strings.NewReplacer("  turns: {config: agent.max_turns}\n", "", "full", "long").Replace(declarations),
		"config.yaml":       strings.Replace(parameterized()["config.yaml"], "Onward", "Upward", 1),
	})
	plan := w.plan()
	if all := strings.Join(plan.Warnings, "\n"); !strings.Contains(all, "answer to turns is not used") || !strings.Contains(all, "answer to depth is not used") {
		t.Errorf("warnings: %s", all)
	}
	w.apply(plan, nil)
	w.wantSetting("agent.max_turns", int64(20))
	w.wantSetting("skills.config.digest", keyed.Of("depth", "brief", "motto", "Upward"))
	if got := w.profile().Parameters(); !got[0].Answered || got[1].Answered {
		t.Errorf("parameters: %+v", got)
	}
	w.repo.Release("v1.2.0", files{"distribution.yaml": manifestOf("1.2.0") + declarations})
	w.update()
	w.wantSetting("agent.max_turns", int64(7))

	// Withdrawing needs the release again, which the store has lost.
	w.check(os.RemoveAll(filepath.Join(w.home().Root(), "hermes-distro")))
	w.setUp(install.Setup{Parameters: answers{"company": "", "depth": "", "turns": "", "when": ""}})
	w.want("SOUL.md", parameterized()["SOUL.md"])
	w.wantFormat("receipt.json", 1)
	w.rollback(0)
	if got := w.digest().Prompt(); got != "Sum up the week at Acme." || !w.profile().Parameters()[0].Answered {
		t.Errorf("after the rollback the prompt is %q", got)
	}
}

func TestAnswersLieOverATeamsSettings(t *testing.T) {
	t.Parallel()
	w := answeredWorld(t, parameterized(), answers{"turns": "7"})
	w.repo.Release("v1.1.0", files{"distribution.yaml": manifestOf("1.1.0") + declarations})
	home := w.home()
	src, err := home.ParseSource("file://" + filepath.ToSlash(w.repo.Dir))
	w.check(err)
	team := payload.Overrides{Config: keyed.Of("agent", keyed.Of("max_turns", int64(50)), "timezone", "UTC")}
	w.apply(install.Converge(t.Context(), home, "bot", src, team, func(*distro.Origin) (*distro.Release, error) {
		return home.Resolve(t.Context(), src, distro.ResolveOptions{})
	}))
	w.wantSetting("agent.max_turns", int64(7))
	w.setUp(install.Setup{Parameters: answers{"turns": ""}})
	w.wantSetting("agent.max_turns", int64(50))
	w.wantSetting("timezone", "UTC")
}

func TestSetupIsOneChange(t *testing.T) {
	t.Parallel()
	for name, given := range map[string]answers{"with answers": {"turns": "7", "when": "every 2h"}, "without": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := answeredWorld(t, parameterized(), nil)
			before := w.contents()
			s := install.Setup{
				Parameters: given, Resume: []string{"all"}, Deliver: "telegram:42",
				Config: json.RawMessage(`{"model": {"provider": "custom", "base_url": "https://models.example/v1"}}`),
			}
			plan, err := w.profile().PlanSetup(t.Context(), s)
			if w.check(err); plan.RefuseCapabilities() == nil {
				t.Error("a new address was not reviewed")
			}
			w.apply(plan, nil)
			w.wantSetting("model.provider", "custom")
			if job := w.digest(); !job.Enabled() || job.Text("deliver") != "telegram:42" || (job.ScheduleText() == "0 8 * * 1") != (given == nil) {
				t.Errorf("job: %s", keyed.JSON(job.Map))
			}
			again, err := w.profile().PlanSetup(t.Context(), s)
			if w.check(err); !again.Empty() {
				t.Errorf("a second setup would do %+v", again.Changes)
			}
			if _, err := w.profile().PlanSetup(t.Context(), install.Setup{Resume: []string{"digets"}}); err == nil {
				t.Error("an unknown job was resumed")
			}
			w.rollback(0)
			if diff := cmp.Diff(before, w.contents()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestSetupOfHandMadeProfile(t *testing.T) {
	t.Parallel()
	w := newHome(t)
	w.edit(files{"SOUL.md": "Mine.\n"})
	before := w.contents()
	w.setUp(install.Setup{Config: json.RawMessage(`{"model": {"default": "m"}}`)})
	w.wantSetting("model.default", "m")
	w.rollback(0)
	if diff := cmp.Diff(before, w.contents()); diff != "" {
		t.Error(diff)
	}
}

func TestRenamedSettings(t *testing.T) {
	t.Parallel()
	const was, now = "desk:\n  queue: main\n", "help:\n  inbox: first\n"
	for name, c := range map[string]struct{ base, mine, theirs, want string }{
		"edited":        {was, "desk:\n  queue: vip\n", now, "help:\n  inbox: vip\n"},
		"sibling added": {was, "desk:\n  queue: vip\n", "desk:\n  size: 3\n", "desk:\n  size: 3\nhelp:\n  inbox: vip\n"},
		"unedited":      {was, was, now, now},
		"never shipped": {"", "desk:\n  queue: vip\n  size: 3\n", "", "desk:\n  size: 3\nhelp:\n  inbox: vip\n"},
		"both set":      {was, "desk:\n  queue: vip\nhelp:\n  inbox: own\n", now, "desk:\n  queue: vip\nhelp:\n  inbox: own\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			release := func(manifest, config string) files {
				all := files{"distribution.yaml": manifest, "SOUL.md": "Help.\n", "config.yaml": config}
				maps.DeleteFunc(all, func(_, text string) bool { return text == "" })
				return all
			}
			w := answeredWorld(t, release(manifestOf("1.0.0"), c.base), nil)
			w.edit(files{"config.yaml": c.mine})
			w.repo.Release("v3.0.0", release(manifestOf("3.0.0")+"renamed: {config: {desk.queue: desk.inbox, desk.inbox: help.inbox}}\n", c.theirs))
			w.update()
			w.want("config.yaml", c.want)
			w.rollback(0)
			w.want("config.yaml", c.mine)
		})
	}
}

func TestCaptureGivesTheAuthorsTextBack(t *testing.T) {
	t.Parallel()
	w := answeredWorld(t, parameterized(), answers{"company": "Acme", "motto": "Zeal", "turns": "7", "when": "every 2h"})
	capture := func(dir string) *publish.Result {
		res, err := w.profile().Capture(t.Context(), dir, publish.CaptureOptions{})
		w.check(err)
		return res
	}
	if res := capture(w.repo.Dir); len(res.Files)+len(res.Warnings) > 0 {
		t.Errorf("an unedited profile gave %+v", res)
	}

	w.edit(files{
		"SOUL.md":        strings.Replace(w.read("SOUL.md"), "Acme.", "Acme, gladly.", 1),
		"cron/jobs.json": strings.Replace(w.read("cron/jobs.json"), "the week", "the day", 1),
		"config.yaml":    w.read("config.yaml") + "timezone: UTC\n",
	})
	if res := capture(w.repo.Dir); len(res.Warnings) > 0 {
		t.Errorf("warnings: %q", res.Warnings)
	}
	source, shipped := &world{t: t, dir: w.repo.Dir}, parameterized()
	source.want("SOUL.md", strings.Replace(shipped["SOUL.md"], "].", "], gladly.", 1))
	source.want("cron/digest.yaml", strings.Replace(shipped["cron/digest.yaml"], "the week", "the day", 1))
	source.want("config.yaml", shipped["config.yaml"]+"timezone: UTC\n")

	w.edit(files{"skills/pitch/notes.md": "Acme is big.\n"})
	if got := strings.Join(capture(w.repo.Dir).Warnings, "\n"); !strings.Contains(got, "notes.md holds your answer to company") {
		t.Errorf("warnings: %s", got)
	}
	if got := strings.Join(capture(t.TempDir()).Warnings, "\n"); !strings.Contains(got, "SOUL.md holds your answer to company") || !strings.Contains(got, "answer to when") {
		t.Errorf("into a new folder, warnings: %s", got)
	}
}
