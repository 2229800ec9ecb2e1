package docsync

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const callTimeout = 2 * time.Minute

// client gives a mirror the server's documents over HTTP.
type client struct {
	address string
	key     func() string
}

func (c client) ListDocuments(ctx context.Context, request *pb.ListDocumentsRequest) (*pb.ListDocumentsResponse, error) {
	response := new(pb.ListDocumentsResponse)
	return response, c.call(ctx, http.MethodGet, pathOf(request.GetRoomId())+"?deleted=true", nil, response)
}

func (c client) GetDocument(ctx context.Context, request *pb.GetDocumentRequest) (*pb.GetDocumentResponse, error) {
	response := new(pb.GetDocumentResponse)
	path := pathOf(request.GetRoomId(), request.GetKind(), request.GetName(), "versions", fmt.Sprint(request.GetVersion()))
	return response, c.call(ctx, http.MethodGet, path, nil, response)
}

func (c client) SaveDocument(ctx context.Context, request *pb.SaveDocumentRequest) (*pb.SaveDocumentResponse, error) {
	response := new(pb.SaveDocumentResponse)
	path := pathOf(request.GetRoomId(), request.GetKind(), request.GetName(), "versions")
	return response, c.call(ctx, http.MethodPost, path, wire.Marshal(request), response)
}

func pathOf(roomID string, parts ...string) string {
	path := []string{"/api/rooms", url.PathEscape(roomID), "documents"}
	for _, part := range parts {
		path = append(path, url.PathEscape(part))
	}
	return strings.Join(path, "/")
}

func (c client) call(ctx context.Context, method, path string, body []byte, response proto.Message) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	answer, err := c.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	if err := (wire.Decoder{}).Decode(answer, response); err != nil {
		// Not wrapped: the decoder's fault would pass for a refusal by the server.
		return fmt.Errorf("read the answer of %s: %s", c.address, err.Error())
	}
	return nil
}

// open gives the body of a 200, and turns any other answer into a fault.
func (c client) open(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.address, "/")+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	key := c.key()
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	// Not through a Client: the API never redirects, so a redirect leads to a proxy's login page.
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("reach %s: %w", c.address, err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized && c.key() != key { // The server has started anew meanwhile.
		return c.open(ctx, method, path, body)
	}
	var sent struct {
		Error, Message string
		ForGuests      string `json:"error_description"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&sent) != nil || sent.Error == "" {
		return nil, fmt.Errorf("%s answered %s, and not as BellTeam does", c.address, response.Status)
	}
	return nil, &fault.Error{Class: classOf(response.StatusCode), Code: sent.Error, Message: cmp.Or(sent.Message, sent.ForGuests)}
}

func classOf(status int) codes.Code {
	switch status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
		return codes.InvalidArgument
	case http.StatusUnauthorized:
		return codes.Unauthenticated
	case http.StatusForbidden:
		return codes.PermissionDenied
	case http.StatusConflict:
		return codes.FailedPrecondition
	default:
		return codes.Unavailable
	}
}
