package delivery

import (
	"context"
	"database/sql"

	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/rule"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

func permissionCardID(launchID, permissionID string) string {
	return rpc.DeriveID("permission", launchID, permissionID)
}

// neverTold is why an Allow is taken back.
var neverTold = &pb.Fault{Code: "CARD_NOT_PASSED_ON", Message: "The bot's CLI had stopped waiting before it could be told."}

// askOwner turns a CLI's question or request for permission into a card, unless that is waived.
func (l *lane) askOwner(ctx context.Context, tx *changelog.Tx, launchID string, asked *pb.PermissionAsked) error {
	waived, err := l.isWaived(ctx, tx, asked)
	if err != nil {
		return err
	}
	id := permissionCardID(launchID, asked.GetId())
	if !waived {
		if _, err := card.Open(ctx, tx, l.cardFor(id, asked), l.seatID); err != nil {
			return err
		}
	}
	return tx.Exec(ctx, `INSERT OR IGNORE INTO permission_requests (card_id, seat_id, permission_id, waived) VALUES (?, ?, ?, ?)`,
		id, l.seatID, asked.GetId(), waived)
}

// isWaived is true for what the bot's rules allow. It is also true for a bot that no longer has to ask, since its CLI
// goes on asking until it is launched anew.
func (l *lane) isWaived(ctx context.Context, db sqlite.Querier, asked *pb.PermissionAsked) (bool, error) {
	if asked.GetQuestion() != nil {
		return false, nil
	}
	asks, err := l.Bots.HasToAsk(ctx, db, l.botID)
	if err != nil {
		return false, err
	}
	rules, err := rule.List(ctx, db, l.botID)
	return !asks || rule.Allows(rules, asked.GetAction()), err
}

func (l *lane) cardFor(id string, asked *pb.PermissionAsked) *pb.Card {
	question := asked.GetQuestion()
	if question == nil {
		return card.ForAction(id, l.botID, asked.GetProposal(), asked.GetAction())
	}
	return &pb.Card{
		Id: id, BotId: l.botID, BotName: l.Bots.Name(l.botID), Kind: pb.CardKind_CARD_KIND_QUESTION, FromCli: true,
		Proposal: &pb.Proposal{Title: question.GetText(), Format: pb.DetailFormat_DETAIL_FORMAT_TEXT},
		Options:  question.GetOptions(), Choosing: question.GetChoosing(),
	}
}

// withdrawRequest closes the card of a request that the CLI no longer waits for. A seat says that only of a request
// whose answer it has not passed on, so an Allow that was on its way has come to nothing.
func withdrawRequest(ctx context.Context, tx *changelog.Tx, cardID string) error {
	if err := card.TakeBackAllow(ctx, tx, cardID, neverTold); err != nil {
		return err
	}
	return card.Withdraw(ctx, tx, cardID)
}

// dropRequests withdraws all that a CLI which has gone was still to be told.
func (l *lane) dropRequests(ctx context.Context, tx *changelog.Tx) error {
	ids, err := sqlite.All(ctx, tx, sqlite.Column[string],
		`DELETE FROM permission_requests WHERE seat_id = ? RETURNING card_id`, l.seatID)
	for _, id := range ids {
		if err == nil {
			err = withdrawRequest(ctx, tx, id)
		}
	}
	return err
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
	switch questioner, takesWords := seat.(driver.Questioner); {
	case takesWords && d.card.GetKind() == pb.CardKind_CARD_KIND_QUESTION:
		return questioner.Answer(ctx, d.permissionID, d.card.GetAnswer())
	case takesWords && d.card.GetDenial() != "":
		return questioner.Deny(ctx, d.permissionID, d.card.GetDenial())
	}
	return seat.Decide(ctx, d.permissionID, d.waived || d.card.GetAnswer() == card.Allow)
}
