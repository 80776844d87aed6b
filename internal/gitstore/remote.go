package gitstore

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/internal/gitcmd"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/progress"
)

// settings override whatever in the user's configuration would act on the
// store. All that concerns reaching a server is left to them.
var settings = []string{
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.fsmonitor=",
	"-c", "core.splitIndex=false",
	"-c", "protocol.ext.allow=never",
	"-c", "fetch.unpackLimit=1",
	"-c", "fetch.writeCommitGraph=false",
	"-c", "fetch.bundleURI=",
	"-c", "pack.indexVersion=2",
	"-c", "pack.writeReverseIndex=false",
}

// loginHelper is a credential helper that answers from the environment, which
// other users cannot read as they can a command line.
const loginHelper = `!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$HERMES_DISTRO_LOGIN" "$HERMES_DISTRO_PASSWORD"; }; f`

var (
	// notAnAddress matches what git or ssh would take for an option or for a
	// program to run.
	notAnAddress = lazy.Regexp(`^(-|[A-Za-z0-9+.-]*::|(?i:ext|fd):/)`)
	loginFailure = lazy.Regexp(`Authentication failed|could not read (Username|Password)|unable to get password|returned error: 40[13]`)
	// diskFull leaves out what the server says of its own disk, after "remote: ".
	diskFull = lazy.Regexp(`(?m)^(fatal|error): .*(No space left on device|Out of diskspace|[Qq]uota exceeded)`)
)

// remote runs a git command, followed by the location and by args.
func (r *Repo) remote(ctx context.Context, stdin []byte, command []string, args ...string) ([]byte, error) {
	if notAnAddress().MatchString(r.location) {
		return nil, problem.Usage("%q is not the address of a repository", r.location)
	}
	defer progress.Pause(ctx, r.receiving())()
	run := func(git Git, config ...string) ([]byte, error) {
		return git.Run(ctx, stdin, slices.Concat(r.arguments(), config, command, []string{"--", r.location}, args)...)
	}
	login := r.login.Load()
	address, err := url.Parse(r.location)
	if login == nil || err != nil {
		out, err := run(r.git)
		return out, r.explain(command[0], err)
	}

	// The empty helper turns the user's own off, since git would ask them to
	// save the password. Ours answers for this host only.
	section := "credential." + address.Scheme + "://" + address.Host
	password, hasPassword := login.Password()
	git := r.git
	git.Environ = append(slices.Clip(git.Environ), "HERMES_DISTRO_LOGIN="+login.Username(), "HERMES_DISTRO_PASSWORD="+password)
	out, err := run(git, "-c", section+".helper=", "-c", section+".helper="+loginHelper)
	if failure, ok := errors.AsType[*gitcmd.Failure](err); ok && !hasPassword && isAccountName(login.Username()) && loginFailure().MatchString(failure.Stderr) {
		// It was no token, so it says which of the user's passwords to use.
		out, err = run(r.git, "-c", section+".username="+login.Username())
	}
	return out, r.explain(command[0], err)
}

// receiving returns a test of whether a pack has started to arrive since the
// call. By then git and ssh have asked whatever they had to.
func (r *Repo) receiving() func() bool {
	files := func() int {
		entries, _ := os.ReadDir(r.path(packDir)) // a new store has none
		return len(entries)
	}
	before := files()
	return func() bool { return files() > before }
}

// isAccountName reports whether name is too short for a token, or an e-mail
// address, and so may appear in git's password prompt.
func isAccountName(name string) bool { return len(name) < 20 || strings.Contains(name, "@") }

// explain adds the next step to a failure of git, and takes logins out of it.
func (r *Repo) explain(command string, err error) error {
	failure, ok := errors.AsType[*gitcmd.Failure](err)
	if !ok {
		return err
	}
	if login := r.login.Load(); login != nil {
		secret, _ := login.Password()
		if secret == "" && !isAccountName(login.Username()) {
			secret = login.Username()
		}
		if secret != "" {
			failure.Stderr = strings.ReplaceAll(failure.Stderr, secret, "***")
		}
	}

	verb := "read"
	if command == "push" {
		verb = "push to"
	}
	explained := problem.New("cannot %s %s: %w", verb, r.location, failure)
	for _, line := range failure.Lines() {
		if strings.Contains(line, failure.Error()) {
			break // the rest is git's general advice
		}
		explained = explained.Detail(line)
	}
	says := func(text string) bool { return strings.Contains(failure.Stderr, text) }
	switch {
	case command == "fetch" && diskFull().MatchString(failure.Stderr):
		return explained.Hint("free some space on the disk that holds %s, then run the command again", filepath.Dir(r.dir))
	case loginFailure().MatchString(failure.Stderr):
		return explained.Hint("check the address; if the repository is private, set up a git credential helper with a valid token, or use its SSH address")
	case says("Host key verification failed"):
		return explained.Hint("connect once with ssh to check the server's host key, or correct its entry in known_hosts")
	case says("Permission denied ("):
		return explained.Hint("check that the server knows your SSH key, and add the key to ssh-agent if it has a passphrase")
	case says("[remote rejected]"):
		return explained.Hint("if the branch is protected, push to another for review with --branch")
	case says("unknown option"):
		return explained.Hint("install git 2.29 or later")
	}
	return explained.Hint("check the address and your access to it with: git ls-remote %s", r.location)
}
