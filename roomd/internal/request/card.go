package request

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/fanout"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/room"
	"bellteam/roomd/internal/timeline"
)

const allow, deny = "allow", "deny"

// Approvals puts each request to a bot before the owner, and carries out the answer. The requests are its
// outbox, so it goes on after a crash.
type Approvals struct {
	Log    *changelog.Log
	Rooms  *room.Store
	Outbox *fanout.Outbox
	Cards  pb.CardServiceClient
}

// Hear follows deliverd's log.
func (a Approvals) Hear(ctx context.Context, seen *pb.WatchResponse) error {
	if seen.GetStart() != nil {
		return a.refresh(ctx, `card_id != ''`)
	}
	return a.refresh(ctx, `card_id != '' AND card_id = ?`, seen.GetChange().GetChanged().GetId())
}

// Refresh brings the cards of a room's requests up to date. A failure is only logged, since Hear looks again
// when deliverd is back.
func (a Approvals) Refresh(ctx context.Context, roomID string) {
	if err := a.refresh(context.WithoutCancel(ctx), `card_id != '' AND room_id = ?`, roomID); err != nil {
		slog.WarnContext(ctx, "show guests' requests to the owner", "error", err)
	}
}

func (a Approvals) refresh(ctx context.Context, condition string, args ...any) error {
	waiting, err := read(ctx, a.Log, condition, args...)
	for _, r := range waiting {
		if err == nil {
			err = a.advance(rpc.NewRequest(rpc.WithPrincipal(ctx, rpc.Daemon)), r)
		}
	}
	return err
}

func (a Approvals) advance(ctx context.Context, r *Request) error {
	asked, err := r.payload(ctx, a.Log)
	if err != nil {
		return err
	}
	whole := jsontext.Value(asked.GetText()).Clone()
	_ = whole.Indent(jsontext.WithIndent("  ")) // It was checked as it came in.
	card, err := a.card(ctx, r, string(whole))
	if err != nil {
		return err
	}
	var task *pb.Item
	if card.GetAnswer() == allow && !r.IsProposal {
		if task, err = a.task(ctx, r, asked, string(whole)); err != nil {
			return err
		}
	}
	defer a.Outbox.Wake(r.RoomID)
	return a.Log.Write(ctx, func(tx *changelog.Tx) error {
		if still, err := Find(ctx, tx, r.RoomID, r.refID()); err != nil || still == nil {
			return err
		}
		if card != nil {
			if err := timeline.ShowCard(ctx, tx, card); err != nil || card.GetStatus() == pb.CardStatus_CARD_STATUS_OPEN {
				return err
			}
		}
		owner := directory.OwnerForGuests()
		if card.GetAnswer() == allow && r.IsProposal {
			return r.settle(ctx, tx, owner)
		}
		if _, err := r.Answer(ctx, tx, owner, wire.JSON(&gp.ActionResponse{Approved: new(task != nil)})); err != nil || task == nil {
			return err
		}
		return timeline.AddPost(ctx, tx, task)
	})
}

// card opens the request's card, or gives it as it stands. It is nil when the bot is gone. The card
// of a guest that has been removed is denied.
func (a Approvals) card(ctx context.Context, r *Request, whole string) (*pb.Card, error) {
	title := "The guest %s asks a bot to act"
	if r.IsProposal {
		title = "The guest %s proposes a change to the work surface"
	}
	opened, err := a.Cards.OpenCard(ctx, &pb.OpenCardRequest{Card: &pb.Card{
		Id: r.CardID, BotId: r.ToID, RoomId: r.RoomID, Kind: pb.CardKind_CARD_KIND_GUEST_REQUEST, Options: []string{allow, deny},
		Proposal: &pb.Proposal{
			Title: fmt.Sprintf(title, r.From.GetName()), Reason: r.From.GetName(),
			Detail: whole, Format: pb.DetailFormat_DETAIL_FORMAT_JSON,
		},
	}})
	if directory.IsRefusal(err) {
		return nil, nil
	} else if err != nil || opened.GetCard().GetStatus() != pb.CardStatus_CARD_STATUS_OPEN {
		return opened.GetCard(), err
	}
	if asker, err := member.Guest(ctx, a.Log, r.RoomID, r.From.GetId()); err != nil || asker != nil && asker.State != member.Evicted {
		return opened.GetCard(), err
	}
	denied, err := a.Cards.AnswerCard(ctx, &pb.AnswerCardRequest{CardId: r.CardID, Choice: deny})
	if fault.Is(err, "CARD_CLOSED") {
		return a.card(ctx, r, whole)
	}
	return denied.GetCard(), err
}

// task is the post that takes an approved request to its bot, word for word as the card showed it.
// It is nil when the room or the bot is no longer there for it.
func (a Approvals) task(ctx context.Context, r *Request, asked *pb.Json, whole string) (*pb.Item, error) {
	_, snapshot, err := a.Rooms.Snapshot(ctx, r.RoomID)
	if directory.IsRefusal(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	task := timeline.NewPost(rpc.DeriveID("task", r.CardID), snapshot, r.From, whole)
	task.Post.Guest = &pb.GuestMark{Type: event.ActionRequest, Payload: asked, RefId: r.refID()}
	for _, bot := range snapshot.GetMembers() {
		if bot.GetId() != r.ToID {
			task.Post.Guest.AsleepIds = append(task.Post.Guest.AsleepIds, bot.GetId())
		}
	}
	if !timeline.Address(task, r.ToID) {
		return nil, nil
	}
	return task, nil
}
