package tools

import (
	"context"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/untrusted"
	pb "bellteam/proto/bellteam/v1"
)

var roomID = required("roomId", "")

func (t *tools) roomTools() []tool {
	targets := optional("targets", "Members who must answer")
	return []tool{
		{
			name: "respond_to_room", description: "Answer a room's post, once.",
			args: []arg{
				required("action", "reply or silent"), optional("messageId", "The post's message_id"),
				optional("message", ""), optional("image", "File path"), fileArg, targets,
			},
			handler: call(t.posts.RespondToPost),
		},
		{
			name: "sendroommessage", description: "Begin a topic in a room.",
			args:    []arg{required("room", "Id"), required("message", ""), optional("image", "File path"), fileArg, targets},
			handler: reply(t.sendPost),
		},
		{
			name: "list_room_messages", description: "Read a room's posts, paged as list_messages.",
			args: []arg{roomID, optional("limit", ""), optional("before", "")}, handler: reply(t.listPosts),
		},
		{name: "list_rooms", description: "List your rooms.", paged: "rooms", handler: reply(t.listRooms)},
		{name: "get_room", description: "Read a room.", args: []arg{roomID}, handler: reply(t.getRoom)},
		{
			name: "create_room", description: "Create a room, with you as its representative.",
			args: []arg{required("name", ""), required("memberIds", ""), optional("purpose", "")}, handler: roomCall(t.rooms.CreateRoom),
		},
		{
			name: "update_room", description: "Change a room that you represent.",
			args: []arg{
				roomID, optional("name", ""), optional("purpose", ""), optional("representativeId", ""), optional("memberIds", ""),
				optional("status", "active, planning, completed or archived"),
			},
			handler: roomCall(t.rooms.UpdateRoom),
		},
		{name: "delete_room", description: "Move a room that you represent to the trash.", args: []arg{roomID}, handler: call(t.rooms.DeleteRoom)},
		{name: "invite_to_room", description: "Add a bot to a room.", self: true, args: []arg{roomID, botID}, handler: roomCall(t.rooms.InviteToRoom)},
		{name: "leave_room", description: "Take a bot out of a room.", self: true, args: []arg{roomID, botID}, handler: roomCall(t.rooms.LeaveRoom)},
	}
}

// roomCall binds a tool to an RPC that gives a room.
func roomCall[Request proto.Message, Response interface{ GetRoom() *pb.Room }](rpc func(context.Context, Request, ...grpc.CallOption) (Response, error)) handler {
	return reply(func(ctx context.Context, request Request) (*pb.RoomResult, error) {
		response, err := rpc(ctx, request)
		return &pb.RoomResult{Room: showRoom(response.GetRoom())}, err
	})
}

func showRoom(room *pb.Room) *pb.ToolRoom {
	return &pb.ToolRoom{Room: room, HasAvatar: room.GetAvatarVersion() != ""}
}

func (t *tools) getRoom(ctx context.Context, request *pb.GetRoomRequest) (*pb.RoomResult, error) {
	request.OmitAvatar = true
	found, err := t.rooms.GetRoom(ctx, request)
	return &pb.RoomResult{Room: showRoom(found.GetRoom())}, err
}

func (t *tools) listRooms(ctx context.Context, request *pb.ListRoomsRequest) (*pb.RoomsResult, error) {
	list, err := t.rooms.ListRooms(ctx, request)
	result := new(pb.RoomsResult)
	for _, summary := range list.GetRooms() {
		result.Rooms = append(result.Rooms, showRoom(summary.GetRoom()))
	}
	return result, err
}

func (t *tools) sendPost(ctx context.Context, args *pb.SendRoomMessageArguments) (*pb.SendPostResponse, error) {
	return t.posts.SendPost(ctx, &pb.SendPostRequest{RoomId: args.GetRoom(), Message: args.GetMessage(), ImagePath: args.GetImage(), FilePath: args.GetFile(), Targets: args.GetTargets()})
}

func (t *tools) listPosts(ctx context.Context, request *pb.ListPostsRequest) (*pb.MessagesResult, error) {
	found, err := t.posts.ListPosts(ctx, request)
	for _, post := range found.GetPage().GetItems() {
		if post.GetCard() != nil {
			// The members learn that a secret was asked for. Where its file is, only the bot that asked is told.
			post.Card, post.SecretRequest = nil, nil
			continue
		}
		if post.GetPost().GetGuest() != nil {
			// A guest names its own client, so via is its word too.
			post.Message, post.Via = untrusted.Quote(post.GetSender().GetId(), post.GetSender().GetName(), post.GetMessage()), ""
		}
		// Repeated on every post, the room's purpose and everyone's role would fill the page.
		room := post.GetPost().GetRoom()
		room.Purpose = ""
		for _, person := range slices.Concat(room.GetMembers(), post.GetPost().GetTargets(), []*pb.Identity{post.GetSender(), room.GetRepresentative()}) {
			if person != nil {
				person.Role = ""
			}
		}
	}
	return t.fit(found.GetPage().GetItems(), found.GetPage().GetHasMore()), err
}
