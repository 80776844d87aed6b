package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/hermesdistro/hermes-distro/internal/testutil/gittest"
)

func TestScripts(t *testing.T) { runScripts(t, "testdata/script", recipientCommands()) }

// TestHermesAgrees has a real Hermes, named by HERMES_BIN, read what this
// program writes, and the reverse.
func TestHermesAgrees(t *testing.T) {
	if os.Getenv("HERMES_BIN") == "" {
		t.Skip("HERMES_BIN is not set")
	}
	commands := recipientCommands()
	commands["hermes"] = realHermes
	runScripts(t, "testdata/hermes", commands)
}

// hermes ARG... runs the Hermes that HERMES_BIN names.
func realHermes(ts *testscript.TestScript, neg bool, args []string) {
	ts.Setenv("COLUMNS", "200") // or its tables cut long cells
	if err := ts.Exec(os.Getenv("HERMES_BIN"), args...); (err != nil) != neg {
		ts.Fatalf("hermes ended with error %v", err)
	}
}

func TestInterruptAtThePrompt(t *testing.T) {
	home, source := t.TempDir(), t.TempDir()
	gittest.Files{"distribution.yaml": "name: bot\n"}.Write(t, source)
	pipe := func() (r, w *os.File) {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { w.Close(); r.Close() })
		return r, w
	}
	stdin, _ := pipe()
	screen, output := pipe()

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	code := make(chan int, 1)
	go func() {
		defer output.Close()
		environ := append(gittest.Environ(home), "HERMES_HOME="+home)
		code <- newApp(stdin, output, output, environ).execute(ctx, []string{"install", source})
	}()
	reader := bufio.NewReader(screen)
	if text, err := reader.ReadString(']'); err != nil {
		t.Fatalf("there is no prompt in %q", text)
	}
	interrupt()
	rest, err := io.ReadAll(reader)
	if got := strings.TrimSpace(string(rest)); err != nil || got != "error: interrupted" {
		t.Errorf("after the prompt came %q, %v", got, err)
	}
	if got := <-code; got != 130 {
		t.Errorf("exit code %d, want 130", got)
	}
	if _, err := os.Stat(filepath.Join(home, "profiles")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the profiles folder was made: %v", err)
	}
}

func recipientCommands() map[string]scriptCommand {
	return map[string]scriptCommand{
		"add-entry": cmdAddEntry, "example": cmdExample, "field": cmdField, "fill": cmdFill, "link-skills": cmdLinkSkills,
		"no-trace": cmdNoTrace, "nowhere": cmdNowhere, "serve-http": cmdServeHTTP, "serve-ssh": cmdServeSSH, "write": cmdWrite,
	}
}

// example FOLDER copies the example distribution.
func cmdExample(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 1, "example FOLDER")
	ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS("../../examples/research-bot")))
}

// add-entry REPO NAME commits the repository's files once more, in a folder
// whose name git itself would refuse to add.
func cmdAddEntry(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 2, "add-entry REPO NAME")
	git := func(stdin string, rest ...string) string {
		cmd := exec.Command("git", rest...)
		cmd.Dir, cmd.Env, cmd.Stdin = ts.MkAbs(args[0]), gittest.Environ(ts.Getenv("HOME")), strings.NewReader(stdin)
		out, err := cmd.Output()
		ts.Check(err)
		return strings.TrimSpace(string(out))
	}
	entries := fmt.Sprintf("%s\n040000 tree %s\t%s\n", git("", "ls-tree", "HEAD"), git("", "rev-parse", "HEAD^{tree}"), args[1])
	git("", "update-ref", "HEAD", git("Change", "commit-tree", git(entries, "mktree")))
}

// [!] field FILE PATH PATTERN matches the whole of a value in a JSON document.
// PATH is dotted; in a list a step is an index, or KEY=VALUE for the first item
// that has it. A string is matched as text, any other value as compact JSON.
func cmdField(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) != 3, "field FILE PATH PATTERN")
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &value))
	for step := range strings.SplitSeq(args[1], ".") {
		value = jsonChild(value, step)
	}
	text, isString := value.(string)
	if !isString {
		data, err := json.Marshal(value)
		ts.Check(err)
		text = string(data)
	}
	matches, err := regexp.MatchString(`(?s)^(?:`+args[2]+`)$`, text)
	ts.Check(err)
	if matches == neg {
		ts.Fatalf("%s is %s", args[1], text)
	}
}

