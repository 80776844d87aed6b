package gitcmd

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// tracing has git tell on stderr how far its talk with the server has come. It
// has no limit of its own on a connection, nor on SSH and git:// at all.
var tracing = []string{
	"GIT_TRACE_PACKET=2", "GIT_TRACE_CURL=2", "GIT_TRACE_CURL_NO_DATA=1", "GIT_TRACE_BARE=0", "GIT_TRANSPORT_HELPER_DEBUG=1",
}

var (
	// A trace starts in the middle of a line if a hook has left one open.
	traceStart = lazy.Regexp(`(\d\d:\d\d:\d\d\.\d{6} \S+:\d+ +)|Debug: (?:Remote helper|Got cap|Capabilities complete|Disconnecting|Read ref listing|Smart transport|Falling back)`)
	// Of a batch of commands to a remote helper, only the first is marked as a trace.
	batchLine = lazy.Regexp(`^(push \S*:refs/\S+|fetch [0-9a-f]{40,} \S+)$`)
	// Git says "Everything up-to-date" even of a push that broke off.
	progressLine = lazy.Regexp(`^(remote: )?((Enumerating|Counting|Compressing|Receiving|Writing|Unpacking) objects|(Resolving deltas|Checking connectivity):|Total \d|Delta compression using|Everything up-to-date)`)
)

// watcher is the stderr of a git that uses the network. It keeps the messages,
// and follows the traces to tell whether it is the server that git waits for.
type watcher struct {
	mu      sync.Mutex
	partial []byte
	said    strings.Builder
	last    time.Time // of any sign of life

	// excused is set while silence is no fault of the server's (git may be at a
	// prompt or in a hook), or is for curl's limit on a request to judge.
	excused  bool
	helper   bool // git uses a remote helper, as it does for HTTP
	offered  bool // the server has listed its refs for a push
	pushing  bool // git has sent its ref updates
	answered bool // the server has spoken git's protocol, so sign-in is over
}

func (w *watcher) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.last = time.Now()
	rest := append(w.partial, p...) //nolint:gocritic // what is left goes back below
	for end := bytes.IndexAny(rest, "\r\n"); end >= 0; end = bytes.IndexAny(rest, "\r\n") {
		w.follow(string(rest[:end]))
		rest = rest[end+1:]
	}
	w.partial = rest
	return len(p), nil
}

func (w *watcher) follow(line string) {
	if at := traceStart().FindStringSubmatchIndex(line); at != nil {
		if stamped := at[2] >= 0; stamped {
			w.followTrace(text.OneLine(line[at[1]:]))
		} else {
			w.excused = w.excused || !w.helper
			w.helper = true
		}
		line = line[:at[0]]
	}
	if line != "" && !progressLine().MatchString(line) && !batchLine().MatchString(line) {
		w.said.WriteString(line + "\n")
	}
}

func (w *watcher) followTrace(event string) {
	is := func(start string) bool { return strings.HasPrefix(event, start) }
	switch {
	case is("== Info: Trying "), is("=> Send header: CONNECT "):
		w.excused = false
	case is("=> Send header: GET "), is("=> Send header: POST "):
		w.excused = true
	case is("packet: "):
		w.answered = true
		// The pre-push hook runs between the server's refs and git's updates.
		w.offered = w.offered || event == "packet: push< 0000"
		w.pushing = w.pushing || is("packet: push> ")
		if !w.helper {
			w.excused = w.offered && !w.pushing
		}
	}
}

// messages returns what git said, without traces and progress.
func (w *watcher) messages() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.follow(string(w.partial))
	return w.said.String()
}

// awaitSilence returns when ctx ends, or git has waited for the server that long.
func (w *watcher) awaitSilence(ctx context.Context, pid int, limit time.Duration) {
	tick := time.NewTicker(min(max(limit/8, time.Millisecond), time.Second))
	defer tick.Stop()
	var counted []byte
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		// Git reports a transfer by packets of up to 64 kB. Linux counts its bytes.
		counts, _ := os.ReadFile(fmt.Sprintf("/proc/%d/io", pid))
		w.mu.Lock()
		if w.excused || !bytes.Equal(counts, counted) {
			w.last, counted = time.Now(), counts
		}
		silence := time.Since(w.last)
		w.mu.Unlock()
		if silence >= limit {
			return
		}
	}
}
