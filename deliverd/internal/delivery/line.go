package delivery

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// HoldAhead gives the hold of the oldest delivery that must go before this one, or nil. That is one which waits
// under a key, and either under the same key or for the same seat.
//
// There are two exceptions. For the same seat, the owner's messages do not wait behind bots' messages. And a request
// to carry on waits only behind other such requests, because its success is what releases the rest.
func (c Candidate) HoldAhead(ctx context.Context, db sqlite.Querier) (*Hold, error) {
	held := &Hold{Reason: new(pb.Fault)}
	err := db.QueryRowContext(ctx, `SELECT ahead.hold_key, ahead.reason_code, ahead.reason_message
		FROM deliveries AS own, deliveries AS ahead INDEXED BY deliveries_open
		WHERE own.id = ? AND ahead.ended_at IS NULL AND ahead.position < own.position AND ahead.hold_key != ''
			AND (ahead.hold_key = own.hold_key
				OR ahead.seat_id = own.seat_id AND (own.sender_id != 'user' OR ahead.sender_id = 'user'))
			AND (own.cause != 'carry_on' OR ahead.cause = 'carry_on')
		ORDER BY ahead.position LIMIT 1`, c.GetId()).Scan(&held.Key, &held.Reason.Code, &held.Reason.Message)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return held, err
}

// seatsAtWork selects each seat that has a turn, or is being given one. ?1 holds the admitted ids.
const seatsAtWork = `SELECT bot_id, id FROM seats WHERE state = 'working'
	UNION SELECT bot_id, seat_id FROM ` + openDeliveries + ` AND (launch_id != '' OR instr(?1, id))`

// TurnsUnderWay counts the seats of the candidate's bot that are at work.
func (c Candidate) TurnsUnderWay(ctx context.Context, db sqlite.Querier) (int32, error) {
	return sqlite.One[int32](ctx, db, `SELECT count(*) FROM (`+seatsAtWork+`) WHERE bot_id = ?2`,
		strings.Join(c.Admitted, " "), c.GetBotId())
}

// SeatsAhead gives the other seats that are at work, or have an older delivery that is new or waits with this code.
// A seat that waits for a card is left out.
func (c Candidate) SeatsAhead(ctx context.Context, db sqlite.Querier, code string) ([]SeatID, error) {
	seats, err := readSeatIDs(ctx, db, `SELECT bot_id, id FROM (`+seatsAtWork+`
			UNION SELECT bot_id, seat_id FROM `+openDeliveries+`
				AND reason_code IN ('', ?4) AND position < (SELECT position FROM deliveries WHERE id = ?2)
		) WHERE id != ?3`, strings.Join(c.Admitted, " "), c.GetId(), c.GetSeatId(), code)
	if err != nil {
		return nil, err
	}
	return exceptAtCards(ctx, db, seats)
}

// byAgent is true for a delivery that neither the owner nor a schedule has sent. Requests to carry on
// are left out, since a long usage limit is tried with dozens of them.
const byAgent = `(sender_id NOT IN ('user', 'scheduler') AND cause NOT IN ('schedule', 'carry_on'))`

// NumberInChain says how many messages agents have sent in the chain, up to and including this one. A message
// to several bots counts once. It gives 0 for a message that no agent has sent.
func (c Candidate) NumberInChain(ctx context.Context, db sqlite.Querier) (int32, error) {
	return sqlite.One[int32](ctx, db, `SELECT count(DISTINCT message_id) FROM deliveries WHERE chain_id = ?1 AND `+byAgent+`
		AND position <= (SELECT min(position) FROM deliveries WHERE chain_id = ?1 AND message_id = ?2 AND `+byAgent+`)`,
		c.GetChainId(), c.GetMessageId())
}

// AgentsInChain gives the ids of the agents that have written in the chain, in the order in which they joined it.
func (c Candidate) AgentsInChain(ctx context.Context, db sqlite.Querier) ([]string, error) {
	return sqlite.All(ctx, db, sqlite.Column[string], `SELECT sender_id FROM deliveries WHERE chain_id = ? AND `+byAgent+`
		GROUP BY sender_id ORDER BY min(position)`, c.GetChainId())
}

// HasOpen reports whether a seat has a delivery of this cause that has not ended.
func HasOpen(ctx context.Context, db sqlite.Querier, seatID string, cause pb.Cause) (bool, error) {
	return sqlite.One[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM `+openDeliveries+` AND seat_id = ? AND cause = ?)`,
		seatID, wire.Name(cause))
}
