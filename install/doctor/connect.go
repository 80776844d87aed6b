package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/parallel"
	"github.com/hermesdistro/hermes-distro/internal/secrets"
	"github.com/hermesdistro/hermes-distro/internal/shell"
	"github.com/hermesdistro/hermes-distro/internal/text"
)

// serversAtOnce is small, so that starting servers do not use up each other's time.
const serversAtOnce = 4

// Server is an enabled MCP server.
type Server struct {
	Profile string `json:"profile"`
	Name    string `json:"name"`
	// Transport is "stdio", "http" or "sse".
	Transport string `json:"transport"`
	// Target is the command line or the URL as configured, with keys masked.
	Target string `json:"target"`
	// Variables are those whose values it is given.
	Variables []string `json:"variables,omitempty"`
}

// Connection is the outcome of trying a server.
type Connection struct {
	Server
	// Status is "ok", "failed" or "skipped". A finding explains the last two.
	Status string `json:"status"`
	Tools  []Tool `json:"tools"`
}

// Tool is a tool as its server describes it. The text is untrusted.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Enabled is false if tools.include or tools.exclude keeps it from the agent.
	Enabled bool `json:"enabled"`
}

// Servers lists what [Exam.Connect] would start or dial.
func (e *Exam) Servers() []Server {
	all := []Server{}
	for _, p := range e.chosen {
		for _, s := range p.servers() {
			all = append(all, s.describe())
		}
	}
	return all
}

func (s server) describe() Server {
	d := Server{Profile: s.owner.Name, Name: s.Name, Transport: "http", Target: fmt.Sprint(secrets.Mask(nil, s.URL)), Variables: hermes.References(s.Raw)}
	if s.launch.SSE {
		d.Transport = "sse"
	} else if s.URL == "" {
		line := []any{s.Command}
		for _, arg := range s.Args {
			line = append(line, arg)
		}
		var words []string
		for _, word := range secrets.Mask(nil, line).([]any) {
			words = append(words, fmt.Sprint(word))
		}
		d.Transport, d.Target = "stdio", shell.Line(words...)
	}
	return d
}

// Connect starts or dials each of [Exam.Servers] with the keys that Hermes would
// give it, lists its tools, and calls none. This runs the profiles' programs, so
// ask the user first. Each server has limit to answer, and is stopped before
// Connect returns. A server that fails is a finding.
func (e *Exam) Connect(ctx context.Context, limit time.Duration) ([]Connection, []Finding, error) {
	var r report
	var servers []server
	var dirs []string
	for _, p := range e.chosen {
		r, servers, dirs = append(r, p.faults...), append(servers, p.servers()...), append(dirs, p.Dir)
	}
	scanner, err := secrets.New(secrets.Options{Profiles: dirs})
	if err != nil {
		return nil, nil, err
	}
	connections, reports := make([]Connection, len(servers)), make([]report, len(servers))
	err = parallel.Each(ctx, serversAtOnce, len(servers), func(i int) error {
		connections[i], reports[i] = servers[i].try(ctx, limit, servers[i].redactor(scanner))
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return connections, append(r, slices.Concat(reports...)...).merged(), nil
}

func (s server) try(ctx context.Context, limit time.Duration, redact func(string) string) (Connection, report) {
	c := Connection{Server: s.describe(), Status: "failed", Tools: []Tool{}}
	if faults := s.faults(); len(faults) > 0 {
		return c, faults
	}
	viaHermes := []string{shell.Line("hermes", "-p", s.owner.Name, "mcp", "test", "--", s.Name)}
	if s.launch.Needs != "" {
		c.Status = "skipped"
		return c, report{s.finding(Finding{
			Rule: "mcp-skipped", Severity: Advice, Message: fmt.Sprintf("the MCP server %q was not tried, because it has %s", s.Name, s.launch.Needs),
			Hint: "let Hermes try it", Remedy: viaHermes,
		})}
	}

	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var tools []*mcp.Tool
	var stderr string
	var err error
	for h := (&handshake{probe: min(probeLimit, limit/3)}); h != nil; h = h.retry {
		if s.URL != "" {
			tools, err = s.dial(ctx, h)
		} else {
			tools, stderr, err = s.start(ctx, h)
		}
	}
	if err == nil {
		c.Status = "ok"
		for _, tool := range tools {
			c.Tools = append(c.Tools, Tool{redact(tool.Name), redact(tool.Description), s.Offers(tool.Name)})
		}
		return c, nil
	}

	f := Finding{Rule: "mcp-failed", Severity: Error, Hint: "correct its entry or its keys", Details: lastLines(redact(stderr), 5)}
	cause := shorten(text.OneLine(redact(err.Error())))
	if errors.Is(err, errNoAnswer) {
		cause = fmt.Sprintf("no answer within %s", limit)
		f.Hint = "if it is only slow to start, allow it more time"
		f.Remedy = []string{shell.Line("hermes-distro", "doctor", s.owner.Name, "--connect", "--timeout", (4 * limit).String())}
	}
	f.Message = fmt.Sprintf("the MCP server %q does not work: %s", s.Name, cause)
	return c, report{s.finding(f)}
}

var errNoAnswer = errors.New("no answer")

func (h *handshake) listTools(ctx context.Context, transport mcp.Transport) (tools []*mcp.Tool, err error) {
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = errNoAnswer
		}
	}()
	session, err := h.connect(ctx, transport)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if offered := session.InitializeResult().Capabilities; offered == nil || offered.Tools == nil {
		return nil, nil // it has only prompts or resources
	}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if tool != nil {
			tools = append(tools, tool)
		}
	}
	return tools, nil
}

func lastLines(text string, n int) (lines []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, shorten(line))
		}
	}
	return lines[max(0, len(lines)-n):]
}

// shorten must run after redaction, which would not recognise half a key.
func shorten(line string) string {
	const most = 300
	if len(line) <= most {
		return line
	}
	return strings.ToValidUTF8(line[:most], "") + "..."
}
