package card

import (
	"cmp"
	"context"
	"errors"

	"bellteam/deliverd/internal/rule"
	"bellteam/internal/content/cardview"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

var errClosed = errors.New("the card is closed")

// RequestConsent is Consent for another daemon.
func (s Service) RequestConsent(ctx context.Context, request *pb.RequestConsentRequest) (*pb.RequestConsentResponse, error) {
	return &pb.RequestConsentResponse{}, s.Consent(ctx, request.GetProposal())
}

// Consent returns nil at once unless the caller is a bot that has to ask, or a confined one whose proposal leaves
// its sandbox. For such a bot it opens an approval and waits for the owner, as long as the call and the bot's turn
// last. A repeat of the request waits for the same card. A rule can stand in for the card of an MCP tool's call.
func (s Service) Consent(ctx context.Context, proposal *pb.Proposal) error {
	caller := rpc.PrincipalOf(ctx)
	if !caller.IsBot() {
		return nil
	}
	asker, err := s.Bots.Get(ctx, caller.BotID)
	mustAsk := proposal.GetLeavesSandbox() && asker.GetAccess().GetConfined()
	if err != nil || (!mustAsk && asker.GetProfile().GetPermissions() == pb.Permissions_PERMISSIONS_AUTO) {
		return err
	}
	var action *pb.Action
	if server := proposal.GetMcpServer(); server != "" {
		action = &pb.Action{Tool: server + "/" + proposal.GetMcpTool()}
		if rules, err := rule.List(ctx, s.Log, caller.BotID); err != nil || rule.Allows(rules, action) {
			return err
		}
	}
	card := ForAction(cardview.ConsentID(rpc.RequestID(ctx)), caller.BotID, proposal, action)
	card.OffersAlways = !mustAsk
	return s.awaitConsent(ctx, card)
}

// awaitConsent opens a card that the call waits for, and gives nil if the owner allows it.
func (s Service) awaitConsent(ctx context.Context, card *pb.Card) error {
	card.ForCall = true
	err := s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		card, err = Open(ctx, tx, card, rpc.PrincipalOf(ctx).SeatID)
		return err
	})
	if err != nil {
		return err
	}
	id := card.GetId()
	s.Calls.begin(ctx, id)
	if IsOpen(card) {
		if card, err = s.awaitClosed(ctx, id); err != nil {
			s.withdrawUnlessRepeated(ctx, id, repeatWait)
			return err
		}
	}
	s.Calls.end(ctx, id)
	switch card.GetAnswer() {
	case Allow:
		return nil
	case "":
		return fault.Conflict("APPROVAL_WITHDRAWN", "Nothing was done. %s",
			cmp.Or(card.GetWithdrawal().GetMessage(), "Your turn ended before the owner had decided."))
	}
	return fault.Forbidden("APPROVAL_DENIED", "The owner did not allow this. Do not try it another way.%s", whyDenied(card))
}

func (s Service) awaitClosed(ctx context.Context, id string) (card *pb.Card, err error) {
	err = s.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) (err error) {
		if seen.GetStart() == nil && seen.GetChange().GetChanged().GetId() != id {
			return nil
		}
		if card, err = Get(ctx, s.Log, id); err == nil && !IsOpen(card) {
			return errClosed
		}
		return err
	})
	if errors.Is(err, errClosed) {
		return card, nil
	}
	return nil, err
}
