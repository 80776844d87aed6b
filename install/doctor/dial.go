package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/http/httpproxy"
)

// dial lists the tools of a remote server. Every connection ends with ctx.
func (s server) dial(ctx context.Context, h *handshake) ([]*mcp.Tool, error) {
	address, err := url.Parse(s.launch.URL)
	if err != nil {
		return nil, err
	}
	env := s.owner.env.Getenv
	proxy := (&httpproxy.Config{
		HTTPProxy:  cmp.Or(env("http_proxy"), env("HTTP_PROXY")),
		HTTPSProxy: cmp.Or(env("https_proxy"), env("HTTPS_PROXY")),
		NoProxy:    cmp.Or(env("no_proxy"), env("NO_PROXY")),
	}).ProxyFunc()
	client := &http.Client{Transport: &oneOrigin{address, s.launch.Headers, &http.Transport{
		ForceAttemptHTTP2: true,
		Proxy:             func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
		DialContext: func(_ context.Context, network, host string) (net.Conn, error) {
			conn, err := (&net.Dialer{}).DialContext(ctx, network, host)
			if err == nil {
				context.AfterFunc(ctx, func() { conn.Close() })
			}
			return conn, err
		},
	}}}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: s.launch.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true}
	if s.launch.SSE {
		transport = &mcp.SSEClientTransport{Endpoint: s.launch.URL, HTTPClient: client}
	}
	tools, err := h.listTools(ctx, transport)
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // without the URL, which has its keys filled in
	}
	return tools, err
}

// oneOrigin adds a server's headers to each request, and lets none go anywhere
// but to the address that the user agreed to.
type oneOrigin struct {
	origin  *url.URL
	headers map[string]string
	next    http.RoundTripper
}

func (o *oneOrigin) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != o.origin.Scheme || r.URL.Host != o.origin.Host {
		if r.Body != nil {
			r.Body.Close()
		}
		return nil, fmt.Errorf("it refers to %s://%s, which is not the configured address", r.URL.Scheme, r.URL.Host)
	}
	r = r.Clone(r.Context())
	for name, value := range o.headers {
		r.Header.Set(name, value)
	}
	return o.next.RoundTrip(r)
}
