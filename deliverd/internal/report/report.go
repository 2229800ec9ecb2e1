// Package report checks that a turn has told the owner what it did, and reminds its bot once if not.
package report

import (
	"context"
	"slices"

	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/jev"
	"bellteam/internal/rpc"
	"bellteam/internal/settings"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

const sawNothing = "The owner saw nothing of your last turn. Tell the owner now, briefly and in your own words, what happened in it."

// Checker sees each turn end.
type Checker struct {
	Log      *changelog.Log
	Settings settings.File
	Jev      jev.Client

	due chan struct{}
}

// New readies a checker for Run.
func New(c Checker) *Checker {
	c.due = make(chan struct{}, 1)
	return &c
}

// TurnEnded reminds a bot that showed the owner nothing, and leaves a turn that wrote to members for
// Jev to judge. A turn that failed, that the CLI began, or that took a reminder is not checked.
func (c *Checker) TurnEnded(ctx context.Context, tx *changelog.Tx, turn delivery.Turn) error {
	isNoWork := func(d *pb.Delivery) bool {
		return d.GetCause() == pb.Cause_CAUSE_REPORT || d.GetCause() == pb.Cause_CAUSE_COMPACT
	}
	if turn.GetFailure() != nil || len(turn.Deliveries) == 0 || slices.ContainsFunc(turn.Deliveries, isNoWork) {
		return nil
	}
	items, err := timeline.Of(tx, turn.BotID).Between(ctx, turn.ItemsAfter, turn.ItemsThrough)
	if err != nil {
		return err
	}
	// The owner can read a room, so a turn that a post began has not kept them in the dark.
	inRoom := turn.Deliveries[0].GetRoomId() != ""
	switch {
	case !inRoom && !slices.ContainsFunc(items, tellsOwner):
		return remind(ctx, tx, check{turnID: turn.ID, botID: turn.BotID, seatID: turn.SeatID, chainID: turn.ChainID}, sawNothing)
	case turn.SeatID != turn.BotID, !slices.ContainsFunc(items, tellsMember):
		// What members answer goes to the main seat, so an extra one has no outcome to tell.
		return nil
	}
	err = tx.Exec(ctx, `INSERT INTO report_checks (turn_id, bot_id, chain_id, items_after, items_through) VALUES (?, ?, ?, ?, ?)`,
		turn.ID, turn.BotID, turn.ChainID, turn.ItemsAfter, turn.ItemsThrough)
	select {
	case c.due <- struct{}{}:
	default:
	}
	return err
}

// tellsOwner is false for an error or an approval, which are not the bot's own words.
func tellsOwner(item *pb.Item) bool {
	kind := item.GetCard().GetKind()
	return item.GetDirection() == pb.Direction_DIRECTION_INCOMING && item.GetReason() == "" &&
		kind != pb.CardKind_CARD_KIND_APPROVAL && kind != pb.CardKind_CARD_KIND_LOOP_BRAKE
}

func tellsMember(item *pb.Item) bool { return item.GetDirection() == pb.Direction_DIRECTION_SENT }

// check is a turn that waits for Jev.
type check struct {
	turnID, botID, chainID   string
	seatID                   string // Empty for the main seat.
	itemsAfter, itemsThrough int64
}

// remind continues the turn's chain, so that the loop brake counts reminders too.
func remind(ctx context.Context, tx *changelog.Tx, turn check, text string) error {
	return delivery.SendHidden(ctx, tx, &pb.Delivery{
		Id:      rpc.DeriveID("reminder", turn.turnID),
		BotId:   turn.botID,
		SeatId:  turn.seatID,
		ChainId: turn.chainID,
		Cause:   pb.Cause_CAUSE_REPORT,
	}, text)
}
