package control

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/delivery"
	"bellteam/internal/content/text"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const (
	optionContinue = "continue"
	optionDrop     = "drop"
)

var brakeNeedless = &pb.Fault{
	Code:    "CARD_NOTHING_HELD",
	Message: "No message waits for this any more: the limit was raised, or the messages were cancelled.",
}

// A stretch is the part of a chain that one card of the brake is about.
type stretch struct {
	// cardID is that of the card which is open or answered, or is still to be opened.
	cardID string
	// allowed is how many of the chain's messages go without that card.
	allowed int32
}

// stretchBeyondLimit gives the stretch that a delivery is in, or nil if the delivery is within the limit. A message to
// several bots counts once.
func stretchBeyondLimit(ctx context.Context, db sqlite.Querier, control *pb.Control, next delivery.Candidate) (*stretch, error) {
	number, err := next.NumberInChain(ctx, db)
	if err != nil {
		return nil, err
	}
	passed, err := sqlite.One[int32](ctx, db,
		`SELECT coalesce(max(passed), 0) FROM continued_chains WHERE chain_id = ?`, next.GetChainId())
	allowed := passed + control.GetChainLimit()
	if err != nil || number <= allowed {
		return nil, err
	}
	cardID, err := card.CurrentID(ctx, db, rpc.DeriveID("loop brake", next.GetChainId(), strconv.Itoa(int(passed))))
	return &stretch{cardID: cardID, allowed: allowed}, err
}

// loopBrake holds the messages of a chain beyond the limit, until the owner answers its card.
func (s Gate) loopBrake(ctx context.Context, control *pb.Control, next delivery.Candidate) (*delivery.Hold, error) {
	beyond, err := stretchBeyondLimit(ctx, s.Log, control, next)
	if err != nil || beyond == nil {
		return nil, err
	}
	var asked *pb.Card
	err = s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		// The owner may have raised the limit meanwhile, and no card must open after that.
		if control, err = read(ctx, tx); err != nil {
			return err
		}
		if beyond, err = stretchBeyondLimit(ctx, tx, control, next); err != nil || beyond == nil {
			return err
		}
		if asked, err = askToContinue(ctx, tx, next, beyond); err != nil || asked.GetAnswer() != optionContinue {
			return err
		}
		return tx.Exec(ctx, `INSERT INTO continued_chains (chain_id, passed) VALUES (?1, ?2)
			ON CONFLICT (chain_id) DO UPDATE SET passed = max(passed, ?2)`, next.GetChainId(), beyond.allowed)
	})
	switch {
	case err != nil || beyond == nil:
		return nil, err
	case card.IsOpen(asked):
		return wait("LOOP_BRAKE", "Bots have sent %s in a row with no word from the owner. This one waits for the owner's decision.",
			text.Count(beyond.allowed, "message")), nil
	case asked.GetAnswer() == optionContinue:
		return s.loopBrake(ctx, control, next)
	}
	dropped := wait("CHAIN_DROPPED", "The owner has ended this exchange, so the message was not delivered. Do not send it again.")
	dropped.Final = true
	return dropped, nil
}

// askToContinue gives the one card of this stretch of a chain, opening it if need be.
func askToContinue(ctx context.Context, tx *changelog.Tx, next delivery.Candidate, beyond *stretch) (*pb.Card, error) {
	senders, err := next.AgentsInChain(ctx, tx)
	if err != nil {
		return nil, err
	}
	return card.Open(ctx, tx, &pb.Card{
		Id: beyond.cardID, BotId: next.GetBotId(),
		Kind: pb.CardKind_CARD_KIND_LOOP_BRAKE, Options: []string{optionContinue, optionDrop},
		Proposal: &pb.Proposal{
			Title:  fmt.Sprintf("Bots have sent %s in a row. Let them go on?", text.Count(beyond.allowed, "message")),
			Detail: strings.Join(senders, "\n"), Format: pb.DetailFormat_DETAIL_FORMAT_TEXT,
		},
	}, "")
}

// FollowBrakes withdraws a brake's card when the last message that it held has failed, until ctx ends.
func (s Gate) FollowBrakes(ctx context.Context) error {
	err := s.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) error {
		if seen.GetStart() == nil && seen.GetChange().GetDelivery().GetState() != pb.DeliveryState_DELIVERY_STATE_FAILED {
			return nil
		}
		if err := s.Log.Write(ctx, func(tx *changelog.Tx) error { return withdrawNeedlessBrakes(ctx, tx) }); err != nil && ctx.Err() == nil {
			slog.Warn("review the loop brake's cards", "error", err)
		}
		return nil
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// withdrawNeedlessBrakes closes each card of the brake that holds no message.
func withdrawNeedlessBrakes(ctx context.Context, tx *changelog.Tx) error {
	needless, err := card.AllOpen(ctx, tx)
	needless = slices.DeleteFunc(needless, func(open *pb.Card) bool { return open.GetKind() != pb.CardKind_CARD_KIND_LOOP_BRAKE })
	if err != nil || len(needless) == 0 {
		return err
	}
	control, err := read(ctx, tx)
	if err != nil {
		return err
	}
	waiting, err := delivery.Candidates(ctx, tx)
	if err != nil {
		return err
	}
	for _, next := range waiting {
		beyond, err := stretchBeyondLimit(ctx, tx, control, next)
		if err != nil {
			return err
		}
		needless = slices.DeleteFunc(needless, func(open *pb.Card) bool { return beyond != nil && open.GetId() == beyond.cardID })
	}
	for _, open := range needless {
		if err := card.WithdrawBecause(ctx, tx, open.GetId(), brakeNeedless); err != nil {
			return err
		}
	}
	return nil
}
