package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	"bellteam/gateway/internal/shared"
	pb "bellteam/proto/bellteam/v1"
)

const maxSurfaceBatch = 4 << 20

func (a *api) surfaceRoutes() []route.Route {
	surface := pb.NewSurfaceServiceClient(a.Roomd)
	writeOne := func(r *http.Request, request *pb.WriteSurfaceItemRequest) (*pb.WriteSurfaceResponse, error) {
		request.Item.Remove = request.GetItem().GetRemove() || r.Method == http.MethodDelete
		batch := &pb.SurfaceBatch{Items: []*pb.SurfaceWrite{request.GetItem()}}
		return surface.WriteSurface(r.Context(), &pb.WriteSurfaceRequest{RoomId: request.GetRoomId(), Batch: batch})
	}
	upload := func(w http.ResponseWriter, r *http.Request) error {
		return shared.ReceiveBlob(w, r, a.Root.Spool(), r.PathValue("roomId"), func(file *pb.AddBlobRequest) (*pb.Blob, error) {
			kept, err := surface.AddBlob(r.Context(), file)
			return kept.GetBlob(), err
		})
	}
	download := func(w http.ResponseWriter, r *http.Request, request *pb.GetBlobRequest) error {
		found, err := surface.GetBlob(r.Context(), request)
		if err != nil {
			return err
		}
		return shared.SendBlob(w, r, found)
	}
	return []route.Route{
		route.Call("GET /api/rooms/{roomId}/surface", surface.ReadSurface).
			Doc("Read one page of one window of a room's work surface.").
			Params(shared.SurfaceWindow, shared.SurfaceNext),
		route.Call("PUT /api/rooms/{roomId}/surface", surface.WriteSurface).
			Doc("Apply up to 100 writes, all or none.").
			MaxBody(maxSurfaceBatch),
		route.Call("GET /api/rooms/{roomId}/surface-changes", surface.ListSurfaceChanges).
			Doc("List the newest version of each key that has changed, oldest first.").
			Query("after", "The cursor of the last version at hand."),
		route.Reply("PUT /api/rooms/{roomId}/surface/{key}", writeOne).
			Doc("Write, move or restore an item.").
			MaxBody(maxSurfaceBatch),
		route.Reply("DELETE /api/rooms/{roomId}/surface/{key}", writeOne).
			Doc("Remove an item. Its versions stay."),
		route.Call("GET /api/rooms/{roomId}/surface/{key}/versions", surface.ListSurfaceVersions).
			Doc("List an item's versions, newest first.").
			Query("before", "A cursor, for older ones."),
		route.Raw("POST /api/rooms/{roomId}/blobs", upload).
			Doc("Keep a file for items to name. The body is its bytes.").
			Query("name", "The file's name.").
			TakesMedia("application/octet-stream").
			Status(http.StatusCreated).
			Returns(new(pb.BlobReceipt)),
		route.Write("GET /api/rooms/{roomId}/blobs/{blobId}", download).
			Doc("Read a file. All but images come as downloads.").
			Params(route.IfNoneMatch).
			ReturnsMedia("*/*"),
	}
}
