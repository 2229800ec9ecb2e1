package owner

import (
	"context"
	"net/http"
	"slices"

	"bellteam/gateway/internal/route"
	"bellteam/gateway/internal/spool"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) postRoutes() []route.Route {
	signals := pb.NewSignalServiceClient(a.Roomd)
	return []route.Route{
		route.Write("GET /api/rooms/{roomId}/messages", a.listPosts).
			Doc("Read a room's timeline, oldest first.").
			Params(pageParams...).
			Returns(new(pb.ListMessagesResponse)),
		route.Reply("POST /api/rooms/{roomId}/messages", a.sendPost).
			Doc("Post text, images and files. With a JEV_ error the post is kept, but has no responder.").
			Params(route.IdempotencyKey).
			MaxBody(maxSendBytes).
			TakesForm(),
		route.Call("GET /api/rooms/{roomId}/messages/{messageId}", a.posts.GetPost).
			Doc("Read one post."),
		route.Call("POST /api/rooms/{roomId}/messages/{messageId}/responders", a.posts.PickResponders).
			Doc("Ask members to answer a stored post."),
		route.Write("GET /api/rooms/{roomId}/export", a.exportRoom).
			Doc("Download a room's whole timeline.").
			Returns(new(pb.Export)),
		route.Reply("GET /api/rooms/{roomId}/queue", a.roomQueue).
			Doc("List the deliveries of a room's posts that have not ended."),

		route.Call("GET /api/signals", signals.ListSignals).
			Doc("List the newest 100 posts that mention the owner, newest first.").
			Query("unread", "true for only those not yet read."),
		route.Call("POST /api/signals/read", signals.MarkSignalsRead).
			Doc("Mark signals as read.").
			Status(http.StatusNoContent),
	}
}

func (a *api) sendPost(r *http.Request, request *pb.SendPostRequest) (sent *pb.SendPostResponse, err error) {
	if request.IdempotencyKey, err = checkSend(r, request.GetMessage()); err != nil {
		return nil, err
	}
	uploads := spool.Batch{Dir: a.Root.Spool()}
	defer uploads.Remove()
	forwarded, err := a.fetchForwarded(r.Context(), request, &uploads)
	if err != nil {
		return nil, err
	}
	request.Forwarded = forwarded.quote
	request.Images = slices.Concat(forwarded.images, request.GetImages())
	request.Files = slices.Concat(forwarded.files, request.GetFiles())
	sent, err = a.posts.SendPost(r.Context(), request)
	// Clients that do not read a post's routing would otherwise wait for an answer that never comes.
	if failure := sent.GetReceipt().GetRoutingError(); failure != nil {
		// Not 502, for which a proxy may put in a page of its own.
		return nil, fault.Failed(failure.GetCode(), "%s The post is kept; pick a member to answer it.", failure.GetMessage())
	}
	return sent, err
}

func (a *api) listPosts(w http.ResponseWriter, r *http.Request, request *pb.ListPostsRequest) error {
	found, err := a.posts.ListPosts(r.Context(), request)
	if err == nil {
		servePage(w, r, found.GetPage(), a.postsAfter(request.GetRoomId()))
	}
	return err
}

func (a *api) exportRoom(w http.ResponseWriter, r *http.Request, request *pb.GetRoomRequest) error {
	request.OmitAvatar = true
	found, err := a.rooms.GetRoom(r.Context(), request)
	if err != nil {
		return err
	}
	room := found.GetRoom()
	target := &pb.ExportTarget{Kind: "rooms", Id: room.GetId(), Name: room.GetProfile().GetName()}
	return export(w, r, target, a.postsAfter(room.GetId()))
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