func jsonChild(value any, step string) any {
	switch v := value.(type) {
	case map[string]any:
		return v[step]
	case []any:
		key, want, byKey := strings.Cut(step, "=")
		for i, item := range v {
			if byKey && jsonChild(item, key) == want || step == strconv.Itoa(i) {
				return item
			}
		}
	}
	return nil
}

// write [-utf16] FILE TEXT writes a file. TEXT may hold Go's string escapes.
func cmdWrite(ts *testscript.TestScript, neg bool, args []string) {
	wide := len(args) == 3 && args[0] == "-utf16"
	if wide {
		args = args[1:]
	}
	usage(ts, neg || len(args) != 2, "write [-utf16] FILE TEXT")
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[1], `"`, `\"`) + `"`)
	ts.Check(err)
	if wide {
		text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		ts.Check(err)
	}
	name := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(name), 0o755))
	ts.Check(os.WriteFile(name, []byte(text), 0o644))
}

// fill FILE MIB lengthens a YAML file by that many MiB of comments.
func cmdFill(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 2, "fill FILE MIB")
	size, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+strings.Repeat("# lorem\n", size<<17)), 0o644))
}

// link-skills COUNT STORE FOLDER makes skills in STORE and links to them in FOLDER.
func cmdLinkSkills(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 3, "link-skills COUNT STORE FOLDER")
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	for i := range n {
		name := fmt.Sprint("shared-", i)
		target := filepath.Join(ts.MkAbs(args[1]), name)
		appendLine(ts, false, []string{filepath.Join(target, "SKILL.md"), name})
		ts.Check(os.Symlink(target, filepath.Join(ts.MkAbs(args[2]), name)))
	}
}

// nowhere TEXT FOLDER checks that neither the last output nor any file in FOLDER,
// by name or content, holds TEXT.
func cmdNowhere(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 2 || args[0] == "", "nowhere TEXT FOLDER")
	check := func(place, text string) {
		if strings.Contains(text, args[0]) {
			ts.Fatalf("%s holds %q", place, args[0])
		}
	}
	check("stdout", ts.ReadFile("stdout"))
	check("stderr", ts.ReadFile("stderr"))
	ts.Check(filepath.WalkDir(ts.MkAbs(args[1]), func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			check(path, path+ts.ReadFile(path))
		}
		return err
	}))
}

// no-trace checks that the last command gave one error and no result, and that
// there is no profile and no temporary file.
func cmdNoTrace(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 0, "no-trace")
	if n := strings.Count("\n"+ts.ReadFile("stderr"), "\nerror: "); n != 1 || ts.ReadFile("stdout") != "" {
		ts.Fatalf("want one error and nothing on stdout; there are %d errors", n)
	}
	for _, dir := range []string{ts.Getenv("PROFILES"), filepath.Join(ts.Getenv("WORK"), ".tmp")} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			ts.Fatalf("%s holds %v", dir, left)
		}
	}
}

// serve-http FOLDER serves repositories behind a password. It sets $SERVER, the
// same with a login in $WITH_PASSWORD and $WITH_TOKEN, and $TOKEN and $PASSWORD
// (the part of it that no URL escapes). $CLOSED is a loopback address that has
// just stopped listening.
func cmdServeHTTP(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 1, "serve-http FOLDER")
	server, err := gittest.ServeHTTP(ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Defer(server.Close)
	closed, err := gittest.ServeHTTP(ts.MkAbs(args[0]))
	ts.Check(err)
	closed.Close()

	password, _, _ := strings.Cut(server.Password, "/")
	ts.Setenv("SERVER", server.URL)
	ts.Setenv("WITH_PASSWORD", server.URLWith(url.UserPassword(server.User, server.Password)))
	ts.Setenv("WITH_TOKEN", server.URLWith(url.User(server.Token)))
	ts.Setenv("PASSWORD", password)
	ts.Setenv("TOKEN", server.Token)
	ts.Setenv("CLOSED", closed.URL)
	ts.Setenv("GIT_ALLOW_PROTOCOL", "file:http")
}

// serve-ssh FOLDER serves repositories at $SERVER and at githost, and gives the
// user the key.
func cmdServeSSH(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 1, "serve-ssh FOLDER")
	server, err := gittest.ServeSSH(ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Defer(server.Close)
	ts.Check(server.Login(ts.Getenv("HOME")))
	ts.Setenv("SERVER", server.URL)
	ts.Setenv("GIT_ALLOW_PROTOCOL", "file:ssh")
}
