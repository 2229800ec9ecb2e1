package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"bellteam/internal/content/shareddoc"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	markdownType = "text/markdown"
	linesType    = "application/x-ndjson"
	// heartbeat is within the 100 s after which Cloudflare ends a silent response.
	heartbeat = 45 * time.Second
)

type documents struct {
	pb.DocumentServiceClient
	stopping context.Context
}

func (c Config) documents() documents {
	return documents{pb.NewDocumentServiceClient(c.Roomd), c.Stopping}
}

const oneDocument = "/api/rooms/{roomId}/documents/{kind}/{name}"

// documentRoutes for guests are those that a mirror needs. They leave out the history, which may be
// from before a guest's time.
func (g *guestDoor) documentRoutes() []route {
	d := g.documents()
	return []route{
		{pattern: "GET /api/documents/changes", handler: media(linesType, d.watch)},
		{pattern: "GET /api/rooms/{roomId}/documents", handler: call(d.ListDocuments), params: []param{query("query", ""), query("deleted", "")}},
		{pattern: "GET " + oneDocument + "/versions/0", handler: call(d.GetDocument)},
		{pattern: "POST " + oneDocument + "/versions", handler: call(d.SaveDocument)},
	}
}

func (a *api) documentRoutes() []route {
	d, one := a.documents(), oneDocument
	put := write[*pb.SaveDocumentResponse](d.put)
	put.bodyType = markdownType
	return []route{
		{
			pattern: "GET /api/rooms/{roomId}/documents", summary: "List a room's documents, or the 20 best matches of a query.", handler: call(d.ListDocuments),
			params: []param{query("query", "Words that must all match."), query("deleted", "true to list the deleted ones too.")},
		},
		{pattern: "GET " + one, summary: "Read a document's text. The ETag is its digest.", handler: media(markdownType, d.get), params: []param{ifNoneMatch}},
		{
			pattern: "PUT " + one, summary: "Create a document, or replace its text.", handler: put,
			params: []param{header("If-Match", "The ETag that was read. A stale one gets 412."), header("If-None-Match", "* to get 412 if the document exists.")},
		},
		{pattern: "DELETE " + one, summary: "Delete a document. Its versions stay.", handler: call(d.DeleteDocument), status: http.StatusNoContent},
		{
			pattern: "GET " + one + "/versions", summary: "List a document's versions, newest first, 50 at a time.",
			handler: call(d.ListDocumentVersions), params: []param{query("before", "A version's number.")},
		},
		{pattern: "POST " + one + "/versions", summary: "Save a text, and merge it with what has changed since its base.", handler: call(d.SaveDocument)},
		{
			pattern: "GET " + one + "/versions/{version}", summary: "Read a version. 0 is the newest.",
			handler: reply(d.getVersion), params: []param{query("diff", "true for its diff too.")},
		},
		{pattern: "POST " + one + "/versions/{version}/restore", summary: "Save a version's text as the newest.", handler: call(d.RestoreDocument)},
		{pattern: "POST " + one + "/versions/{version}/trust", summary: "Vouch for the newest version, in which a guest has written.", handler: reply(d.trust)},
		{
			pattern: "GET /api/documents/changes", handler: media(linesType, d.watch),
			summary: "Follow the documents: a line of {rooms:[{id, name, archived, revision}]} now and at each change, and an empty one every 45 s.",
		},
	}
}

func (d documents) get(x exchange, request *pb.GetDocumentRequest) error {
	found, err := d.GetDocument(x.r.Context(), request)
	if err != nil {
		return err
	}
	setETag(x.w, found.GetDocument())
	x.w.Header().Set("Content-Type", markdownType+"; charset=utf-8")
	x.w.Header().Set("Cache-Control", "no-cache, no-transform")
	http.ServeContent(x.w, x.r, "", time.Time{}, strings.NewReader(found.GetContent()))
	return nil
}

func setETag(w http.ResponseWriter, document *pb.Document) {
	w.Header().Set("ETag", `"`+document.GetDigest()+`"`)
}

// put takes a request of which the path fills every field, which leaves the body to it.
func (d documents) put(x exchange, at *pb.DeleteDocumentRequest) error {
	request := &pb.SaveDocumentRequest{RoomId: at.GetRoomId(), Kind: at.GetKind(), Name: at.GetName(), Overwrite: true, IfMatch: wantedDigests(x.r.Header)}
	err := httpio.ReadBody(x.r, shareddoc.MaxFileBytes, func(body io.Reader) error {
		data, err := io.ReadAll(body)
		if err == nil {
			request.Content, err = shareddoc.Decode(data)
		}
		return err
	})
	if fault.Is(err, "REQUEST_TOO_LARGE") {
		return shareddoc.TooLarge()
	} else if err != nil {
		return err
	}
	switch saved, err := d.SaveDocument(x.r.Context(), request); {
	case fault.Is(err, "DOCUMENT_CHANGED"):
		httpio.Reply(x.w, http.StatusPreconditionFailed, fault.From(err).Proto())
	case err != nil:
		return err
	default:
		setETag(x.w, saved.GetDocument())
		httpio.Reply(x.w, http.StatusOK, saved)
	}
	return nil
}

// wantedDigests also takes a tag that a compressing proxy has made weak.
func wantedDigests(header http.Header) (digests []string) {
	if header.Get("If-None-Match") == "*" {
		return []string{""}
	}
	for _, tags := range header.Values("If-Match") {
		for tag := range strings.SplitSeq(strings.ToValidUTF8(tags, "?"), ",") {
			digests = append(digests, strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`))
		}
	}
	return digests
}

func (d documents) getVersion(r *http.Request, request *pb.GetDocumentRequest) (*pb.GetDocumentResponse, error) {
	request.WithDiff = r.URL.Query().Get("diff") == "true"
	return d.GetDocument(r.Context(), request)
}

func (d documents) trust(r *http.Request, request *pb.RestoreDocumentRequest) (*pb.RestoreDocumentResponse, error) {
	request.Trust = true
	return d.RestoreDocument(r.Context(), request)
}

// watch ends when gateway or roomd stops. The client comes back, and its first line says how things stand.
func (d documents) watch(x exchange, request *pb.WatchDocumentsRequest) error {
	ctx, cancel := context.WithCancel(x.r.Context())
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
	x.w.Header().Set("Content-Type", linesType)
	x.w.Header().Set("Cache-Control", "no-store, no-transform")
	x.w.Header().Set("X-Accel-Buffering", "no")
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
	control := http.NewResponseController(x.w)
	for line := wire.Marshal(first); x.r.Method != http.MethodHead; {
		if _, err := fmt.Fprintf(x.w, "%s\n", line); err != nil || control.Flush() != nil {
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
