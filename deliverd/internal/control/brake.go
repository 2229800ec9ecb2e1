package control

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/delivery"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const (
	optionContinue = "continue"
	optionDrop     = "drop"
)

// loopBrake holds the messages of a chain beyond the limit, until the owner answers its card.
// A message to several bots counts once.
func (s Gate) loopBrake(ctx context.Context, control *pb.Control, next delivery.Candidate) (*delivery.Hold, error) {
	number, err := next.NumberInChain(ctx, s.Log)
	if err != nil {
		return nil, err
	}
	passed, err := sqlite.One[int32](ctx, s.Log,
		`SELECT coalesce(max(passed), 0) FROM continued_chains WHERE chain_id = ?`, next.GetChainId())
	allowed := passed + control.GetChainLimit()
	if err != nil || number <= allowed {
		return nil, err
	}

	var asked *pb.Card
	err = s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if asked, err = s.askToContinue(ctx, tx, next, passed, allowed); err != nil || asked.GetAnswer() != optionContinue {
			return err
		}
		return tx.Exec(ctx, `INSERT INTO continued_chains (chain_id, passed) VALUES (?1, ?2)
			ON CONFLICT (chain_id) DO UPDATE SET passed = max(passed, ?2)`, next.GetChainId(), allowed)
	})
	switch {
	case err != nil:
		return nil, err
	case card.IsOpen(asked):
		return wait("LOOP_BRAKE",
			"Bots have sent %d messages in a row with no word from the owner. This one waits for the owner's decision.", allowed), nil
	case asked.GetAnswer() == optionContinue:
		return s.loopBrake(ctx, control, next)
	}
	dropped := wait("CHAIN_DROPPED", "The owner has ended this exchange, so the message was not delivered. Do not send it again.")
	dropped.Final = true
	return dropped, nil
}

// askToContinue gives the one card of this stretch of a chain, opening it if need be.
func (s Gate) askToContinue(ctx context.Context, tx *changelog.Tx, next delivery.Candidate, passed, allowed int32) (*pb.Card, error) {
	senders, err := next.AgentsInChain(ctx, tx)
	if err != nil {
		return nil, err
	}
	return card.Open(ctx, tx, &pb.Card{
		Id: rpc.DeriveID("loop brake", next.GetChainId(), strconv.Itoa(int(passed))), BotId: next.GetBotId(),
		Kind: pb.CardKind_CARD_KIND_LOOP_BRAKE, Options: []string{optionContinue, optionDrop},
		Proposal: &pb.Proposal{
			Title:  fmt.Sprintf("Bots have sent %d messages in a row. Let them go on?", allowed),
			Detail: strings.Join(senders, "\n"), Format: pb.DetailFormat_DETAIL_FORMAT_TEXT,
		},
	}, "")
}
