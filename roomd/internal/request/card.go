package request

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/fanout"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/post"
	"bellteam/roomd/internal/resident"
	"bellteam/roomd/internal/room"
)

const allow, deny = "allow", "deny"

// Desk puts each request to a bot before the owner, and carries out the answer. The requests are its
// outbox, so it goes on after a crash.
type Desk struct {
	Log    *changelog.Log
	Rooms  *room.Store
	Outbox *fanout.Outbox
	Cards  pb.CardServiceClient
}

// Hear follows deliverd's log.
func (d Desk) Hear(ctx context.Context, seen *pb.WatchResponse) error {
	if seen.GetStart() != nil {
		return d.attend(ctx, `WHERE card_id != ''`)
	}
	return d.attend(ctx, `WHERE card_id != '' AND card_id = ?`, seen.GetChange().GetChanged().GetId())
}

// Attend brings the cards of a room's requests up to date.
func (d Desk) Attend(ctx context.Context, roomID string) error {
	return d.attend(ctx, `WHERE card_id != '' AND room_id = ?`, roomID)
}

func (d Desk) attend(ctx context.Context, clauses string, args ...any) error {
	waiting, err := read(ctx, d.Log, clauses, args...)
	for _, r := range waiting {
		if err == nil {
			err = d.advance(rpc.NewRequest(rpc.WithPrincipal(ctx, rpc.Daemon)), r)
		}
	}
	return err
}

func (d Desk) advance(ctx context.Context, r *Request) error {
	asked, err := r.Payload(ctx, d.Log)
	if err != nil {
		return err
	}
	whole := jsontext.Value(asked.GetText()).Clone()
	_ = whole.Indent(jsontext.WithIndent("  ")) // It was checked as it came in.
	card, err := d.card(ctx, r, string(whole))
	if err != nil {
		return err
	}
	var task *pb.Item
	if card.GetAnswer() == allow && !r.IsProposal() {
		if task, err = d.task(ctx, r, asked, string(whole)); err != nil {
			return err
		}
	}
	defer d.Outbox.Wake(r.RoomID)
	return d.Log.Write(ctx, func(tx *changelog.Tx) error {
		if still, err := Find(ctx, tx, r.RoomID, r.RefID()); err != nil || still == nil {
			return err
		}
		if card != nil {
			if err := event.ShowCard(ctx, tx, card); err != nil || card.GetStatus() == pb.CardStatus_CARD_STATUS_OPEN {
				return err
			}
		}
		owner := &gp.Sender{MemberId: resident.OwnerID, Label: resident.OwnerLabel}
		if card.GetAnswer() == allow && r.IsProposal() {
			return r.settle(ctx, tx, owner)
		}
		if _, err := r.Answer(ctx, tx, owner, wire.JSON(&gp.ActionResponse{Approved: new(task != nil)})); err != nil || task == nil {
			return err
		}
		return event.AddPost(ctx, tx, task)
	})
}

// card opens the request's card, or gives it as it stands. It is nil when the bot is gone. The card
// of a guest that has been removed is denied.
func (d Desk) card(ctx context.Context, r *Request, whole string) (*pb.Card, error) {
	title := "The guest %s asks a bot to act"
	if r.IsProposal() {
		title = "The guest %s proposes a change to the work surface"
	}
	opened, err := d.Cards.OpenCard(ctx, &pb.OpenCardRequest{Card: &pb.Card{
		Id: r.CardID, BotId: r.ToID, RoomId: r.RoomID, Kind: pb.CardKind_CARD_KIND_GUEST_REQUEST, Options: []string{allow, deny},
		Proposal: &pb.Proposal{
			Title: fmt.Sprintf(title, r.From.GetLabel()), Reason: r.From.GetLabel(),
			Detail: whole, Format: pb.DetailFormat_DETAIL_FORMAT_JSON,
		},
	}})
	if resident.IsRefusal(err) {
		return nil, nil
	} else if err != nil || opened.GetCard().GetStatus() != pb.CardStatus_CARD_STATUS_OPEN {
		return opened.GetCard(), err
	}
	if asker, err := member.Get(ctx, d.Log, r.RoomID, r.From.GetMemberId()); err != nil || asker != nil && asker.State != member.Evicted {
		return opened.GetCard(), err
	}
	denied, err := d.Cards.AnswerCard(ctx, &pb.AnswerCardRequest{CardId: r.CardID, Choice: deny})
	if fault.Is(err, "CARD_CLOSED") {
		return d.card(ctx, r, whole)
	}
	return denied.GetCard(), err
}

// task is the post that takes an approved request to its bot, word for word as the card showed it.
// It is nil when the room or the bot is no longer there for it.
func (d Desk) task(ctx context.Context, r *Request, asked *pb.Json, whole string) (*pb.Item, error) {
	_, snapshot, err := d.Rooms.Snapshot(ctx, r.RoomID)
	if resident.IsRefusal(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	task := post.New(rpc.DeriveID("task", r.CardID), snapshot, &pb.Identity{Id: r.From.GetMemberId(), Name: r.From.GetLabel()}, whole)
	task.Post.Guest = &pb.GuestMark{Type: event.ActionRequest, Payload: asked, RefId: r.RefID()}
	for _, bot := range snapshot.GetMembers() {
		if bot.GetId() != r.ToID {
			task.Post.Guest.AsleepIds = append(task.Post.Guest.AsleepIds, bot.GetId())
		}
	}
	if !post.Address(task, r.ToID) {
		return nil, nil
	}
	return task, nil
}
