package api

import (
	"context"
	"net/http"
	"unicode/utf8"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// maxSendBytes fits within the 100 MB that Cloudflare passes.
	maxSendBytes = 96 << 20
	maxKeyBytes  = 255
)

var idempotencyKey = header("Idempotency-Key", "A repeat with the same key gives the first result and sends nothing.")

func (a *api) messageRoutes() []route {
	return []route{
		{
			pattern: "GET /api/bots/{botId}/messages", summary: "Read a bot's timeline, oldest first.",
			handler: write[*pb.ListMessagesResponse](a.listMessages),
			params:  pageParams,
		},
		{
			pattern: "POST /api/bots/{botId=target}/messages", summary: "Send text, images and files. Answers once the CLI has taken them.",
			handler: reply(a.sendMessage), params: []param{idempotencyKey}, maxBody: maxSendBytes, form: true,
		},
		{pattern: "GET /api/bots/{botId}/messages/{messageId}", summary: "Read one item.", handler: call(a.messages.GetMessage)},
		{pattern: "POST /api/bots/{botId}/messages/{messageId}/resend", summary: "Send a failed message again, as a new one.", handler: call(a.messages.ResendMessage)},
		{pattern: "GET /api/bots/{botId}/export", summary: "Download a bot's whole timeline.", handler: write[*pb.Export](a.exportBot)},
		{pattern: "GET /api/bots/{botId}/queue", summary: "List a bot's deliveries that have not ended.", handler: call(a.messages.ListQueue)},
		{pattern: "GET /api/queue", summary: "List all deliveries that have not ended.", handler: call(a.messages.ListQueue)},
	}
}

// checkSend gives the idempotency key of a send that is worth passing on.
func checkSend(r *http.Request, message string) (string, error) {
	key := r.Header.Get(idempotencyKey.name)
	if len(key) > maxKeyBytes || !utf8.ValidString(key) {
		return "", fault.Invalid("IDEMPOTENCY_KEY_INVALID", "Idempotency-Key must be text of at most %d bytes, such as a UUID.", maxKeyBytes)
	}
	// The daemon checks this too, but should not have to receive 96 MiB in order to refuse it.
	_, err := text.Message(message, true)
	return key, err
}

func (a *api) sendMessage(r *http.Request, request *pb.SendMessageRequest) (_ *pb.SendMessageResponse, err error) {
	if request.IdempotencyKey, err = checkSend(r, request.GetMessage()); err != nil {
		return nil, err
	}
	return a.messages.SendMessage(r.Context(), request)
}

func (a *api) listMessages(x exchange, request *pb.ListMessagesRequest) error {
	page, err := a.messages.ListMessages(x.r.Context(), request)
	if err == nil {
		servePage(x, page, a.messagesAfter(request.GetBotId()))
	}
	return err
}

func (a *api) exportBot(x exchange, request *pb.GetBotRequest) error {
	request.OmitAvatar = true
	found, err := a.bots.GetBot(x.r.Context(), request)
	if err != nil {
		return err
	}
	bot := found.GetBot()
	return export(x, &pb.ExportTarget{Kind: "bots", Id: bot.GetId(), Name: bot.GetProfile().GetName()}, a.messagesAfter(bot.GetId()))
}

func (a *api) messagesAfter(botID string) pager {
	return func(ctx context.Context, after string) (*pb.ListMessagesResponse, error) {
		return a.messages.ListMessages(ctx, &pb.ListMessagesRequest{BotId: botID, After: after, FromStart: true})
	}
}
