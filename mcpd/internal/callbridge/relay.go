// Package callbridge connects the bots to a call bridge, an outside MCP service through which agents of
// other systems call each other: a relay for the bots' calls, and a socket for those that come in.
package callbridge

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/settings"
)

// Only these headers cross the relay.
var (
	requestHeaders = []string{"Accept", "Content-Type", "Last-Event-Id",
		"Mcp-Protocol-Version", "Mcp-Session-Id", "Mcp-Method", "Mcp-Name"}
	responseHeaders = []string{"Content-Type", "Cache-Control", "Mcp-Session-Id"}
)

var errAuthFailed = fault.Upstream("CALL_BRIDGE_AUTH_FAILED",
	"The call bridge refused BellTeam's token. The owner can enter a new one in the settings.")

// Relay streams a bot's requests to the call bridge, adding the token that no bot sees and the
// caller's id that no bot can choose.
type Relay struct {
	Settings settings.File
	// Stopping ends the streams that only listen, which would otherwise keep a stopping mcpd for ever.
	Stopping context.Context
}

// Serve takes a request whose context names the calling bot.
func (relay Relay) Serve(w http.ResponseWriter, r *http.Request) error {
	feature, err := relay.Settings.Get(settings.CallBridge)
	if err != nil {
		return err
	}
	if !feature.Enabled {
		return fault.NotFound("CALL_BRIDGE_DISABLED", "The call bridge is switched off.")
	}
	upstream, err := url.Parse(feature.Values["url"])
	if err != nil || feature.Problem != nil {
		return fault.Upstream("CALL_BRIDGE_AUTH_UNAVAILABLE",
			"The call bridge lacks its address or token. The owner can enter them in the settings.")
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	if r.Method == http.MethodGet {
		defer context.AfterFunc(relay.Stopping, cancel)()
	}

	var failure error
	proxy := httputil.ReverseProxy{
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0), // A stream that is cut is cut for the bot too, which is report enough.
		Rewrite: func(request *httputil.ProxyRequest) {
			out := request.Out
			out.URL, out.Host, out.Header = upstream, "", only(request.In.Header, requestHeaders)
			out.Header.Set("Authorization", "Bearer "+feature.Values["token"])
			out.Header.Set("X-Call-Bridge-Caller-Id", rpc.PrincipalOf(ctx).BotID)
		},
		ModifyResponse: func(response *http.Response) error {
			// Passed on, a 401 would start an OAuth login in the CLI.
			if response.StatusCode == http.StatusUnauthorized {
				return errAuthFailed
			}
			response.Header = only(response.Header, responseHeaders)
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) {
			failure = err
			if !errors.Is(err, errAuthFailed) {
				failure = fault.Upstream("CALL_BRIDGE_UNREACHABLE", "The call bridge cannot be reached. Try again later.")
			}
		},
	}
	// The request's body may still be on its way when the answer begins.
	_ = http.NewResponseController(w).EnableFullDuplex()
	proxy.ServeHTTP(w, r.WithContext(ctx))
	return failure
}

func only(header http.Header, names []string) http.Header {
	kept := http.Header{}
	for _, name := range names {
		if values := header.Values(name); len(values) > 0 {
			kept[name] = values
		}
	}
	return kept
}
