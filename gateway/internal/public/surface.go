package public

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"google.golang.org/protobuf/proto"

	"bellteam/gateway/internal/route"
	"bellteam/gateway/internal/shared"
	"bellteam/internal/content/blob"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) surfaceRoutes() []route.Route {
	member := route.Query("member_id", "Which of the account's memberships of the room acts.")
	sent := new(gp.SendResponse)
	return []route.Route{
		route.Write("GET /rooms/{room_id}/surface", a.serveSurface).
			Doc("Read one page of one window of a room's work surface.").
			Params(shared.SurfaceWindow, shared.SurfaceNext, route.IfNoneMatch).
			Returns(new(gp.SurfacePage)),
		route.Raw("PUT /rooms/{room_id}/surface", a.writeBatch).
			Doc("Apply up to 100 writes, all or none.").
			Params(member).
			Takes(new(pb.SurfaceBatch)).
			Returns(sent),
		route.Raw("PUT /rooms/{room_id}/surface/{key}", a.writeItem).
			Doc("Write, move or restore an item.").
			Params(member).
			Takes(new(pb.SurfaceWrite)).
			Returns(sent),
		route.Raw("DELETE /rooms/{room_id}/surface/{key}", a.removeItem).
			Doc("Remove an item.").
			Params(member).
			Returns(sent),
		route.Raw("POST /rooms/{room_id}/blobs", a.upload).
			Doc("Keep a file for items to name.").
			Query("name", "The file's name.").
			Params(member).
			TakesMedia("*/*").
			Status(http.StatusCreated).
			Returns(new(pb.BlobReceipt)),
		route.Write("GET /rooms/{room_id}/blobs/{blob_id}", a.download).
			Doc("Read a file. All but images come as downloads.").
			Params(route.IfNoneMatch).
			ReturnsMedia("*/*"),
	}
}

func (a *api) serveSurface(w http.ResponseWriter, r *http.Request, request *gp.ShowSurfaceRequest) error {
	request.Uncut = true
	shown, err := a.surface.ShowSurface(r.Context(), request)
	if err != nil {
		return err
	}
	page := wire.Marshal(&gp.SurfacePage{SurfaceCursor: shown.GetSurface().GetCursor(), Surface: shown.GetSurface()})
	httpio.SetJSON(w)
	httpio.ServeTagged(w, r, fmt.Sprintf("%.8x", sha256.Sum256(page)), bytes.NewReader(page))
	return nil
}

func (a *api) writeBatch(w http.ResponseWriter, r *http.Request) error {
	batch := new(pb.SurfaceBatch)
	if err := httpio.ReadJSON(r, maxWrite, batch); err != nil {
		return err
	}
	return a.sendSurface(w, r, batch)
}

func (a *api) writeItem(w http.ResponseWriter, r *http.Request) error {
	item, key := new(pb.SurfaceWrite), r.PathValue("key")
	if err := httpio.ReadJSON(r, maxWrite, item); err != nil {
		return err
	}
	item.Key = cmp.Or(item.GetKey(), key)
	if item.GetKey() != key {
		return fault.Invalid("SURFACE_ITEM_INVALID", "The body's key is not the one in the path.")
	}
	return a.sendSurface(w, r, item)
}

func (a *api) removeItem(w http.ResponseWriter, r *http.Request) error {
	return a.sendSurface(w, r, &pb.SurfaceWrite{Key: r.PathValue("key"), Remove: true})
}

// sendSurface uses the RPC of bellman_send, so that the same permissions and limits hold.
func (a *api) sendSurface(w http.ResponseWriter, r *http.Request, payload proto.Message) error {
	sent, err := a.guests.Send(r.Context(), &gp.SendRequest{
		RoomId:   r.PathValue("room_id"),
		MemberId: memberOf(r),
		Type:     "surface",
		Payload:  wire.JSON(payload),
	})
	if err == nil {
		httpio.Reply(w, http.StatusOK, sent)
	}
	return err
}

func (a *api) upload(w http.ResponseWriter, r *http.Request) error {
	return a.receiveBlob(w, r, r.PathValue("room_id"), memberOf(r))
}

// receiveBlob reads a body only from a member who may keep it.
func (a *api) receiveBlob(w http.ResponseWriter, r *http.Request, roomID, memberID string) error {
	if r.ContentLength > blob.MaxBytes {
		return blob.TooLarge()
	}
	announced := &gp.CheckUploadRequest{RoomId: roomID, MemberId: memberID, Bytes: max(r.ContentLength, 1)}
	if _, err := a.surface.CheckUpload(r.Context(), announced); err != nil {
		return err
	}
	return shared.ReceiveBlob(w, r, a.Root.Spool(), roomID, func(file *pb.AddBlobRequest) (*pb.Blob, error) {
		kept, err := a.surface.UploadBlob(r.Context(), &gp.UploadBlobRequest{File: file, MemberId: memberID})
		return kept.GetBlob(), err
	})
}

func (a *api) download(w http.ResponseWriter, r *http.Request, request *gp.DownloadBlobRequest) error {
	found, err := a.surface.DownloadBlob(r.Context(), request)
	if err != nil {
		return err
	}
	return shared.SendBlob(w, r, found.GetFile())
}

func memberOf(r *http.Request) string {
	return strings.ToValidUTF8(r.URL.Query().Get("member_id"), "?")
}
