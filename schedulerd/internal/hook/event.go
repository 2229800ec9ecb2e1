package hook

import (
	"context"
	"database/sql"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

const (
	// historyLength is how many ended events of a hook are kept: so many that were taken, and so many that were not.
	historyLength = 100
	// excerptLength is how many characters of an ended event are kept.
	excerptLength = 2000
	defaultListed = 50
)

// An event is a request on its way into the database.
type event struct {
	id         string
	hook       *hook
	at         time.Time
	size       int
	kind, text string
	isTest     bool
}

func (s *Service) newEvent(ctx context.Context, h *hook, size int) event {
	return event{id: rpc.DeriveID("hook event", rpc.RequestID(ctx)), hook: h, at: s.clock.Now(), size: size}
}

// isStored is true when a call is repeated.
func (e event) isStored(ctx context.Context, db sqlite.Querier) (bool, error) {
	return sqlite.One[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM hook_events WHERE id = ?)`, e.id)
}

func (e event) storeAs(ctx context.Context, tx *changelog.Tx, status pb.HookEventStatus, why *fault.Error) error {
	isTaken, reason := status == pb.HookEventStatus_HOOK_EVENT_STATUS_WAITING, new(pb.Fault)
	if !isTaken {
		e.text, reason = text.Cut(e.text, excerptLength), why.Proto()
	}
	tx.Changed(changeKind, e.hook.holder.ID)
	err := tx.Exec(ctx, `INSERT INTO hook_events (id, hook_id, at, taken, status, reason, type, size, test, text)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`,
		e.id, e.hook.id, e.at.UnixMilli(), isTaken, wire.Name(status), sqlite.Proto{Message: reason}, e.kind, e.size, e.isTest, e.text)
	if err != nil || isTaken {
		return err
	}
	return pruneEvents(ctx, tx, e.hook.id, false)
}

// endEvents records how the events of a turn have ended. With no turn it ends those that have none yet.
func endEvents(ctx context.Context, tx *changelog.Tx, hookID, turnID, messageID string, failure error) error {
	status, reason := pb.HookEventStatus_HOOK_EVENT_STATUS_DELIVERED, new(pb.Fault)
	if failure != nil {
		switch reason = fault.From(failure).Proto(); {
		case schedule.IsCallOff(reason.GetCode()), reason.GetCode() == "STOPPED":
			status = pb.HookEventStatus_HOOK_EVENT_STATUS_CANCELLED
		case reason.GetCode() == "ROOM_ARCHIVED":
			status = pb.HookEventStatus_HOOK_EVENT_STATUS_IGNORED
		default:
			status = pb.HookEventStatus_HOOK_EVENT_STATUS_FAILED
		}
	}
	err := tx.Exec(ctx, `UPDATE hook_events SET status = ?, reason = ?, message_id = ?, text = substr(text, 1, ?)
		WHERE hook_id = ? AND turn_id = ? AND status = 'waiting'`,
		wire.Name(status), sqlite.Proto{Message: reason}, messageID, excerptLength, hookID, turnID)
	if err != nil {
		return err
	}
	return pruneEvents(ctx, tx, hookID, true)
}

func pruneEvents(ctx context.Context, tx *changelog.Tx, hookID string, taken bool) error {
	return tx.Exec(ctx, `DELETE FROM hook_events WHERE position IN (SELECT position FROM hook_events
		WHERE hook_id = ? AND taken = ? AND status != 'waiting' ORDER BY position DESC LIMIT -1 OFFSET ?)`, hookID, taken, historyLength)
}

// A storedEvent is as the database has it, where an event waits until its turn has ended.
type storedEvent struct {
	*pb.HookEvent
	turnID string
}

func readEvents(ctx context.Context, db sqlite.Querier, condition string, args ...any) ([]storedEvent, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (storedEvent, error) {
		var at int64
		var status string
		e, reason := storedEvent{HookEvent: new(pb.HookEvent)}, new(pb.Fault)
		err := rows.Scan(&e.Id, &at, &status, sqlite.Proto{Message: reason}, &e.Type, &e.Size, &e.Test, &e.turnID, &e.MessageId, &e.Excerpt)
		e.At, e.Status = timestamppb.New(time.UnixMilli(at)), wire.Parse[pb.HookEventStatus](status)
		e.Reason, e.ReasonMessage = reason.GetCode(), reason.GetMessage()
		return e, err
	}, `SELECT id, at, status, reason, type, size, test, turn_id, message_id, substr(text, 1, ?) FROM hook_events WHERE `+condition,
		append([]any{excerptLength}, args...)...)
}

func (s *Service) ListHookEvents(ctx context.Context, request *pb.ListHookEventsRequest) (*pb.ListHookEventsResponse, error) {
	in, err := s.scopeOf(ctx, request.GetHolder())
	if err != nil {
		return nil, err
	}
	h, err := in.find(ctx, s.log, request.GetHookId())
	if err != nil {
		return nil, err
	}
	limit := request.GetLimit()
	if limit <= 0 {
		limit = defaultListed
	}
	events, err := readEvents(ctx, s.log, `hook_id = ? ORDER BY position DESC LIMIT ?`, h.id, limit)
	if err != nil {
		return nil, err
	}
	_, pending, err := s.nextTurn(ctx, s.log, h)
	list, held := new(pb.ListHookEventsResponse), s.holdOf(h.id)
	for _, e := range events {
		switch {
		case e.GetStatus() != pb.HookEventStatus_HOOK_EVENT_STATUS_WAITING:
		case held != nil:
			e.Reason, e.ReasonMessage = held.GetCode(), held.GetMessage()
		case e.turnID == "":
			e.Reason, e.ReasonMessage = pending.GetCode(), pending.GetMessage()
		default:
			e.Status = pb.HookEventStatus_HOOK_EVENT_STATUS_RUNNING
		}
		list.Events = append(list.Events, e.HookEvent)
	}
	return list, err
}
