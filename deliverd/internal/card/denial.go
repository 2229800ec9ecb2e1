package card

import (
	"context"

	"bellteam/deliverd/internal/prompt"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// whyDenied gives a sentence to follow a refusal, or "" where the owner gave no reason.
func whyDenied(card *pb.Card) string {
	if card.GetDenial() == "" {
		return ""
	}
	return " The owner's reason: " + card.GetDenial()
}

// tellDenial sends the owner's reason as a message, unless it goes with the answer that the CLI or a tool's call gets.
func (s Service) tellDenial(ctx context.Context, tx *changelog.Tx, card *pb.Card) error {
	if card.GetForCall() || card.GetAction().GetTakesReason() {
		return nil
	}
	asked := card.GetProposal().GetTitle()
	if summary := card.GetSummary(); summary != "" {
		asked += ": " + summary
	}
	return s.send(ctx, tx, card, rpc.DeriveID("denial", card.GetId()), prompt.Answer(asked, "Denied. "+card.GetDenial()))
}
