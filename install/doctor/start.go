package doctor

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// grace is how long a server may take to end by itself once its input is closed.
const grace = time.Second

// start lists the tools of a stdio server. When it returns, the server and the
// processes that it started have been ended.
func (s server) start(ctx context.Context, h *handshake) (tools []*mcp.Tool, stderr string, err error) {
	// A pipe of our own, because Wait would close that of StdoutPipe before it is read.
	fromServer, stdout, err := os.Pipe()
	if err != nil {
		return nil, "", err
	}
	defer fromServer.Close()
	defer stdout.Close()
	var log tail
	cmd := exec.Command(s.launch.Program, s.launch.Args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.launch.Environ, stdout, &log, grace
	toServer, err := cmd.StdinPipe()
	if err != nil {
		return nil, "", err
	}
	kill, err := startProcessTree(cmd)
	if err != nil {
		return nil, "", err
	}
	stdout.Close()
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	// Closing the pipes frees a read or write that the server leaves hanging.
	defer context.AfterFunc(ctx, func() { toServer.Close(); fromServer.Close() })()

	tools, err = h.listTools(ctx, &mcp.IOTransport{Reader: messages(fromServer), Writer: toServer})
	toServer.Close()
	waiting, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	select {
	case <-ended:
		kill()
		if err != nil && !errors.Is(err, errNoAnswer) {
			err = fmt.Errorf("%w; it ended with %s", err, cmd.ProcessState)
		}
	case <-waiting.Done():
		kill()
		<-ended
	}
	return tools, log.kept.String(), err
}

// messages leaves out the banners and log lines that many servers print among
// their messages. Hermes's client passes over them, and the SDK's would give up.
func messages(output io.Reader) io.ReadCloser {
	r, w := io.Pipe()
	go func() {
		lines := bufio.NewScanner(output)
		lines.Buffer(nil, mcp.DefaultMaxLineLength)
		for lines.Scan() {
			if line := bytes.TrimSpace(lines.Bytes()); bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
				if _, err := fmt.Fprintf(w, "%s\n", line); err != nil {
					return
				}
			}
		}
		w.CloseWithError(lines.Err())
	}()
	return r
}

// tail keeps the last lines written to it. It drops only whole lines, because the
// rest of one could be the unrecognisable end of a key.
type tail struct {
	kept    bytes.Buffer
	midLine bool // the start of the current line was dropped
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 16 << 10
	t.kept.Write(p)
	for t.kept.Len() > 0 && (t.midLine || t.kept.Len() > most) {
		_, err := t.kept.ReadBytes('\n')
		t.midLine = err != nil
	}
	return len(p), nil
}
