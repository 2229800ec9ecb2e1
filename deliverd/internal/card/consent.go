package card

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// repeatWait is how long a consent's card outlasts the call that waited for it. A call that was cut off
// by the restart of a daemon on its way comes again within that time.
const repeatWait = rpc.RestartWait + time.Second

var errClosed = errors.New("the card is closed")

// RequestConsent is Consent for another daemon.
func (s Service) RequestConsent(ctx context.Context, request *pb.RequestConsentRequest) (*pb.RequestConsentResponse, error) {
	return &pb.RequestConsentResponse{}, s.Consent(ctx, request.GetProposal())
}

// Consent returns nil at once unless the caller is a bot that has to ask. For such a bot it opens an
// approval and waits for the owner, as long as the call and the bot's turn last. A repeat of the request
// waits for the same card.
func (s Service) Consent(ctx context.Context, proposal *pb.Proposal) error {
	caller := rpc.PrincipalOf(ctx)
	if !caller.IsBot() {
		return nil
	}
	asker, err := s.Bots.Get(ctx, caller.BotID)
	if err != nil || asker.GetProfile().GetPermissions() == pb.Permissions_PERMISSIONS_AUTO {
		return err
	}
	card := Approval(rpc.DeriveID("consent", rpc.RequestID(ctx)), caller.BotID, proposal)
	err = s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		card, err = Open(ctx, tx, card, caller.SeatID)
		return err
	})
	if err != nil {
		return err
	}
	id := card.GetId()
	s.Waiting.Store(id, ctx)
	defer s.stopWaiting(ctx, id)
	err = s.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) (err error) {
		if seen.GetStart() == nil && seen.GetChange().GetChanged().GetId() != id {
			return nil
		}
		if card, err = Get(ctx, s.Log, id); err == nil && !IsOpen(card) {
			return errClosed
		}
		return err
	})
	switch {
	case !errors.Is(err, errClosed):
		return err
	case card.GetAnswer() == "":
		return fault.Conflict("APPROVAL_WITHDRAWN", "Your turn or this call ended before the owner had decided, so nothing was done.")
	case card.GetAnswer() != Allow:
		return fault.Forbidden("APPROVAL_DENIED", "The owner did not allow this. Do not try it another way.")
	}
	return nil
}

// stopWaiting withdraws a card that is still open once no call waits for it, since allowing it would do nothing.
func (s Service) stopWaiting(call context.Context, id string) {
	time.AfterFunc(repeatWait, func() {
		if !s.Waiting.CompareAndDelete(id, call) {
			return
		}
		ctx := context.WithoutCancel(call)
		if err := s.Log.Write(ctx, func(tx *changelog.Tx) error { return Withdraw(ctx, tx, id) }); err != nil {
			slog.WarnContext(ctx, "withdraw a card that no call waits for", "card", id, "error", err)
		}
	})
}
