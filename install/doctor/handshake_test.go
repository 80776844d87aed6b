package doctor_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"
)

type request struct {
	ID     json.RawMessage
	Method string
}

// answer is what a server of one age says to r, or "" for nothing.
func (r request) answer(modern bool) string {
	body := map[string]string{
		"initialize": `"result":{"protocolVersion":"2025-03-26","capabilities":{"tools":{}},"serverInfo":{"name":"old","version":"1"}}`,
		"tools/list": `"result":{"tools":[{"name":"read","inputSchema":{"type":"object"}}]}`,
	}
	if modern {
		body["initialize"] = `"error":{"code":-32601,"message":"no such method"}`
		body["server/discover"] = `"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`
	}
	if body[r.Method] == "" {
		return ""
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", r.ID, body[r.Method])
}

// serveOneAge is a stdio server that ignores server/discover, quits at it, or
// knows nothing else and misses it unless it has been started before.
func serveOneAge(role string) {
	_, firstStart := os.Stat(os.Getenv("MARK"))
	_ = os.WriteFile(os.Getenv("MARK"), nil, 0o600)
	for input := json.NewDecoder(os.Stdin); ; {
		var r request
		if input.Decode(&r) != nil || role == "quits" && r.Method == "server/discover" {
			return
		}
		if r.Method != "server/discover" || firstStart == nil {
			fmt.Print(r.answer(role == "late"))
		}
	}
}

func TestConnectToServersOfEveryAge(t *testing.T) {
	w := newWorld(t)
	old := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		var r request
		body, _ := io.ReadAll(in.Body)
		_ = json.Unmarshal(body, &r)
		switch answer := r.answer(false); {
		case answer != "":
			out.Header().Set("Content-Type", "application/json")
			fmt.Fprint(out, answer)
		case r.ID == nil || in.URL.Path == "/accepts":
			out.WriteHeader(http.StatusAccepted)
		case in.URL.Path == "/streams":
			out.Header().Set("Content-Type", "text/event-stream")
			out.(http.Flusher).Flush()
			<-in.Context().Done()
		default:
			<-in.Context().Done()
		}
	}))
	defer old.Close()
	program, err := os.Executable()
	w.ok(err)
	w.put("a/config.yaml", fmt.Sprintf(`mcp_servers:
  ignores: {command: %[1]q, env: {ROLE: ignores, GORACE: atexit_sleep_ms=0}}
  quits: {command: %[1]q, env: {ROLE: quits, GORACE: atexit_sleep_ms=0}}
  late: {command: %[1]q, env: {ROLE: late, MARK: %[3]q, GORACE: atexit_sleep_ms=0}}
  hangs: {url: %[2]s/hangs}
  streams: {url: %[2]s/streams}
  accepts: {url: %[2]s/accepts}`, program, old.URL, t.TempDir()+"/mark"))
	_, findings := w.connect(6*time.Second, fmt.Sprintf("ignores%[1]s; quits%[1]s; late%[1]s; hangs%[1]s; streams%[1]s; accepts%[1]s", " ok [{read  true}]"))
	w.want(findings)
}
