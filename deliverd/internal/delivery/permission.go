package delivery

import (
	"context"
	"database/sql"

	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/driver"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

func permissionCardID(launchID, permissionID string) string {
	return rpc.DeriveID("permission", launchID, permissionID)
}

// askOwner turns a CLI's question or request for permission into a card. A CLI goes on asking for
// permission until it is launched anew, so the card is waived for a bot that no longer has to.
func (l *lane) askOwner(ctx context.Context, tx *changelog.Tx, launchID string, asked *pb.PermissionAsked) error {
	asks, err := l.Bots.HasToAsk(ctx, tx, l.botID)
	if err != nil {
		return err
	}
	opened, waived := card.Approval(permissionCardID(launchID, asked.GetId()), l.botID, asked.GetProposal()), !asks
	if question := asked.GetQuestion(); question != nil {
		opened, waived = &pb.Card{
			Id: opened.GetId(), BotId: l.botID, BotName: l.Bots.Name(l.botID), Kind: pb.CardKind_CARD_KIND_QUESTION, FromCli: true,
			Proposal: &pb.Proposal{Title: question.GetText(), Format: pb.DetailFormat_DETAIL_FORMAT_TEXT},
			Options:  question.GetOptions(), Choosing: question.GetChoosing(),
		}, false
	}
	if !waived {
		if _, err := card.Open(ctx, tx, opened, l.seatID); err != nil {
			return err
		}
	}
	return tx.Exec(ctx, `INSERT OR IGNORE INTO permission_requests (card_id, seat_id, permission_id, waived) VALUES (?, ?, ?, ?)`,
		opened.GetId(), l.seatID, asked.GetId(), waived)
}

// WithdrawCardsIfGone closes the cards of a deleted bot. Nobody can see them any more, so its turn would never end.
func (d *Dispatcher) WithdrawCardsIfGone(ctx context.Context, botID string) error {
	return d.Log.Write(ctx, func(tx *changelog.Tx) error {
		// It may have been restored since the caller looked.
		if gone, err := d.Bots.IsGone(ctx, tx, botID); err != nil || !gone {
			return err
		}
		return card.WithdrawOfBot(ctx, tx, botID)
	})
}

// A decision is what a CLI is still to be told.
type decision struct {
	cardID, permissionID string
	waived               bool
	card                 *pb.Card
}

// passOnDecisions tells the CLI of each of its cards that has closed. One that closed unanswered is a no.
func (l *lane) passOnDecisions(ctx context.Context) error {
	current := l.current.Load()
	if current == nil {
		return nil
	}
	decisions, err := sqlite.All(ctx, l.Log, func(rows *sql.Rows) (d decision, err error) {
		err = rows.Scan(&d.cardID, &d.permissionID, &d.waived)
		return d, err
	}, `SELECT card_id, permission_id, waived FROM permission_requests WHERE seat_id = ?`, l.seatID)
	if err != nil {
		return err
	}
	for _, d := range decisions {
		if !d.waived {
			if d.card, err = card.Get(ctx, l.Log, d.cardID); err != nil {
				return err
			}
		}
		if card.IsOpen(d.card) {
			continue
		}
		if err := d.tell(ctx, current.Seat); err != nil {
			return err
		}
		if err := l.Log.Exec(ctx, `DELETE FROM permission_requests WHERE card_id = ?`, d.cardID); err != nil {
			return err
		}
	}
	return nil
}

func (d decision) tell(ctx context.Context, seat driver.Seat) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	if questioner, ok := seat.(driver.Questioner); ok && d.card.GetKind() == pb.CardKind_CARD_KIND_QUESTION {
		return questioner.Answer(ctx, d.permissionID, d.card.GetAnswer())
	}
	return seat.Decide(ctx, d.permissionID, d.waived || d.card.GetAnswer() == card.Allow)
}
