package doctor

import (
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// probeLimit is the most that a server gets to answer server/discover.
	probeLimit = 5 * time.Second
	// lastWithInitialize is the newest version of MCP that starts with initialize.
	lastWithInitialize = "2025-11-25"
)

// handshake opens a session with a server of any age. The SDK sends initialize
// once server/discover has failed, but would wait for that answer without end.
type handshake struct {
	version string        // "" to start with server/discover
	probe   time.Duration // how long to wait for its answer; 0 for all the time there is

	// retry is set where a failure may be the probe's doing, and says how to go
	// about a new connection.
	retry *handshake
}

func (h *handshake) connect(ctx context.Context, transport mcp.Transport) (*mcp.ClientSession, error) {
	var failed, silent bool
	client := mcp.NewClient(&mcp.Implementation{Name: "hermes-distro", Version: "1"}, nil)
	client.AddSendingMiddleware(func(send mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method != "server/discover" || h.probe == 0 {
				return send(ctx, method, request)
			}
			ctx, cancel := context.WithTimeout(ctx, h.probe)
			defer cancel()
			result, err := send(ctx, method, request)
			failed, silent = err != nil, ctx.Err() != nil
			return result, err
		}
	})
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: h.version})
	if err == nil || !failed || ctx.Err() != nil {
		return session, err
	}
	answer, _ := errors.AsType[*jsonrpc.Error](err)
	if silent && answer != nil && (answer.Code == mcp.CodeUnsupportedProtocolVersion || answer.Code == jsonrpc.CodeMethodNotFound) {
		h.retry = &handshake{} // it has no initialize, and was only slow to start
	} else {
		h.retry = &handshake{version: lastWithInitialize} // it may have ended at a request that it does not know
	}
	return nil, err
}
