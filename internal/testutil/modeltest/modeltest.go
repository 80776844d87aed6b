// Package modeltest serves an OpenAI-style model on loopback, for tests that run Hermes.
package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Answer is what the model says to every prompt.
const Answer = "MODEL-OK"

// Server is a model that answers every chat. Hermes's other probes get 404.
type Server struct {
	// URL is the base_url of a provider.
	URL string

	mu       sync.Mutex
	requests []Request
}

// Request is one chat that the server received.
type Request struct {
	Authorization string `json:"-"` // the header
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	Messages      []struct {
		Role    string `json:"role"`
		Content any    `json:"content"` // text, or a list of parts
	} `json:"messages"`
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.chat)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Config returns the line of config.yaml that makes Hermes use the server.
func (s *Server) Config() string {
	return fmt.Sprintf("model: {provider: custom, default: m, base_url: %q, api_key: dummy}\n", s.URL)
}

// Requests returns the chats so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	req := Request{Authorization: r.Header.Get("Authorization")}
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, req)
	s.mu.Unlock()

	const (
		reply   = `{"id":"c","object":%q,"created":1,"model":"m","choices":[{"index":0,%q:%s,"finish_reason":"stop"}]}`
		message = `{"role":"assistant","content":"` + Answer + `"}`
	)
	if !req.Stream {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, reply, "chat.completion", "message", message)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, "data: "+reply+"\n\ndata: [DONE]\n\n", "chat.completion.chunk", "delta", message)
}
