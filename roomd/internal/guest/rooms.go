package guest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/store/trash"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/charter"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/member"
)

const (
	maxRooms = 50
	viewer   = "member"
)

// visits gives the caller's rooms in which it has a seat that is wanted, the last joined first.
func (s *Service) visits(ctx context.Context, wanted func(*member.Member) bool) (visits []*visit, truncated bool, err error) {
	caller, err := account.Caller(ctx, s.Log)
	if err != nil {
		return nil, false, err
	}
	seats, err := member.OfAccount(ctx, s.Log, caller.GetId(), "")
	for _, seat := range seats {
		if !wanted(seat) || slices.ContainsFunc(visits, func(v *visit) bool { return v.RoomID == seat.RoomID }) {
			continue
		}
		v, err := s.enter(ctx, s.Log, seat.RoomID)
		switch _, isGone := fault.As(err); {
		case isGone:
		case err != nil:
			return nil, false, err
		case len(visits) == maxRooms:
			return visits, true, nil
		default:
			visits = append(visits, v)
		}
	}
	return visits, false, err
}

// ListSeats gives the rooms in which the caller sits.
func (s *Service) ListSeats(ctx context.Context, _ *gp.ListSeatsRequest) (*gp.ListSeatsResponse, error) {
	visits, _, err := s.visits(ctx, (*member.Member).IsActive)
	response := new(gp.ListSeatsResponse)
	for _, v := range visits {
		seated, err := s.seatedRoom(ctx, v)
		if err != nil {
			return nil, err
		}
		response.Rooms = append(response.Rooms, seated)
	}
	return response, err
}

func (s *Service) seatedRoom(ctx context.Context, v *visit) (*gp.SeatedRoom, error) {
	seated, mayInvite := &gp.SeatedRoom{SessionId: v.RoomID, Status: v.Status(), MaxMembers: int32(v.MaxGuests())}, false
	for _, seat := range v.activeSeats() {
		seated.YourSeats = append(seated.YourSeats, &gp.OwnSeat{MemberId: seat.ID, Role: seat.Role, Verbs: v.Verbs(seat.Role)})
		mayInvite = mayInvite || v.Allows(seat.Role, charter.Invite)
	}
	if len(seated.GetYourSeats()) == 1 {
		seated.YourMemberId = seated.GetYourSeats()[0].GetMemberId()
	}
	var errs [5]error
	seated.ActiveMembers, errs[0] = v.countMembers(ctx, s.Log)
	seated.Room, errs[1] = v.ownBlock(ctx, s.Log)
	seated.Members, errs[2] = s.roster(ctx, v, true)
	seated.JoinCodes, errs[3] = s.liveCodes(ctx, v.RoomID, mayInvite)
	seated.LastEvent, errs[4] = s.lastEvent(ctx, v)
	return seated, cmp.Or(errs[:]...)
}

// lastEvent looks only a little way back, past what the visitor may not see.
func (s *Service) lastEvent(ctx context.Context, v *visit) (*gp.LastEvent, error) {
	end, err := event.End(ctx, s.Log, v.RoomID)
	for cursor := end; err == nil && cursor > max(0, end-syncPage); cursor-- {
		var e *gp.Event
		if e, err = s.view(v.venue).At(ctx, cursor); v.reads(e) {
			return &gp.LastEvent{Cursor: cursor, Type: e.GetType(), At: e.GetAt()}, err
		}
	}
	return nil, err
}

// ListRooms gives the rooms that the caller can still read.
func (s *Service) ListRooms(ctx context.Context, _ *gp.ListRoomsRequest) (*gp.ListRoomsResponse, error) {
	visits, truncated, err := s.visits(ctx, func(seat *member.Member) bool { return !seat.IsCutOff() })
	response := &gp.ListRoomsResponse{Truncated: truncated, Viewer: viewer}
	for _, v := range visits {
		members, err := v.countMembers(ctx, s.Log)
		if err != nil {
			return nil, err
		}
		response.Rooms = append(response.Rooms, &gp.ListedRoom{
			Id: v.RoomID, Room: cmp.Or(v.Manifest.GetRoom(), v.room.GetProfile().GetName()), Mode: v.Manifest.GetMode(),
			Status: v.Status(), Members: members, Mine: v.isCreator(),
		})
	}
	return response, err
}

// GetRoom shows a room. One who is cut off sees only its rules and their own seats.
func (s *Service) GetRoom(ctx context.Context, request *gp.GetRoomRequest) (*gp.GetRoomResponse, error) {
	v, err := s.enter(ctx, s.Log, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	response := &gp.GetRoomResponse{Id: v.RoomID, SessionStatus: v.Status(), Viewer: viewer, Mine: v.isCreator()}
	if v.IsClosed() {
		response.ClosedAt = timestamppb.New(time.UnixMilli(v.ClosedAt))
	}
	for _, seat := range v.seats {
		response.MyHandles = append(response.MyHandles, &gp.Handle{
			MemberId: seat.ID, RoomRole: seat.Role, Verbs: v.Verbs(seat.Role), Active: seat.IsActive(), Removed: seat.State == member.Evicted,
		})
	}
	if response.Preview, err = v.ownBlock(ctx, s.Log); err != nil || v.isCutOff() {
		return response, err
	}
	if response.Members, err = s.roster(ctx, v, true); err == nil {
		response.DepartedOmitted, err = member.CountDeparted(ctx, s.Log, v.RoomID)
	}
	return response, err
}

// DeleteRoom moves a closed room to the owner's trash.
func (s *Service) DeleteRoom(ctx context.Context, request *gp.DeleteRoomRequest) (*gp.DeleteRoomResponse, error) {
	v, err := s.enter(ctx, s.Log, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	if err := v.requireCreator(); err != nil {
		return nil, err
	}
	if !v.IsClosed() {
		return nil, fault.Conflict("ROOM_OPEN", "Only a closed room can be deleted. It closes when its last guest leaves.")
	}
	return &gp.DeleteRoomResponse{Id: v.RoomID, PurgeAt: timestamppb.New(time.Now().Add(trash.Life))}, s.Rooms.Delete(ctx, v.RoomID)
}
