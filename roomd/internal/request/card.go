package request

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"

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
	// Deciding is held while a card is carried out or withdrawn, so that none is both.
	Deciding *sync.Mutex
}

// Hear follows deliverd's log.
func (a Approvals) Hear(ctx context.Context, seen *pb.WatchResponse) error {
	if seen.GetStart() != nil {
		return cmp.Or(a.refresh(ctx, `card_id != ''`), a.review(ctx, ""))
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

// advance opens a request's card, or acts on its answer. If either is refused, the card is withdrawn for that reason.
func (a Approvals) advance(ctx context.Context, r *Request) error {
	a.Deciding.Lock()
	defer a.Deciding.Unlock()
	if still, err := Find(ctx, a.Log, r.RoomID, r.refID()); err != nil || still == nil {
		return err
	}
	defer a.Outbox.Wake(r.RoomID)
	err := a.carryOut(ctx, r)
	if !directory.IsRefusal(err) {
		return err
	}
	reason := fault.From(err).Proto()
	withdrawn, err := a.Cards.WithdrawCard(ctx, &pb.WithdrawCardRequest{CardId: r.CardID, Reason: reason})
	if err != nil && !fault.Is(err, codeCardNotFound) {
		return err
	}
	return a.Log.Write(ctx, func(tx *changelog.Tx) error {
		if card := withdrawn.GetCard(); card != nil {
			if err := timeline.ShowCard(ctx, tx, card); err != nil {
				return err
			}
		}
		return r.decline(ctx, tx, reason)
	})
}

// carryOut changes nothing in the room if it fails.
func (a Approvals) carryOut(ctx context.Context, r *Request) error {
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
	isOpen, isAllowed := card.GetStatus() == pb.CardStatus_CARD_STATUS_OPEN, card.GetAnswer() == allow
	var task *pb.Item
	if isAllowed && !r.IsProposal {
		if task, err = a.task(ctx, r, asked, string(whole)); err != nil {
			return err
		}
	}
	return a.Log.Write(ctx, func(tx *changelog.Tx) error {
		if isOpen || isAllowed {
			if err := a.requireSubject(ctx, tx, card); err != nil {
				return err
			}
		}
		if err := timeline.ShowCard(ctx, tx, card); err != nil || isOpen {
			return err
		}
		if !isAllowed {
			return r.decline(ctx, tx, card.GetWithdrawal())
		}
		return r.grant(ctx, tx, task)
	})
}

// grant writes a proposal, or posts the task of any other request, and tells the guest so.
func (r *Request) grant(ctx context.Context, tx *changelog.Tx, task *pb.Item) error {
	owner := directory.OwnerForGuests()
	if r.IsProposal {
		if _, err := r.Apply(ctx, tx, owner); err != nil {
			return err
		}
	}
	if _, err := r.Answer(ctx, tx, owner, wire.JSON(&gp.ActionResponse{Approved: new(true)})); err != nil || task == nil {
		return err
	}
	return timeline.AddPost(ctx, tx, task)
}

// decline tells the guest that nothing was done. The reason is nil where the owner has said no.
func (r *Request) decline(ctx context.Context, tx *changelog.Tx, reason *pb.Fault) error {
	response := &gp.ActionResponse{Approved: new(false)}
	if reason != nil {
		response.Result = "Nothing was done."
	}
	// Other reasons can quote the owner's files.
	if r.IsProposal && strings.HasPrefix(reason.GetCode(), "SURFACE_") {
		response.Result += " " + reason.GetMessage()
	}
	_, err := r.Answer(ctx, tx, directory.OwnerForGuests(), wire.JSON(response))
	return err
}

// card opens the request's card, or gives it as it stands.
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
	if fault.Is(err, directory.CodeBotNotFound) {
		return nil, errBotGone
	}
	return opened.GetCard(), err
}

// task is the post that takes an approved request to its bot, word for word as the card showed it.
func (a Approvals) task(ctx context.Context, r *Request, asked *pb.Json, whole string) (*pb.Item, error) {
	_, snapshot, err := a.Rooms.Snapshot(ctx, r.RoomID)
	if fault.Is(err, room.CodeNotFound) {
		return nil, errRoomDeleted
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
		return nil, errBotGone
	}
	return task, nil
}
