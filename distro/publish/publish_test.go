package publish_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/distro/publish"
	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
	"github.com/hermesdistro/hermes-distro/internal/testutil/secretstest"
)

func TestPublishBumpsAndExplains(t *testing.T) {
	a := newAuthor(t)
	a.Commit(files{"distribution.yaml": manifestText, "skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("b")})
	a.mustPublish("", publish.Options{})

	a.Commit(files{"distribution.yaml": manifestText + "env_requires:\n  - name: API_KEY\n", "skills/c/SKILL.md": skill("c")}, "skills/b")
	if _, forSafety := a.refused("", publish.Options{}, "already tagged on another commit"); !forSafety {
		t.Error("moving a tag is not refused for safety")
	}
	plan, release := a.mustPublish("", publish.Options{Bump: "minor", Message: "# News"})
	want := publish.Release{Source: a.remote, Name: "bot", Version: "1.1.0", Tag: "v1.1.0", Commit: a.onRemote("rev-parse", "main")}
	if *release != want || a.onRemote("rev-parse", "v1.1.0^{}") != want.Commit || a.Git("status", "--porcelain") != "" {
		t.Errorf("got %+v", release)
	}
	wantAll(t, fmt.Sprint(plan.Warnings), "major release: Removed skill b", "major release: Now requires variable API_KEY")
	wantAll(t, a.onRemote("cat-file", "tag", "v1.1.0"), "# News\n\nChanges since 1.0.0:\n- Added skill c\n", "tagger Author")
	wantAll(t, readFile(a.Dir, "distribution.yaml"), "# Our bot.\nname: bot\nversion: 1.1.0 # set by publish\n")

	if plan, again := a.mustPublish("", publish.Options{Bump: "minor"}); !plan.Empty() || *again != want {
		t.Errorf("repeated: %+v", again)
	} else {
		wantAll(t, strings.Join(plan.Warnings, "\n"), "not raised, because nothing has changed since v1.1.0")
	}
}

func TestBumps(t *testing.T) {
	a := newAuthor(t)
	for _, c := range [][3]string{{"1.2.3", "major", "2.0.0"}, {"1.10", "patch", "1.10.1"}, {"1.2.0-rc.1", "minor", "1.2.0"}, {"1.2.0-rc.1", "major", "2.0.0"}} {
		files{"distribution.yaml": "name: bot\nversion: " + c[0] + "\n"}.Write(t, a.Dir)
		if plan := must(publish.Prepare(t.Context(), a.home, a.Dir, publish.Options{Bump: c[1], All: true})); plan.Version != c[2] {
			t.Errorf("%v gives %s", c, plan.Version)
		}
	}
}

func TestPublishScansAllThatIsPushed(t *testing.T) {
	if testing.Short() {
		t.Skip("runs git many times")
	}
	key, own := secretstest.Recognisable(2)[0], secretstest.Shapeless(2)[0]
	for name, plant := range map[string]func(a *author) (names string){
		"a removed file": func(a *author) string {
			commit := a.Commit(files{"bot/notes.md": key.Text})
			a.Commit(nil, "bot/notes.md")
			return "commit " + commit[:7] + ", bot/notes.md:1"
		},
		"a binary file outside the folder": func(a *author) string {
			a.Commit(files{"other/data.bin": "\x00\x01" + key.Text + "\x00"})
			return "other/data.bin"
		},
		"an own value in base64": func(a *author) string {
			files{".env": secretstest.EnvFile([]secretstest.Secret{own})}.Write(a.t, a.profile())
			a.Commit(files{"bot/skills/a/SKILL.md": skill("a") + base64.StdEncoding.EncodeToString([]byte(own.Value))})
			return "secret-own-value"
		},
		"a merge's own change": func(a *author) string {
			a.Git("switch", "-qc", "side")
			a.Commit(files{"a": "a"})
			a.Git("switch", "-q", "main")
			a.Commit(files{"b": "b"})
			a.Git("merge", "-q", "--no-commit", "side")
			commit := a.Commit(files{"a": key.Text})
			a.Commit(nil, "a")
			return "commit " + commit[:7]
		},
		"a message": func(a *author) string {
			a.Git("commit", "-q", "--allow-empty", "-m", key.Text)
			return "its message"
		},
		"a commit that only a stale tracking branch has": func(a *author) string {
			a.Commit(files{"x": key.Text})
			a.Git("update-ref", "refs/remotes/origin/main", a.Commit(nil, "x"))
			return "x:1"
		},
		"a replaced commit": func(a *author) string {
			first := a.Git("rev-parse", "HEAD")
			a.Commit(files{"x": key.Text})
			a.Git("replace", "--graft", a.Commit(nil, "x"), first)
			return "x:1"
		},
		"an existing tag": func(a *author) string {
			a.Git("tag", "-a", "-m", key.Text, "bot/v1.0.0")
			return "the tag"
		},
		"a hook's addition": func(a *author) string {
			a.hook(filepath.Join(a.Dir, ".git"), "commit-msg", "echo "+key.Text+` >> "$1"`)
			return "its message"
		},
		"credential files": func(a *author) string {
			a.Commit(files{"bot/.env.bak": "", "bot/mcp-tokens/a.json": "{}", "bot/google_token.json": "{}", "bot/pairing/a": ""})
			a.Commit(nil, "bot/.env.bak", "bot/mcp-tokens", "bot/google_token.json", "bot/pairing")
			return "bot/pairing/a"
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAuthor(t)
			a.Commit(files{"bot/distribution.yaml": manifestText})
			told, forSafety := a.refused("bot", publish.Options{Bump: "patch"}, plant(a))
			if !forSafety || secretstest.Leaked(told, []secretstest.Secret{key, own}) != nil {
				t.Errorf("not a refusal, or it shows the value")
			}
		})
	}
}

func TestPublishScansNothingElse(t *testing.T) {
	a := newAuthor(t)
	key := secretstest.Recognisable(3)[0]
	a.Commit(files{"distribution.yaml": manifestText, "old": key.Text})
	a.Git("push", "-q", "origin", "main")
	a.Commit(nil, "old")
	a.Git("tag", "-a", "-m", key.Text, "private")
	a.Git("config", "push.followTags", "true")
	a.refused("", publish.Options{Message: key.Text}, "the tag's notes")
	if plan, _ := a.mustPublish("", publish.Options{}); plan.Commits != 1 || a.onRemote("tag") != "v1.0.0" {
		t.Errorf("%d commits, and tags %s", plan.Commits, a.onRemote("tag"))
	}
}

func TestFailureLeavesTheAuthorsWork(t *testing.T) {
	if testing.Short() {
		t.Skip("runs git many times")
	}
	a := newAuthor(t)
	key := secretstest.Recognisable(4)[0]
	all := publish.Options{All: true, Bump: "patch"}
	files{"distribution.yaml": manifestText, "SOUL.md": "Staged."}.Write(t, a.Dir)
	a.Git("add", "SOUL.md")
	files{"SOUL.md": "Unstaged."}.Write(t, a.Dir)
	a.refused("", publish.Options{}, "uncommitted", "SOUL.md")

	a.hook(a.remote, "pre-receive", "echo protected branch; exit 1")
	a.refused("", all, "protected branch")
	a.Git("commit", "-qm", "First")
	a.refused("", all, "protected branch")
	a.hook(a.remote, "pre-receive", "true")

	a.hook(filepath.Join(a.Dir, ".git"), "pre-commit", "echo lint found "+key.Text+"; exit 1")
	a.refused("", all, "lint found [redacted]")
	a.hook(filepath.Join(a.Dir, ".git"), "pre-commit", "true")

	plan := must(publish.Prepare(t.Context(), a.home, a.Dir, all))
	files{"SOUL.md": "Later."}.Write(t, a.Dir)
	_, err := plan.Apply(t.Context())
	wantAll(t, said(err), "changed after the plan")

	a.mustPublish("", all)
	a.Git("reset", "-q", "--soft", "HEAD~")
	a.refused("", all, "has commits that yours lacks")
}

func TestInterruptLeavesNothing(t *testing.T) {
	for name, script := range map[string][2]string{
		"before the commit": {"pre-commit", "true"},
		"after the commit":  {"post-commit", "true"},
		"with refs locked":  {"reference-transaction", `[ $1 = prepared ]`},
		"after the tag":     {"reference-transaction", `[ $1 = committed ] && grep -q refs/tags/`},
		"before the push":   {"pre-push", "true"},
	} {
		t.Run(name, func(t *testing.T) {
			if runtime.GOOS == "windows" {
				t.Skip("git cannot be asked to stop there, only killed")
			}
			a := newAuthor(t)
			a.Commit(files{"distribution.yaml": manifestText})
			a.hook(filepath.Join(a.Dir, ".git"), script[0], "if [ ! -e .git/reached ] && "+script[1]+"; then touch .git/reached; sleep 60; fi")
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			go func() {
				for ctx.Err() == nil {
					if _, err := os.Stat(filepath.Join(a.Dir, ".git", "reached")); err == nil {
						interrupt()
					}
					time.Sleep(5 * time.Millisecond)
				}
			}()
			before := a.state()
			_, err := must(publish.Prepare(ctx, a.home, a.Dir, publish.Options{Bump: "patch"})).Apply(ctx)
			if !errors.Is(err, context.Canceled) || a.state() != before {
				t.Errorf("%s left\n%s", said(err), a.state())
			}
			a.mustPublish("", publish.Options{Bump: "patch"}) // no lock is in the way
		})
	}
}

func TestUndoKeepsWhatTheAuthorDidMeanwhile(t *testing.T) {
	a := newAuthor(t)
	a.Commit(files{"distribution.yaml": manifestText})
	plan := must(publish.Prepare(t.Context(), a.home, a.Dir, publish.Options{}))
	a.Git("tag", "v1.0.0")
	_, err := plan.Apply(t.Context())
	wantAll(t, said(err), "changed after the plan")
	a.Git("tag", "-d", "v1.0.0")

	a.hook(filepath.Join(a.Dir, ".git"), "pre-push", "git commit -q --allow-empty -m Mine; exit 1")
	_, _, err = a.publish("", publish.Options{Bump: "patch"})
	wantAll(t, said(err), "could not be undone in full")
	wantAll(t, a.Git("log", "-1", "--format=%s"), "Mine")
}

func TestRefusalsNameTheNextCommand(t *testing.T) {
	a := newAuthor(t)
	a.Commit(files{"LICENSE": "Ours."})
	a.Git("push", "-q", "origin", "main")
	files{"distribution.yaml": manifestText}.Write(t, a.Dir)
	a.Git("switch", "-q", "--detach")
	a.refused("", publish.Options{}, "no branch", "git -C ")
	key := secretstest.Recognisable(5)[0]
	a.refused("", publish.Options{Message: key.Text}, "the tag's notes")

	a.Git("tag", "start")
	a.Git("branch", "-qD", "main")
	a.Git("switch", "-q", "--orphan", "main")
	a.refused("", publish.Options{All: true}, "pull --no-rebase --allow-unrelated-histories origin main")
	a.Commit(nil)
	a.Git("pull", "-q", "--no-rebase", "--allow-unrelated-histories", "origin", "main")
	a.mustPublish("", publish.Options{All: true})
}

func TestPublishFinishesAPush(t *testing.T) {
	a := newAuthor(t)
	commit := a.Release("1.0.0", files{"distribution.yaml": manifestText})
	a.refused("", publish.Options{Sign: true}, "is not signed")
	_, release := a.mustPublish("", publish.Options{Bump: "major"})
	if release.Tag != "1.0.0" || release.Commit != commit || a.onRemote("rev-parse", "main", "1.0.0^{}") != commit+"\n"+commit {
		t.Errorf("got %+v", release)
	}
}

func TestPublishSubFolder(t *testing.T) {
	a := newAuthor(t)
	a.Commit(files{"profiles/a/distribution.yaml": manifestText, "profiles/b/distribution.yaml": "name: b\n"})
	files{"profiles/a/SOUL.md": "Hi.", "profiles/b/SOUL.md": "Unfinished."}.Write(t, a.Dir)
	a.Git("add", "profiles/b")
	_, release := a.mustPublish("profiles/a", publish.Options{All: true})
	if status := a.Git("status", "--porcelain"); release.Tag != "profiles/a/v1.0.0" || status != "A  profiles/b/SOUL.md" {
		t.Errorf("tag %s, status %s", release.Tag, status)
	}
	found := must(a.home.Resolve(t.Context(), distro.Source{Location: release.Source, Dir: release.Path}, distro.ResolveOptions{}))
	if found.Tag != release.Tag || found.Commit != release.Commit {
		t.Errorf("install would take %+v", found.Origin)
	}
}

func TestPublishOverHTTPHidesThePassword(t *testing.T) {
	a := newAuthor(t)
	server := must(gittest.ServeHTTP(filepath.Dir(a.remote)))
	defer server.Close()
	repo := "/" + filepath.Base(a.remote)
	a.Git("remote", "add", "work", server.URLWith(url.UserPassword(server.User, server.Password))+repo)
	a.Git("config", "remote.pushDefault", "work")
	a.Commit(files{"distribution.yaml": manifestText})
	if plan, release := a.mustPublish("", publish.Options{}); release.Source != server.URL+repo || plan.Remote != "work" {
		t.Errorf("got %+v", release)
	}
}

func TestPublishSigns(t *testing.T) {
	a := newAuthor(t)
	key, public := gittest.NewKey(t)
	a.Commit(files{"distribution.yaml": manifestText})
	a.Git("config", "gpg.format", "ssh")
	a.refused("", publish.Options{Sign: true, Bump: "patch"}, "user.signingKey")
	a.Git("config", "user.signingKey", key)
	a.mustPublish("", publish.Options{Sign: true})
	if err := os.WriteFile(key+".allowed", []byte("* "+public), 0o600); err != nil {
		t.Fatal(err)
	}
	a.onRemote("-c", "gpg.ssh.allowedSignersFile="+key+".allowed", "verify-tag", "v1.0.0")
}
