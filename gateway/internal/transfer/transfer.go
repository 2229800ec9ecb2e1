// Package transfer takes in and gives out the files of work surfaces, alike on the owner's listener
// and the guests'.
package transfer

import (
	"errors"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"strings"
	"syscall"
	"time"

	"bellteam/gateway/internal/spool"
	"bellteam/internal/content/blob"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

// Receive spools a request's body, has keep put it in a room, and answers.
func Receive(w http.ResponseWriter, r *http.Request, spoolDir, roomID string, keep func(*pb.AddBlobRequest) (*pb.Blob, error)) error {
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
		RoomId: valid(roomID), Path: upload.GetPath(), Name: valid(r.URL.Query().Get("name")), Type: valid(r.Header.Get("Content-Type")),
	})
	if err == nil {
		httpio.Reply(w, http.StatusCreated, &pb.BlobReceipt{BlobId: kept.GetId(), Bytes: kept.GetBytes(), Type: kept.GetType(), Name: kept.GetName()})
	}
	return err
}

// OpenPlain opens only a plain file. A bot can write to its folder, so what has the name may be a
// link to elsewhere, or a pipe.
func OpenPlain(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil, errors.Join(fs.ErrInvalid, err, file.Close())
	}
	return file, info, nil
}

// Send answers with a file. Only an image is shown; a browser must never take the rest for a page of ours.
func Send(w http.ResponseWriter, r *http.Request, found *pb.GetBlobResponse) error {
	file, _, err := OpenPlain(found.GetPath())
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
	header.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": found.GetBlob().GetName()}))
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'; frame-ancestors 'none'")
	header.Set("Content-Type", mediaType)
	header.Set("ETag", `"`+found.GetBlob().GetId()+`"`)
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}
