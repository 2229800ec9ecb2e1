package people

import (
	"context"
	"slices"

	"bellteam/internal/fault"
	"bellteam/internal/timeline/paging"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/bellman"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/room"
	"bellteam/roomd/internal/timeline"
)

func (s Service) postsOf(a *room.Access) paging.Timeline { return timeline.ForAccount(s.Log, a) }

func (s Service) ReadPosts(ctx context.Context, request *gp.ReadPostsRequest) (*gp.ReadPostsResponse, error) {
	a, err := s.Rooms.EnterReading(ctx, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	a.Acting().Touch(ctx, s.Log)
	page, err := s.postsOf(a).Page(ctx, paging.Request{
		Limit:  request.Limit,
		Before: request.GetBefore(),
		After:  request.GetAfter(),
		Around: request.GetAround(),
	})
	if err != nil {
		return nil, err
	}
	for i, post := range page.GetItems() {
		shown := showWords(a, post)
		shown.Post = showAnswering(a, post)
		if shown.Quote, err = s.showQuote(ctx, a, post.GetQuote()); err != nil {
			return nil, err
		}
		page.Items[i] = shown
	}
	return &gp.ReadPostsResponse{Page: page}, nil
}

func (s Service) WritePost(ctx context.Context, request *gp.WritePostRequest) (*gp.WritePostResponse, error) {
	cursor, err := s.Sender.Post(ctx, request)
	return &gp.WritePostResponse{Cursor: cursor}, err
}

// showWords gives who said what. It builds a new item, so that a field which posts get later stays the owner's.
func showWords(a *room.Access, post *pb.Item) *pb.Item {
	shown := &pb.Item{
		Id:       post.GetId(),
		Kind:     post.GetKind(),
		At:       post.GetAt(),
		Sequence: post.GetSequence(),
		Sender:   showSender(a, post, post.GetSender()),
	}
	// The request that this post repeats may be from before the account joined.
	if post.GetPost().GetGuest().GetType() != event.ActionRequest {
		shown.Message = post.GetMessage()
	}
	if _, err := a.Membership(post.GetSender().GetId()); err == nil {
		shown.IdempotencyKey = post.GetIdempotencyKey()
	}
	nextURL := func() string {
		place := len(shown.GetImageUrls()) + len(shown.GetFiles()) + 1
		return "/api/rooms/" + a.ID + "/blobs/" + bellman.AttachmentID(post.GetSequence(), place)
	}
	for range post.GetImageUrls() {
		shown.ImageUrls = append(shown.ImageUrls, nextURL())
	}
	for _, file := range post.GetFiles() {
		shown.Files = append(shown.Files, &pb.Attachment{Name: file.GetName(), Size: file.GetSize(), Url: nextURL()})
	}
	return shown
}

// showSender gives a bot its full name for a team's people, who know the owner's name anyway.
func showSender(a *room.Access, post *pb.Item, sender *pb.Identity) *pb.Identity {
	shown := &pb.Identity{Id: sender.GetId(), Name: directory.Label(sender)}
	if directory.IsBot(sender.GetId()) && a.IsByTeam() {
		shown.Name = directory.FullName(sender, post.GetPost().GetRoom().GetOwner())
	}
	return shown
}

// showAnswering says which bots answer a post and which it may not wake. Why a delivery waits or fails is left out.
func showAnswering(a *room.Access, post *pb.Item) *pb.Post {
	whole := post.GetPost()
	responders := whole.GetRouting().GetResponders()
	shown := &pb.Post{
		Schema:   whole.GetSchema(),
		Room:     &pb.RoomSnapshot{Id: a.ID},
		Routing:  &pb.Routing{Status: whole.GetRouting().GetStatus(), Responders: responders},
		Mentions: whole.GetMentions(),
	}
	for _, bot := range whole.GetRoom().GetMembers() {
		shown.Room.Members = append(shown.Room.Members, showSender(a, post, bot))
	}
	for _, delivery := range whole.GetDeliveries() {
		if slices.Contains(responders, delivery.GetTarget()) {
			shown.Deliveries = append(shown.Deliveries, &pb.MemberDelivery{
				Target:   delivery.GetTarget(),
				Delivery: delivery.GetDelivery(),
				ReplyId:  delivery.GetReplyId(),
				NoReply:  delivery.GetNoReply(),
			})
		}
	}
	if shown.Guest = whole.GetGuest(); shown.GetGuest() != nil {
		shown.Guest.Payload = nil
		// A host stays silent by its room's rules, whatever its permissions.
		shown.Guest.AsleepIds = slices.DeleteFunc(shown.Guest.AsleepIds, func(id string) bool { return id == a.HostID })
	}
	return shown
}

// showQuote drops where a message was forwarded from, and a reply's quote of a post that the account may not read.
func (s Service) showQuote(ctx context.Context, a *room.Access, quote *pb.Quote) (*pb.Quote, error) {
	if quote == nil {
		return nil, nil
	}
	shown := &pb.Quote{
		Sender:     &pb.Identity{Id: quote.GetSender().GetId(), Name: directory.Label(quote.GetSender())},
		Text:       quote.GetText(),
		Forwarded:  quote.GetForwarded(),
		ImageCount: quote.GetImageCount(),
		FileCount:  quote.GetFileCount(),
	}
	if quote.GetForwarded() {
		if directory.IsBot(quote.GetSender().GetId()) {
			shown.Sender.Id = "" // It need not be a bot of this room.
		}
		return shown, nil
	}
	original, err := s.postsOf(a).Get(ctx, quote.GetMessageId())
	if fault.Is(err, paging.CodeNotFound) || original.GetPost().GetGuest().GetType() == event.ActionRequest {
		return nil, nil
	}
	shown.MessageId = quote.GetMessageId()
	return shown, err
}
