package api

import (
	"net/http"

	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) roomRoutes() []route {
	return []route{
		{pattern: "GET /api/rooms", summary: "List the rooms, by id.", handler: reply(a.listRooms), params: []param{avatarParam}},
		{pattern: "POST /api/rooms", summary: "Create a room. Only the name is required.", handler: call(a.rooms.CreateRoom), status: http.StatusCreated},
		{pattern: "GET /api/rooms/{roomId}", summary: "Read a room.", handler: reply(a.getRoom), params: []param{avatarParam}},
		{pattern: "PATCH /api/rooms/{roomId}", summary: "Change the fields that are sent. Other keys are refused.", handler: call(a.rooms.UpdateRoom)},
		{pattern: "DELETE /api/rooms/{roomId}", summary: "Move a room to the trash.", handler: call(a.rooms.DeleteRoom), status: http.StatusNoContent},
		{pattern: "GET /api/trash/rooms", summary: "List the deleted rooms, newest first.", handler: call(a.rooms.ListDeletedRooms)},
		{pattern: "POST /api/rooms/{roomId}/restore", summary: "Bring a room back from the trash.", handler: call(a.rooms.RestoreRoom)},
		{
			pattern: "GET /api/rooms/{roomId}/avatar", summary: "Read a room's avatar.",
			handler: media(imageType, a.serveRoomAvatar), params: []param{versionParam, ifNoneMatch},
		},
	}
}

// listRooms fetches each avatar by itself, as listBots does.
func (a *api) listRooms(r *http.Request, request *pb.ListRoomsRequest) (*pb.ListRoomsResponse, error) {
	list, err := a.rooms.ListRooms(r.Context(), request)
	if err != nil || omitsAvatar(r) {
		return list, err
	}
	for _, summary := range list.GetRooms() {
		room := summary.GetRoom()
		if room.GetAvatarVersion() == "" {
			continue
		}
		found, err := a.rooms.GetRoomAvatar(r.Context(), &pb.GetRoomAvatarRequest{RoomId: room.GetId()})
		if err != nil && !fault.Is(err, httpio.CodeAvatarNotFound) && !fault.Is(err, "ROOM_NOT_FOUND") {
			return nil, err
		}
		room.Profile.Avatar, room.AvatarVersion = dataURL(found.GetAvatar()), found.GetAvatar().GetVersion()
	}
	return list, nil
}

func (a *api) getRoom(r *http.Request, request *pb.GetRoomRequest) (*pb.GetRoomResponse, error) {
	request.OmitAvatar = omitsAvatar(r)
	return a.rooms.GetRoom(r.Context(), request)
}

func (a *api) serveRoomAvatar(x exchange, request *pb.GetRoomAvatarRequest) error {
	found, err := a.rooms.GetRoomAvatar(x.r.Context(), request)
	return httpio.ServeAvatar(x.w, x.r, found.GetAvatar(), err)
}
