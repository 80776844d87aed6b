package gitcmd

import (
	"errors"
	"regexp"
	"sync"

	"github.com/hermesdistro/hermes-distro/internal/wait"
)

// Cause is why git failed, as far as it said.
type Cause int

// The causes. Only this file knows git's words for them.
const (
	Unknown      Cause = iota
	TimedOut           // no progress within the limit
	DiskFull           // the local one
	Busy               // HTTP 408, 429 or 5xx
	SignIn             // over HTTP
	HostKey            // ssh does not know the server
	SSHKey             // the server does not know the user
	Certificate        // TLS
	Unreachable        // no connection, or a broken one
	NotFound           // no such repository, or none that the user may see
	NoSuchObject       // the server will not send that id
	Static             // a plain web server, which cannot leave out history
	Contended          // another push holds the ref
	Rejected           // by the server's rules for a push
	Damaged            // the local repository
	NoRepository       // at or above the working directory
	OldGit
)

type sign struct {
	cause Cause
	words *regexp.Regexp
}

// signs are in order of precedence. What a server says of itself starts with
// "remote: ", and so is not taken for the state of this machine.
var signs = sync.OnceValue(func() []sign {
	of := func(cause Cause, words string) sign { return sign{cause, regexp.MustCompile("(?m)" + words)} }
	return []sign{
		of(TimedOut, `Operation too slow`),
		of(DiskFull, `^(fatal|error): .*(No space left on device|Out of diskspace|[Qq]uota exceeded)`),
		of(Busy, `(returned error:|RPC failed; HTTP|CONNECT tunnel failed, response) (408|429|5\d\d)`),
		of(SignIn, `Authentication failed|could not read (Username|Password)|unable to get password|(returned error:|RPC failed; HTTP) 40[13]`),
		of(HostKey, `Host key verification failed`),
		of(SSHKey, `Permission denied \(|Too many authentication failures`),
		of(Certificate, `SSL certificate problem|certificate verification failed|no alternative certificate|certificate subject name`),
		of(Contended, `cannot lock ref`),
		of(Rejected, `\[remote rejected\]`),
		of(Static, `dumb http transport does not support`),
		of(NoSuchObject, `not our ref|unadvertised object|couldn't find remote ref|^error: Unable to find [0-9a-f]{40}`),
		of(Unreachable, `Could not resolve|unable to look up|Failed to connect|Couldn't connect|unable to connect to|ssh: connect to host|`+
			`Connection (refused|reset|closed|timed out)|Empty reply from server|kex_exchange_identification|RPC failed; curl`),
		of(NotFound, `(?i)repository ('.*' )?(not found|does not exist)|does not appear to be a git repository|repository not exported|`+
			`returned error: 4(04|10)|could not be found|cannot find repository|push to create is not enabled|is this a git repository`),
		of(Damaged, `^(fatal|error): (bad shallow line|bad object|Could not read [0-9a-f]{40}|.*is corrupt|inflate: |.*did not send all necessary objects|pack has \d+ unresolved delta)`),
		of(NoRepository, `^fatal: not a git repository`),
		of(OldGit, `unknown option`),
	}
})

// CauseOf returns the cause of the *Failure that err wraps, or else Unknown.
func CauseOf(err error) Cause {
	failure, ok := errors.AsType[*Failure](err)
	if !ok {
		return Unknown
	}
	if failure.silence != "" {
		return TimedOut
	}
	for _, s := range signs() {
		if s.words.MatchString(failure.Stderr) {
			return s.cause
		}
	}
	return Unknown
}

// Hint returns the next step after a failure to use a remote, or "" where that
// depends on the caller or git gave no known cause.
func (c Cause) Hint() string { return hints[c] }

var hints = map[Cause]string{
	TimedOut:    "try again later; " + wait.Longer,
	Busy:        "the server is busy or failing; try again later",
	SignIn:      "the server wants a valid sign-in, as some do for a repository that does not exist; set up a git credential helper with a token, or use the SSH address",
	HostKey:     "connect once with ssh to check the server's host key, or correct its entry in known_hosts",
	SSHKey:      "check that the server knows your SSH key, and add the key to ssh-agent if it has a passphrase",
	Certificate: "git does not trust the server's certificate; if it is from your own authority, name that in git's http.sslCAInfo",
	Unreachable: "the server cannot be reached from here; try again when it can",
	NotFound:    "check the address, and that your account may see the repository",
	Rejected:    "if the branch is protected, push to another for review with --branch",
	OldGit:      "install git 2.29 or later",
}
