package api

import (
	"bytes"
	"context"
	"log/slog"
	"mime"
	"net/http"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	exportFormat = "bellteam.conversation.v1"
	// itemTimeout is how long a client may take over one item of a long answer.
	itemTimeout = time.Minute
)

var pageParams = []param{
	query("limit", "10 unless given, and held within 1 to 200."),
	query("before", "An item's id: gives the page before it. An unknown id is ignored."),
	query("after", "An item's id: gives everything later, whatever the limit. An unknown id gives the newest page."),
	query("around", "An item's id: gives that item, with up to `limit` on each side."),
}

// A pager gives the page of a bot's or a room's timeline that follows an item, or its first for "".
type pager func(ctx context.Context, after string) (*pb.ListMessagesResponse, error)

// servePage answers with a page. One that was read forwards goes on to the end of the timeline.
func servePage(x exchange, page *pb.ListMessagesResponse, next pager) {
	if page.GetHasNewer() {
		streamItems(x, new(pb.ListMessagesResponse), page, next)
	} else {
		httpio.Reply(x.w, http.StatusOK, page)
	}
}

func export(x exchange, target *pb.ExportTarget, next pager) error {
	page, err := next(x.r.Context(), "")
	if err != nil {
		return err
	}
	x.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": "bellteam-" + target.GetId() + ".json"}))
	streamItems(x, &pb.Export{Format: exportFormat, ExportedAt: timestamppb.Now(), Target: target}, page, next)
	return nil
}

// streamItems writes envelope with its last list, which is empty, filled from page and all later
// pages. It holds one page at a time. A failure cuts the connection, so that half a history cannot
// pass for a whole one.
func streamItems(x exchange, envelope proto.Message, page *pb.ListMessagesResponse, next pager) {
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
	httpio.SetJSON(x.w)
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
		if page, err = next(ctx, last); err != nil {
			slog.WarnContext(ctx, "a long answer was cut off", "code", fault.From(err).Code)
			panic(http.ErrAbortHandler)
		}
	}
	send(outline[inside:])
}
