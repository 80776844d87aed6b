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

// notAnAddress matches what git or ssh would take for an option or for a
// program to run.
var notAnAddress = lazy.Regexp(`^(-|[A-Za-z0-9+.-]*::|(?i:ext|fd):/)`)

// remote runs a git command, followed by the location and by args.
func (r *Repo) remote(ctx context.Context, stdin []byte, command []string, args ...string) ([]byte, error) {
	if IsOffline(ctx) {
		return nil, r.notOffered()
	}
	if notAnAddress().MatchString(r.location) {
		return nil, problem.Usage("%q is not the address of a repository", r.location)
	}
	return r.unlessDown(ctx, func() ([]byte, error) {
		out, err := r.withLogin(func(git Git, config ...string) ([]byte, error) {
			return gitcmd.Runner(git).Remote(ctx, gitcmd.Call{
				Location: r.location, Stdin: stdin, PastQuestions: r.receiving(),
				Args: slices.Concat(r.arguments(), config, command, []string{"--", r.location}, args),
			})
		})
		return out, r.explain(command[0], err)
	})
}

// withLogin has run use the login that came with the location, if one did.
func (r *Repo) withLogin(run func(git Git, config ...string) ([]byte, error)) ([]byte, error) {
	login := r.login.Load()
	address, err := url.Parse(r.location)
	if login == nil || err != nil {
		return run(r.git)
	}

	// The empty helper turns the user's own off, since git would ask them to
	// save the password. Ours answers for this host only.
	section := "credential." + address.Scheme + "://" + address.Host
	password, hasPassword := login.Password()
	git := r.git
	git.Environ = append(slices.Clip(git.Environ), "HERMES_DISTRO_LOGIN="+login.Username(), "HERMES_DISTRO_PASSWORD="+password)
	out, err := run(git, "-c", section+".helper=", "-c", section+".helper="+loginHelper)
	if !hasPassword && isAccountName(login.Username()) && gitcmd.CauseOf(err) == gitcmd.SignIn {
		// It was no token, so it says which of the user's passwords to use.
		return run(r.git, "-c", section+".username="+login.Username())
	}
	return out, err
}

// receiving returns a test of whether a pack has started to arrive since the
// call. By then git and ssh have asked whatever they had to.
func (r *Repo) receiving() func() bool {
	before := r.received()
	return func() bool { return r.received() > before }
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
	switch cause := gitcmd.CauseOf(failure); {
	case cause == gitcmd.DiskFull && command == "fetch":
		return explained.Hint("free some space on the disk that holds %s, then run the command again", filepath.Dir(r.dir))
	case cause.Hint() != "":
		return explained.Hint("%s", cause.Hint())
	}
	return explained
}
