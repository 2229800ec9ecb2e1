package event

import (
	"context"
	"database/sql"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/store/sqlite"
	"bellteam/internal/timeline/speaker"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/resident"
)

const (
	// ActionRequest is the type of an event, and of the post that takes an approved one to its bot.
	ActionRequest = "action_request"
	// HostSchedule marks the post that tells a room's host to ask. It follows its heartbeat in the log.
	HostSchedule = "heartbeat"

	// maxPageBytes ends a page early, since a post can be a megabyte.
	maxPageBytes = 256 << 10
)

// A View reads a room's log as guests see it: posts are messages, and cards and what the scheduler
// tells bots are left out.
type View struct {
	DB     sqlite.Querier
	RoomID string
	// Bot introduces a bot that has joined or left. Without it, such events are left out.
	Bot func(ctx context.Context, id string) *gp.Member
}

// A Page is a stretch of the log.
type Page struct {
	Events []*gp.Event
	// Cursor is where the stretch ends, which may be an event that is left out.
	Cursor int64
	More   bool
}

type row struct {
	cursor, at int64
	kind       string
	forGuests  bool
	body       []byte
}

// After gives up to limit events that follow a cursor.
func (v View) After(ctx context.Context, cursor int64, limit int) (Page, error) {
	rows, err := sqlite.All(ctx, v.DB, func(rows *sql.Rows) (r row, err error) {
		err = rows.Scan(&r.cursor, &r.at, &r.kind, &r.forGuests, &r.body)
		return r, err
	}, `SELECT cursor, at, type, for_guests, body FROM events WHERE room_id = ? AND cursor > ? ORDER BY cursor LIMIT ?`, v.RoomID, cursor, limit+1)
	page, size := Page{Cursor: cursor}, 0
	for i, r := range rows {
		if page.More = i == limit || size > maxPageBytes; page.More {
			break
		}
		e, err := v.show(ctx, r)
		if err != nil {
			return page, err
		}
		if page.Cursor = r.cursor; e != nil {
			e.Cursor, e.At = r.cursor, timestamppb.New(time.UnixMilli(r.at))
			page.Events, size = append(page.Events, e), size+len(e.GetPayload().GetText())
		}
	}
	return page, err
}

// At gives the event at a cursor, or nil.
func (v View) At(ctx context.Context, cursor int64) (*gp.Event, error) {
	page, err := v.After(ctx, cursor-1, 1)
	if len(page.Events) == 0 || page.Events[0].GetCursor() != cursor {
		return nil, err
	}
	return page.Events[0], err
}

// show gives nil for an event that is not for guests.
func (v View) show(ctx context.Context, r row) (*gp.Event, error) {
	switch {
	case r.forGuests:
		e := new(gp.Event)
		return e, proto.Unmarshal(r.body, e)
	case r.kind == TypeSurface:
		return showSurfaceVersion(r.body)
	case r.kind == typePost:
		post := new(pb.Item)
		if err := proto.Unmarshal(r.body, post); err != nil {
			return nil, err
		}
		post.Sequence = r.cursor
		return v.showPost(ctx, post)
	case v.Bot != nil && (r.kind == typeMemberJoined || r.kind == typeMemberLeft):
		membership := new(pb.Membership)
		err := proto.Unmarshal(r.body, membership)
		bot := v.Bot(ctx, membership.GetMemberId())
		payload := map[string]any{"label": bot.GetLabel()}
		if r.kind == typeMemberJoined {
			payload = map[string]any{"member": bot, "brief": nil}
		}
		return &gp.Event{Type: r.kind, From: &gp.Sender{MemberId: bot.GetMemberId(), Label: bot.GetLabel()}, Payload: wire.JSON(payload)}, err
	default:
		return nil, nil
	}
}

func (v View) showPost(ctx context.Context, post *pb.Item) (*gp.Event, error) {
	e := &gp.Event{Type: "message", From: &gp.Sender{MemberId: post.GetSender().GetId(), Label: resident.Label(post.GetSender())}}
	switch mark := post.GetPost().GetGuest(); {
	case post.GetSender().GetId() == speaker.Scheduler, mark.GetType() == ActionRequest:
		return nil, nil
	case mark != nil:
		e.Type, e.Payload, e.RefId = mark.GetType(), mark.GetPayload(), mark.GetRefId()
		return e, nil
	}
	payload := map[string]any{"text": post.GetMessage()}
	if attached := showAttachments(post); len(attached) > 0 {
		payload["attachments"] = attached
	}
	question, err := readPost(ctx, v.DB, `events WHERE id = ?`, post.GetPost().GetResponseTo())
	switch asked := question.GetPost(); {
	case asked.GetSchedule().GetId() == HostSchedule:
		payload["kind"], payload["tick"] = "question", question.GetSequence()-1
	case asked.GetGuest().GetType() == ActionRequest:
		e.RefId = asked.GetGuest().GetRefId()
	case question != nil:
		e.RefId = strconv.FormatInt(question.GetSequence(), 10)
		// Only a host is the target of a guest's message.
		if asked.GetGuest() != nil && len(asked.GetTargets()) > 0 {
			payload["kind"] = "answer"
		}
	}
	e.Payload = wire.JSON(payload)
	return e, err
}
