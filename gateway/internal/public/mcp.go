package public

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
)

// maxBatch keeps one request from holding many calls, which would all count as one.
const maxBatch = 10

// checkRequest refuses JSON that would take much of mcpd's memory.
func checkRequest(body []byte) error {
	if err := wire.CheckBound(body); err != nil {
		return err
	}
	var batch []json.RawMessage
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		_ = json.NewDecoder(bytes.NewReader(body)).Decode(&batch) // mcpd words a syntax error.
	}
	if len(batch) > maxBatch {
		return fault.Invalid("REQUEST_TOO_LARGE", "A batch holds at most %d messages. Send them one by one.", maxBatch)
	}
	return nil
}

// relayMCP passes a request to mcpd whole, in one RPC, which is sent again if a restart cuts it off.
func (a *api) relayMCP(w http.ResponseWriter, r *http.Request) error {
	body, err := httpio.ReadAll(r, maxMessage)
	if err == nil {
		err = checkRequest(body)
	}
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
