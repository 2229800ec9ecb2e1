package public

import (
	"io"
	"net/http"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/network/httpio"
	gp "bellteam/proto/bellteam/guest/v1"
)

// relayMCP passes a request to mcpd whole, in one RPC, which is sent again if a restart cuts it off.
func (a *api) relayMCP(w http.ResponseWriter, r *http.Request) error {
	request := &gp.RelayRequest{Headers: map[string]string{}, ReceivedAt: timestamppb.Now()}
	for name := range r.Header {
		if name == "Accept" || name == "Content-Type" || strings.HasPrefix(name, "Mcp-") {
			request.Headers[name] = strings.ToValidUTF8(strings.Join(r.Header.Values(name), ", "), "?")
		}
	}
	err := httpio.ReadBody(r, maxMessage, func(body io.Reader) (err error) {
		request.Body, err = io.ReadAll(body)
		return err
	})
	if err != nil {
		return err
	}
	answer, err := gp.NewRelayServiceClient(a.Mcpd).Relay(r.Context(), request)
	if err != nil {
		return err
	}
	w.Header().Set("Cache-Control", "no-store")
	if answer.GetContentType() != "" {
		w.Header().Set("Content-Type", answer.GetContentType())
	}
	w.WriteHeader(int(answer.GetStatus()))
	_, _ = w.Write(answer.GetBody())
	return nil
}
