package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/charmbracelet/lipgloss"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hermesdistro/hermes-distro/install/doctor"
)

func TestDoctorScripts(t *testing.T) {
	runScripts(t, "testdata/doctor", map[string]scriptCommand{"mcpserver": mcpServer, "requests": mcpRequests})
}

var mcpRequestCount atomic.Int32

// mcpserver starts an MCP server on loopback, and puts its address in $MCP_URL.
func mcpServer(ts *testscript.TestScript, _ bool, _ []string) {
	s := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	s.AddTool(&mcp.Tool{Name: "read_note", Description: "Reads\n\x1b[2Ja note.", InputSchema: map[string]any{"type": "object"}}, nil)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, nil)
	mcpRequestCount.Store(0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mcpRequestCount.Add(1)
		handler.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv("MCP_URL", server.URL)
}

// requests N checks how many requests that server has had.
func mcpRequests(ts *testscript.TestScript, neg bool, args []string) {
	if got := strconv.Itoa(int(mcpRequestCount.Load())); (got == args[0]) == neg {
		ts.Fatalf("the server has had %s requests", got)
	}
}

func TestTimeline(t *testing.T) {
	draw := func(from time.Time) string {
		at := func(hours ...int) (times []time.Time) {
			for _, h := range hours {
				times = append(times, from.Add(time.Duration(h)*time.Hour))
			}
			return times
		}
		var out strings.Builder
		printWeek(&printer{w: &out}, doctor.Week{From: from, Paused: 1, Jobs: []doctor.Job{
			{Profile: "writer", Name: "digest", Schedule: "0 3 * * *", Runs: at(17, 41, 42, 168), Collisions: at(17)},
			{Profile: "writer", Name: strings.Repeat("長い\x1b", 20), Schedule: strings.Repeat("1,", 40), Runs: at(1), Estimated: true},
		}})
		return out.String()
	}
	friday := time.Date(2027, 1, 8, 10, 0, 0, 0, time.UTC)
	want := `
                Fri 8|Sat 9   |Sun 10  |Mon 11  |Tue 12  |Wed 13  |Thu 14  |Fri
writer
 digest         .....|.!......|.#......|........|........|........|........|...o
 長い\x1b長い.. ~....|........|........|........|........|........|........|....
`
	if got := draw(friday); !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant%s", got, want)
	}
	for hour := range 24 {
		for line := range strings.Lines(draw(friday.Add(time.Duration(hour) * time.Hour))) {
			if lipgloss.Width(line) > 80 {
				t.Errorf("too wide: %s", line)
			}
		}
	}
}

func TestLongDiagnosisIsCut(t *testing.T) {
	d := diagnosis{Profiles: []string{"a"}}
	for i := range 90 {
		d.Findings = append(d.Findings, doctor.Finding{Rule: "skill-hidden", Severity: doctor.Warning, Message: fmt.Sprint("skill ", i, ".")})
	}
	for _, verbose := range []bool{false, true} {
		var out strings.Builder
		(&app{out: &printer{w: &out}, verbose: verbose}).printDiagnosis(d)
		if got := out.String(); strings.Contains(got, "skill 5.") != verbose || strings.Contains(got, "and 85 more of skill-hidden") == verbose {
			t.Errorf("with verbose %v:\n%s", verbose, got)
		}
	}
}
