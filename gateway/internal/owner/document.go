package owner

import (
	"net/http"
	"strings"

	"bellteam/gateway/internal/route"
	"bellteam/gateway/internal/shared"
	"bellteam/internal/content/shareddoc"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

const markdownType = "text/markdown"

type documents struct{ pb.DocumentServiceClient }

func (a *api) documentRoutes() []route.Route {
	const one = shared.OneDocument
	d := documents{pb.NewDocumentServiceClient(a.Roomd)}
	return append(shared.DocumentRoutes(a.Stopping, a.Roomd),
		route.Write("GET "+one, d.get).
			Doc("Read a document's text. The ETag is its digest.").
			Params(route.IfNoneMatch).
			ReturnsMedia(markdownType),
		route.Write("PUT "+one, d.put).
			Doc("Create a document, or replace its text.").
			Header("If-Match", "The ETag that was read. A stale one gets 412.").
			Header("If-None-Match", "* to get 412 if the document exists.").
			TakesMedia(markdownType).
			Returns(new(pb.SaveDocumentResponse)),
		route.Call("DELETE "+one, d.DeleteDocument).
			Doc("Delete a document. Its versions stay.").
			Status(http.StatusNoContent),
		route.Call("GET "+one+"/versions", d.ListDocumentVersions).
			Doc("List a document's versions, newest first, 50 at a time.").
			Query("before", "A version's number."),
		route.Reply("GET "+one+"/versions/{version}", d.getVersion).
			Doc("Read a version. 0 is the newest.").
			Query("diff", "true for its diff too."),
		route.Call("POST "+one+"/versions/{version}/restore", d.RestoreDocument).
			Doc("Save a version's text as the newest."),
		route.Reply("POST "+one+"/versions/{version}/trust", d.trust).
			Doc("Vouch for the newest version, in which a guest has written."),
	)
}

func (d documents) get(w http.ResponseWriter, r *http.Request, request *pb.GetDocumentRequest) error {
	found, err := d.GetDocument(r.Context(), request)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", markdownType+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache, no-transform")
	httpio.ServeTagged(w, r, found.GetDocument().GetDigest(), strings.NewReader(found.GetContent()))
	return nil
}

// put reads the body by itself. It borrows DeleteDocumentRequest, whose fields are exactly those of the path.
func (d documents) put(w http.ResponseWriter, r *http.Request, at *pb.DeleteDocumentRequest) error {
	request := &pb.SaveDocumentRequest{
		RoomId:    at.GetRoomId(),
		Kind:      at.GetKind(),
		Name:      at.GetName(),
		Overwrite: true,
		IfMatch:   wantedDigests(r.Header),
	}
	data, err := httpio.ReadAll(r, shareddoc.MaxFileBytes)
	if fault.Is(err, "REQUEST_TOO_LARGE") {
		return shareddoc.TooLarge()
	} else if err != nil {
		return err
	}
	if request.Content, err = shareddoc.Decode(data); err != nil {
		return err
	}
	switch saved, err := d.SaveDocument(r.Context(), request); {
	case fault.Is(err, "DOCUMENT_CHANGED"):
		httpio.Reply(w, http.StatusPreconditionFailed, fault.From(err).Proto())
	case err != nil:
		return err
	default:
		w.Header().Set("ETag", `"`+saved.GetDocument().GetDigest()+`"`)
		httpio.Reply(w, http.StatusOK, saved)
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
