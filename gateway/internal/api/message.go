package api

import (
	"bytes"
	"log/slog"
	"mime"
	"net/http"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/frontdoor"
	"bellteam/internal/text"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// maxSendBytes fits within the 100 MB that Cloudflare passes.
	maxSendBytes = 96 << 20
	maxKeyBytes  = 255
	exportFormat = "bellteam.conversation.v1"
	// itemTimeout is how long a client may take over one item of a long answer.
	itemTimeout = time.Minute
)

var idempotencyKey = header("Idempotency-Key", "A repeat with the same key gives the first result and sends nothing.")

func (a *api) messageRoutes() []route {
	return []route{
		{
			pattern: "GET /api/bots/{botId}/messages", summary: "Read a bot's timeline, oldest first.",
			handler: write[*pb.ListMessagesResponse](a.listMessages),
			params: []param{
				query("limit", "10 unless given, and held within 1 to 200."),
				query("before", "An item's id: gives the page before it. An unknown id is ignored."),
				query("after", "An item's id: gives everything later, whatever the limit. An unknown id gives the newest page."),
			},
		},
		{
			pattern: "POST /api/bots/{botId=target}/messages", summary: "Send text and images. Answers once the CLI has taken them.",
			handler: reply(a.sendMessage), params: []param{idempotencyKey}, maxBody: maxSendBytes,
		},
		{pattern: "GET /api/bots/{botId}/messages/{messageId}", summary: "Read one item.", handler: call(a.messages.GetMessage)},
		{pattern: "POST /api/bots/{botId}/messages/{messageId}/resend", summary: "Send a failed message again, as a new one.", handler: call(a.messages.ResendMessage)},
		{pattern: "GET /api/bots/{botId}/export", summary: "Download a bot's whole timeline.", handler: write[*pb.Export](a.export)},
		{pattern: "GET /api/bots/{botId}/queue", summary: "List a bot's deliveries that have not ended.", handler: call(a.messages.ListQueue)},
		{pattern: "GET /api/queue", summary: "List all deliveries that have not ended.", handler: call(a.messages.ListQueue)},
	}
}

func (a *api) sendMessage(r *http.Request, request *pb.SendMessageRequest) (*pb.SendMessageResponse, error) {
	key := r.Header.Get(idempotencyKey.name)
	if len(key) > maxKeyBytes || !utf8.ValidString(key) {
		return nil, fault.Invalid("IDEMPOTENCY_KEY_INVALID", "Idempotency-Key must be text of at most %d bytes, such as a UUID.", maxKeyBytes)
	}
	request.IdempotencyKey = key
	// deliverd checks this too, but should not have to receive 96 MiB in order to refuse it.
	if _, err := text.Message(request.GetMessage(), true); err != nil {
		return nil, err
	}
	return a.messages.SendMessage(r.Context(), request)
}

func (a *api) listMessages(x exchange, request *pb.ListMessagesRequest) error {
	page, err := a.messages.ListMessages(x.r.Context(), request)
	switch {
	case err != nil:
		return err
	case request.GetAfter() != "" && page.GetHasNewer():
		a.streamItems(x, new(pb.ListMessagesResponse), request.GetBotId(), page)
	default:
		frontdoor.Reply(x.w, http.StatusOK, page)
	}
	return nil
}

func (a *api) export(x exchange, request *pb.GetBotRequest) error {
	request.OmitAvatar = true
	found, err := a.bots.GetBot(x.r.Context(), request)
	if err != nil {
		return err
	}
	bot := found.GetBot()
	page, err := a.messages.ListMessages(x.r.Context(), &pb.ListMessagesRequest{BotId: bot.GetId(), FromStart: true})
	if err != nil {
		return err
	}
	x.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": "bellteam-" + bot.GetId() + ".json"}))
	a.streamItems(x, &pb.Export{
		Format:     exportFormat,
		ExportedAt: timestamppb.Now(),
		Target:     &pb.ExportTarget{Kind: "bots", Id: bot.GetId(), Name: bot.GetProfile().GetName()},
	}, bot.GetId(), page)
	return nil
}

// streamItems writes envelope with its last list, which is empty, filled from page and all later
// pages. It holds one page at a time. A failure cuts the connection, so that half a history cannot
// pass for a whole one.
func (a *api) streamItems(x exchange, envelope proto.Message, botID string, page *pb.ListMessagesResponse) {
	ctx, control := x.r.Context(), http.NewResponseController(x.w)
	send := func(parts ...[]byte) {
		_ = control.SetWriteDeadline(time.Now().Add(itemTimeout))
		for _, part := range parts {
			if _, err := x.w.Write(part); err != nil {
				panic(http.ErrAbortHandler)
			}
		}
	}
	outline := wire.Marshal(envelope)
	inside := bytes.LastIndex(outline, []byte("[]")) + 1
	frontdoor.SetJSON(x.w)
	send(outline[:inside])
	var comma []byte
	for {
		var last string
		for _, item := range page.GetItems() {
			send(comma, wire.Marshal(item))
			comma, last = []byte(","), item.GetId()
		}
		if !page.GetHasNewer() {
			break
		}
		var err error
		if page, err = a.messages.ListMessages(ctx, &pb.ListMessagesRequest{BotId: botID, After: last}); err != nil {
			slog.WarnContext(ctx, "a long answer was cut off", "code", fault.From(err).Code)
			panic(http.ErrAbortHandler)
		}
	}
	send(outline[inside:])
}
