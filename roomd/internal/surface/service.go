package surface

import (
	"cmp"
	"context"
	"math"
	"os"
	"slices"

	"bellteam/internal/content/attachment"
	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/room"
)

// Service is the surface as the owner and the bots use it. The people's app reads its versions too.
type Service struct {
	Log   *changelog.Log
	Rooms *room.Store
	Blobs Blobs
}

func (s Service) admitWriter(ctx context.Context, roomID string) error {
	a, err := s.Rooms.Enter(ctx, roomID)
	if err != nil {
		return err
	}
	if a.Memberships[0].ID == a.HostID {
		return fault.Forbidden("VERB_MISSING", "A host only talks, and cannot write to the surface.")
	}
	return cmp.Or(a.RequireUnarchived(), a.RequireOpen())
}

func (s Service) ReadSurface(ctx context.Context, request *pb.ReadSurfaceRequest) (*pb.ReadSurfaceResponse, error) {
	if _, err := s.Rooms.Enter(ctx, request.GetRoomId()); err != nil {
		return nil, err
	}
	reader, isBot := Reader{IsLocal: true}, rpc.PrincipalOf(ctx).IsBot()
	if isBot {
		reader.MaxBytes = ModelPage
	}
	block, err := Read(ctx, s.Log, request.GetRoomId(), reader, request.GetWindow(), request.GetNext())
	response := &pb.ReadSurfaceResponse{Surface: block}
	if isBot && (anyUntrusted(block.GetItems()) || anyUntrusted(block.GetFrames())) {
		response.Warning = untrusted.Warning
	}
	return response, err
}

func anyUntrusted[E interface{ GetTrust() string }](entries []E) bool {
	return slices.ContainsFunc(entries, func(entry E) bool { return entry.GetTrust() == trustNone })
}

func (s Service) ListSurfaceChanges(ctx context.Context, request *pb.ListSurfaceChangesRequest) (*pb.ListSurfaceChangesResponse, error) {
	a, err := s.Rooms.EnterReading(ctx, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	sight := a.Widest().Range
	versions, more, err := pageInSight(ctx, s.Log, sight, max(request.GetAfter(), sight.After),
		`INDEXED BY surface_latest JOIN events USING (room_id, cursor)
		WHERE latest AND room_id = ? AND cursor > ? ORDER BY surface_versions.cursor`, a.ID)
	return &pb.ListSurfaceChangesResponse{Versions: versions, More: more}, err
}

func (s Service) ListSurfaceVersions(ctx context.Context, request *pb.ListSurfaceVersionsRequest) (*pb.ListSurfaceVersionsResponse, error) {
	a, err := s.Rooms.EnterReading(ctx, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	sight := a.Widest().Range
	versions, more, err := pageInSight(ctx, s.Log, sight, cmp.Or(request.GetBefore(), math.MaxInt64),
		`JOIN events USING (room_id, cursor)
		WHERE room_id = ? AND key = ? AND cursor > ? AND cursor < ? AND NOT moved ORDER BY surface_versions.cursor DESC`,
		a.ID, request.GetKey(), sight.After)
	return &pb.ListSurfaceVersionsResponse{Versions: versions, More: more}, err
}

func (s Service) WriteSurface(ctx context.Context, request *pb.WriteSurfaceRequest) (*pb.WriteSurfaceResponse, error) {
	if err := s.admitWriter(ctx, request.GetRoomId()); err != nil {
		return nil, err
	}
	who := directory.OwnerForGuests()
	if caller := rpc.PrincipalOf(ctx); caller.IsBot() {
		var err error
		if who, err = s.Rooms.Directory.Bot(ctx, caller.BotID); err != nil {
			return nil, err
		}
	}
	response := &pb.WriteSurfaceResponse{Count: int32(len(request.GetBatch().GetItems()))}
	return response, s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		response.Cursor, err = Write(ctx, tx, request.GetRoomId(), Writer{Author: AuthorOf(who)}, request.GetBatch().GetItems())
		return err
	})
}

func (s Service) AddBlob(ctx context.Context, request *pb.AddBlobRequest) (*pb.AddBlobResponse, error) {
	if err := s.admitWriter(ctx, request.GetRoomId()); err != nil {
		return nil, err
	}
	file, err := s.open(ctx, request.GetPath())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	kept, err := s.Blobs.Add(ctx, request.GetRoomId(), file, request.GetName(), request.GetType())
	return &pb.AddBlobResponse{Blob: kept}, err
}

// open keeps a bot to its own folder. Guests download what is on the surface, so any other path
// would be a way round the cards of a bot that has to ask before it reads.
func (s Service) open(ctx context.Context, path string) (*os.File, error) {
	caller := rpc.PrincipalOf(ctx)
	if !caller.IsBot() {
		return os.Open(path)
	}
	return attachment.OpenWithin(s.Blobs.Root.Workplace(caller.BotID, caller.SeatID), path)
}

func (s Service) GetBlob(ctx context.Context, request *pb.GetBlobRequest) (*pb.GetBlobResponse, error) {
	if _, err := s.Rooms.Enter(ctx, request.GetRoomId()); err != nil {
		return nil, err
	}
	return s.Blobs.Get(ctx, request.GetRoomId(), request.GetBlobId())
}
