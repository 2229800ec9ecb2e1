package tools

import (
	"context"
	"path/filepath"

	"bellteam/internal/content/blob"
	pb "bellteam/proto/bellteam/v1"
)

func (t *tools) surfaceTools() []tool {
	surface := pb.NewSurfaceServiceClient(t.Roomd)
	return []tool{
		{
			name: "read_surface", description: "Read a room's canvas. Blobs are in ../../rooms/<roomId>/blobs/.",
			args:    []arg{roomID, optional("window", "newest, unframed, frame:N or key:K"), optional("next", "")},
			handler: call(surface.ReadSurface), quotesGuests: true,
		},
		{
			name: "write_surface", description: "Replace an item on a room's canvas; with no kind, move it.",
			args: []arg{
				roomID, required("key", ""), optional("kind", "text, link, diagram (Mermaid), html, image, file, shape, connector or frame"),
				optional("title", ""), optional("body", ""), optional("file", "Path"), optional("ends", ""), optional("shape", ""),
				optional("placement", ""), optional("frame", ""), optional("remove", ""), optional("restore", "A cursor"),
			},
			handler: reply(func(ctx context.Context, args *pb.WriteSurfaceArguments) (*pb.WriteSurfaceResponse, error) {
				return writeSurface(ctx, surface, args)
			}),
		},
	}
}

func writeSurface(ctx context.Context, surface pb.SurfaceServiceClient, args *pb.WriteSurfaceArguments) (*pb.WriteSurfaceResponse, error) {
	if path := args.GetFile(); path != "" && args.GetItem() != nil {
		added, err := surface.AddBlob(ctx, &pb.AddBlobRequest{RoomId: args.GetRoomId(), Path: path, Name: filepath.Base(path), Type: blob.Claim(path)})
		if err != nil {
			return nil, err
		}
		args.Item.Blob = &pb.BlobRef{Id: added.GetBlob().GetId()}
	}
	batch := &pb.SurfaceBatch{Items: []*pb.SurfaceWrite{args.GetItem()}}
	return surface.WriteSurface(ctx, &pb.WriteSurfaceRequest{RoomId: args.GetRoomId(), Batch: batch})
}
