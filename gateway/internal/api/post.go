package api

import (
	"context"
	"net/http"
	"slices"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) postRoutes() []route {
	return []route{
		{
			pattern: "GET /api/rooms/{roomId}/messages", summary: "Read a room's timeline, oldest first.",
			handler: write[*pb.ListMessagesResponse](a.listPosts), params: pageParams,
		},
		{
			pattern: "POST /api/rooms/{roomId}/messages", summary: "Post text, images and files. With a JEV_ error the post is kept, but has no responder.",
			handler: reply(a.sendPost), params: []param{idempotencyKey}, maxBody: maxSendBytes, form: true,
		},
		{pattern: "GET /api/rooms/{roomId}/messages/{messageId}", summary: "Read one post.", handler: call(a.posts.GetPost)},
		{pattern: "POST /api/rooms/{roomId}/messages/{messageId}/responders", summary: "Ask members to answer a stored post.", handler: call(a.posts.PickResponders)},
		{pattern: "GET /api/rooms/{roomId}/export", summary: "Download a room's whole timeline.", handler: write[*pb.Export](a.exportRoom)},
		{pattern: "GET /api/rooms/{roomId}/queue", summary: "List the deliveries of a room's posts that have not ended.", handler: reply(a.roomQueue)},
	}
}

func (a *api) sendPost(r *http.Request, request *pb.SendPostRequest) (sent *pb.SendPostResponse, err error) {
	if request.IdempotencyKey, err = checkSend(r, request.GetMessage()); err != nil {
		return nil, err
	}
	sent, err = a.posts.SendPost(r.Context(), request)
	// Clients that do not read a post's routing would otherwise wait for an answer that never comes.
	if failure := sent.GetReceipt().GetRoutingError(); failure != nil {
		// Not 502, for which a proxy may put in a page of its own.
		return nil, fault.Failed(failure.GetCode(), "%s The post is kept; pick a member to answer it.", failure.GetMessage())
	}
	return sent, err
}

func (a *api) listPosts(x exchange, request *pb.ListPostsRequest) error {
	found, err := a.posts.ListPosts(x.r.Context(), request)
	if err == nil {
		servePage(x, found.GetPage(), a.postsAfter(request.GetRoomId()))
	}
	return err
}

func (a *api) exportRoom(x exchange, request *pb.GetRoomRequest) error {
	request.OmitAvatar = true
	found, err := a.rooms.GetRoom(x.r.Context(), request)
	if err != nil {
		return err
	}
	room := found.GetRoom()
	return export(x, &pb.ExportTarget{Kind: "rooms", Id: room.GetId(), Name: room.GetProfile().GetName()}, a.postsAfter(room.GetId()))
}

func (a *api) postsAfter(roomID string) pager {
	return func(ctx context.Context, after string) (*pb.ListMessagesResponse, error) {
		found, err := a.posts.ListPosts(ctx, &pb.ListPostsRequest{RoomId: roomID, After: after, FromStart: true})
		return found.GetPage(), err
	}
}

func (a *api) roomQueue(r *http.Request, request *pb.GetRoomRequest) (*pb.ListQueueResponse, error) {
	request.OmitAvatar = true
	if _, err := a.rooms.GetRoom(r.Context(), request); err != nil {
		return nil, err
	}
	queue, err := a.messages.ListQueue(r.Context(), new(pb.ListQueueRequest))
	elsewhere := func(item *pb.QueueItem) bool { return item.GetContextId() != request.GetRoomId() }
	return &pb.ListQueueResponse{Items: slices.DeleteFunc(queue.GetItems(), elsewhere)}, err
}
