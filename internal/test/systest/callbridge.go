package systest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// SetCallBridge switches the call bridge on.
func (s *Server) SetCallBridge(url, token string) {
	s.Do("PATCH /api/settings/callBridge", Object{"enabled": true, "values": Object{"url": url, "token": token}}).Has(http.StatusOK)
}

// StandInForCallBridge has one tool, which tells who called it, and a stream that stays open after one line.
func StandInForCallBridge(t *testing.T) *httptest.Server {
	tools := mcp.NewServer(&mcp.Implementation{Name: "call-bridge", Version: "0"}, nil)
	mcp.AddTool(tools, &mcp.Tool{Name: "call_whoami"}, func(_ context.Context, call *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		header := call.Extra.Header
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: header.Get("X-Call-Bridge-Caller-Id") + header.Get("X-Bellteam-Seat")}}}, nil, nil
	})
	serveTools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: true})
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer right":
			w.WriteHeader(http.StatusUnauthorized)
		case r.Header.Get("Last-Event-Id") == "listen":
			fmt.Fprintln(w, ": ringing")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		default:
			serveTools.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		upstream.CloseClientConnections()
		upstream.Close()
	})
	return upstream
}
