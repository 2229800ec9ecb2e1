package public

import (
	"net/http"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/network/httpio"
	gp "bellteam/proto/bellteam/guest/v1"
)

// relayMCP passes a request to mcpd whole, in one RPC, which is sent again if a restart cuts it off.
func (a *api) relayMCP(w http.ResponseWriter, r *http.Request) error {
	body, err := httpio.ReadAll(r, maxMessage)
	if err != nil {
		return err
	}
	request := &gp.RelayRequest{Body: body, Headers: map[string]string{}, ReceivedAt: timestamppb.Now()}
	for name := range r.Header {
		if name == "Accept" || name == "Content-Type" || strings.HasPrefix(name, "Mcp-") {
			request.Headers[name] = strings.ToValidUTF8(strings.Join(r.Header.Values(name), ", "), "?")
		}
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
