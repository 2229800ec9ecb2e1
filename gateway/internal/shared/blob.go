// Package shared has the routes, and the parts of routes, that the owner's door and the public door both serve.
package shared

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"bellteam/gateway/internal/route"
	"bellteam/gateway/internal/spool"
	"bellteam/internal/content/attachment"
	"bellteam/internal/content/blob"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

// The parameters with which a work surface is read.
var (
	SurfaceWindow = route.Query("window", "`newest`, `unframed`, `frame:N`, `key:KEY` or `region:X,Y,W,H`.")
	SurfaceNext   = route.Query("next", "As the last page gave it.")
)

// KeepBlob puts a spooled file in a room's work surface.
type KeepBlob func(*pb.AddBlobRequest) (*pb.Blob, error)

// ReceiveBlob spools a request's body, passes it to keep, and answers.
func ReceiveBlob(w http.ResponseWriter, r *http.Request, spoolDir, roomID string, keep KeepBlob) error {
	if r.ContentLength > blob.MaxBytes {
		return blob.TooLarge()
	}
	uploads := spool.Batch{Dir: spoolDir}
	defer uploads.Remove()
	upload := new(pb.Upload)
	err := uploads.Stream(upload, http.MaxBytesReader(nil, r.Body, blob.MaxBytes))
	switch _, exceeded := errors.AsType[*http.MaxBytesError](err); {
	case exceeded:
		return blob.TooLarge()
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fault.Invalid("BLOB_INVALID", "The body ended early. Send it again.")
	case err != nil:
		return err
	}
	valid := func(text string) string { return strings.ToValidUTF8(text, "?") }
	kept, err := keep(&pb.AddBlobRequest{
		RoomId: roomID,
		Path:   upload.GetPath(),
		Name:   valid(r.URL.Query().Get("name")),
		Type:   valid(r.Header.Get("Content-Type")),
	})
	if err == nil {
		receipt := &pb.BlobReceipt{BlobId: kept.GetId(), Bytes: kept.GetBytes(), Type: kept.GetType(), Name: kept.GetName()}
		httpio.Reply(w, http.StatusCreated, receipt)
	}
	return err
}

// SendBlob answers with a file. Only an image is shown; a browser must never take the rest for a page of ours.
func SendBlob(w http.ResponseWriter, r *http.Request, found *pb.GetBlobResponse) error {
	file, _, err := attachment.OpenKept(found.GetPath())
	if err != nil {
		return fault.NotFound(blob.CodeNotFound, "The file is no longer on the server. It has to be sent again.")
	}
	defer file.Close()
	mediaType, disposition := found.GetBlob().GetType(), "inline"
	if !blob.IsImage(mediaType) {
		mediaType, disposition = blob.Opaque, "attachment"
	}
	header := w.Header()
	header.Set("Cache-Control", "private, no-cache")
	header.Set("Content-Disposition", httpio.Disposition(disposition, found.GetBlob().GetName()))
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'; frame-ancestors 'none'")
	header.Set("Content-Type", mediaType)
	httpio.ServeTagged(w, r, found.GetBlob().GetId(), file)
	return nil
}
