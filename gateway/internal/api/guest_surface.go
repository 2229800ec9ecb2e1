package api

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/mux"
	"google.golang.org/protobuf/proto"

	"bellteam/gateway/internal/transfer"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
)

const maxGuestWrite = 1 << 20

func (g *guestDoor) surfaceRoutes() []route {
	return []route{
		{pattern: "GET /rooms/{room_id}/surface", handler: media("", g.serveSurface), params: []param{query("window", ""), query("next", "")}},
		{pattern: "PUT /rooms/{room_id}/surface", handler: raw("", g.writeBatch)},
		{pattern: "PUT /rooms/{room_id}/surface/{key}", handler: raw("", g.writeItem)},
		{pattern: "DELETE /rooms/{room_id}/surface/{key}", handler: raw("", func(w http.ResponseWriter, r *http.Request) error {
			return g.sendSurface(w, r, &pb.SurfaceWrite{Key: mux.Vars(r)["key"], Remove: true})
		})},
		{pattern: "POST /rooms/{room_id}/blobs", handler: raw("", g.upload)},
		{pattern: "GET /rooms/{room_id}/blobs/{blob_id}", handler: media("", func(x exchange, request *gp.DownloadBlobRequest) error {
			found, err := g.surface.DownloadBlob(x.r.Context(), request)
			if err != nil {
				return err
			}
			return transfer.Send(x.w, x.r, found.GetFile())
		})},
	}
}

func (g *guestDoor) serveSurface(x exchange, request *gp.ShowSurfaceRequest) error {
	request.Uncut = true
	shown, err := g.surface.ShowSurface(x.r.Context(), request)
	if err != nil {
		return err
	}
	page := wire.Marshal(&gp.SurfacePage{SurfaceCursor: shown.GetSurface().GetCursor(), Surface: shown.GetSurface()})
	httpio.SetJSON(x.w)
	x.w.Header().Set("ETag", fmt.Sprintf(`"%.8x"`, sha256.Sum256(page)))
	http.ServeContent(x.w, x.r, "", time.Time{}, bytes.NewReader(page))
	return nil
}

func readWrite(r *http.Request, into proto.Message) error {
	return httpio.ReadBody(r, maxGuestWrite, func(body io.Reader) error { return wire.Decoder{}.Decode(body, into) })
}

func (g *guestDoor) writeBatch(w http.ResponseWriter, r *http.Request) error {
	batch := new(pb.SurfaceBatch)
	if err := readWrite(r, batch); err != nil {
		return err
	}
	return g.sendSurface(w, r, batch)
}

func (g *guestDoor) writeItem(w http.ResponseWriter, r *http.Request) error {
	item, key := new(pb.SurfaceWrite), mux.Vars(r)["key"]
	if err := readWrite(r, item); err != nil {
		return err
	}
	if item.Key = cmp.Or(item.GetKey(), key); item.GetKey() != key {
		return fault.Invalid("SURFACE_ITEM_INVALID", "The body's key is not the one in the path.")
	}
	return g.sendSurface(w, r, item)
}

// sendSurface goes the way of bellman_send, so that the same verbs and limits hold.
func (g *guestDoor) sendSurface(w http.ResponseWriter, r *http.Request, payload proto.Message) error {
	roomID, memberID := handlesOf(r)
	sent, err := g.guests.Send(r.Context(), &gp.SendRequest{RoomId: roomID, MemberId: memberID, Type: "surface", Payload: wire.JSON(payload)})
	if err == nil {
		httpio.Reply(w, http.StatusOK, sent)
	}
	return err
}

func (g *guestDoor) upload(w http.ResponseWriter, r *http.Request) error {
	roomID, memberID := handlesOf(r)
	return transfer.Receive(w, r, g.Root.Spool(), roomID, func(file *pb.AddBlobRequest) (*pb.Blob, error) {
		kept, err := g.surface.UploadBlob(r.Context(), &gp.UploadBlobRequest{File: file, MemberId: memberID})
		return kept.GetBlob(), err
	})
}

func handlesOf(r *http.Request) (roomID, memberID string) {
	return strings.ToValidUTF8(mux.Vars(r)["room_id"], "?"), strings.ToValidUTF8(r.URL.Query().Get("member_id"), "?")
}
