package owner

import (
	"context"
	"net/http"
	"slices"

	"bellteam/gateway/internal/route"
	"bellteam/gateway/internal/spool"
	"bellteam/internal/content/text"
	"bellteam/internal/timeline/search"
	pb "bellteam/proto/bellteam/v1"
)

// maxSendBytes fits within the 100 MB that Cloudflare passes.
const maxSendBytes = 96 << 20

func (a *api) messageRoutes() []route.Route {
	return []route.Route{
		route.Write("GET /api/bots/{botId}/messages", a.listMessages).
			Doc("Read a bot's timeline, oldest first.").
			Params(pageParams...).
			Returns(new(pb.ListMessagesResponse)),
		route.Reply("POST /api/bots/{botId=target}/messages", a.sendMessage).
			Doc("Send text, images and files. Answers once the CLI has taken them.").
			Params(route.IdempotencyKey).
			MaxBody(maxSendBytes).
			TakesForm(),
		route.Call("GET /api/bots/{botId}/messages/{messageId}", a.messages.GetMessage).
			Doc("Read one item."),
		route.Call("POST /api/bots/{botId}/messages/{messageId}/resend", a.messages.ResendMessage).
			Doc("Send a failed message again, as a new one."),
		route.Write("GET /api/bots/{botId}/export", a.exportBot).
			Doc("Download a bot's whole timeline.").
			Returns(new(pb.Export)),
		route.Call("GET /api/bots/{botId}/queue", a.messages.ListQueue).
			Doc("List a bot's deliveries that have not ended."),
		route.Call("GET /api/queue", a.messages.ListQueue).
			Doc("List all deliveries that have not ended."),

		route.Call("GET /api/search", search.Everywhere{a.Deliverd, a.Roomd}.Search).
			Doc("Find messages in all chats and rooms, newest first.").
			Query("q", "Words, all of which must match.").
			Query("in", "A bot's or a room's id, to search only there.").
			Query("limit", "20 unless given, and held within 1 to 100.").
			Query("cursor", "The `next` of the page before."),
	}
}

// checkSend refuses a send whose text is invalid, and gives its idempotency key.
func checkSend(r *http.Request, message string) (string, error) {
	// The daemon checks this too, but should not have to receive 96 MiB in order to refuse it.
	_, err := text.Message(message, true)
	return r.Header.Get(route.IdempotencyKey.Name), err
}

func (a *api) sendMessage(r *http.Request, request *pb.SendMessageRequest) (_ *pb.SendMessageResponse, err error) {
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
	return a.messages.SendMessage(r.Context(), request)
}

func (a *api) listMessages(w http.ResponseWriter, r *http.Request, request *pb.ListMessagesRequest) error {
	page, err := a.messages.ListMessages(r.Context(), request)
	if err == nil {
		servePage(w, r, page, a.messagesAfter(request.GetBotId()))
	}
	return err
}

func (a *api) exportBot(w http.ResponseWriter, r *http.Request, request *pb.GetBotRequest) error {
	request.OmitAvatar = true
	found, err := a.bots.GetBot(r.Context(), request)
	if err != nil {
		return err
	}
	bot := found.GetBot()
	target := &pb.ExportTarget{Kind: "bots", Id: bot.GetId(), Name: bot.GetProfile().GetName()}
	return export(w, r, target, a.messagesAfter(bot.GetId()))
}

func (a *api) messagesAfter(botID string) pager {
	return func(ctx context.Context, after string) (*pb.ListMessagesResponse, error) {
		return a.messages.ListMessages(ctx, &pb.ListMessagesRequest{BotId: botID, After: after, FromStart: true})
	}
}
