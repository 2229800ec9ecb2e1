package shared

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"google.golang.org/grpc"

	"bellteam/gateway/internal/route"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// OneDocument is the path of a room's shared document.
	OneDocument = "/api/rooms/{roomId}/documents/{kind}/{name}"

	linesType = "application/x-ndjson"
	// heartbeat is within the 100 s after which Cloudflare ends a silent response.
	heartbeat = 45 * time.Second
)

type documents struct {
	pb.DocumentServiceClient
	stopping context.Context
}

// DocumentRoutes list, save and follow shared documents. The stream of changes ends with stopping.
func DocumentRoutes(stopping context.Context, roomd grpc.ClientConnInterface) []route.Route {
	d := documents{pb.NewDocumentServiceClient(roomd), stopping}
	return []route.Route{
		route.Call("GET /api/rooms/{roomId}/documents", d.ListDocuments).
			Doc("List a room's documents, or the 20 best matches of a query.").
			Query("query", "Words that must all match.").
			Query("deleted", "true to list the deleted ones too."),
		route.Call("POST "+OneDocument+"/versions", d.SaveDocument).
			Doc("Save a text, and merge it with what has changed since its base."),
		route.Write("GET /api/documents/changes", d.watch).
			Doc("Follow the documents: a line of {rooms:[{id, name, archived, revision}]} now and at each change, " +
				"and an empty one every 45 s.").
			ReturnsMedia(linesType),
	}
}

// watch ends when gateway or roomd stops. The client comes back, and its first line says how things stand.
func (d documents) watch(w http.ResponseWriter, r *http.Request, request *pb.WatchDocumentsRequest) error {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(d.stopping, cancel)()
	stream, err := d.WatchDocuments(ctx, request)
	if err != nil {
		return err
	}
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", linesType)
	w.Header().Set("Cache-Control", "no-store, no-transform")
	w.Header().Set("X-Accel-Buffering", "no")
	changes := make(chan *pb.WatchDocumentsResponse)
	go func() {
		defer cancel()
		for change, err := stream.Recv(); err == nil; change, err = stream.Recv() {
			select {
			case changes <- change:
			case <-ctx.Done():
			}
		}
	}()
	control := http.NewResponseController(w)
	for line := wire.Marshal(first); r.Method != http.MethodHead; {
		if _, err := fmt.Fprintf(w, "%s\n", line); err != nil || control.Flush() != nil {
			break
		}
		select {
		case change := <-changes:
			line = wire.Marshal(change)
		case <-time.After(heartbeat):
			line = nil
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}
