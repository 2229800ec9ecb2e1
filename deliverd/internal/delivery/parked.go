package delivery

import (
	"context"
	"database/sql"
	"math"
	"slices"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/prompt"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// shareConversation reports whether one conversation can go back and forth between two engines. It cannot go back to a
// CLI's default model: see canGoOnAs.
func shareConversation(a, b *pb.Engine) bool {
	return a.GetHarness() == b.GetHarness() && (a.GetModel() == "") == (b.GetModel() == "")
}

// moveTo has a closed seat's next launch be on an engine, which is the profile's own or a fallback.
func (l *lane) moveTo(ctx context.Context, tx *changelog.Tx, engine *pb.Engine, profile *pb.BotProfile) error {
	if err := tx.Exec(ctx, `INSERT OR IGNORE INTO seats (id, bot_id) VALUES (?, ?)`, l.seatID, l.botID); err != nil {
		return err
	}
	seat, err := readSeat(ctx, tx, l.seatID)
	if err != nil {
		return err
	}
	if !shareConversation(seat.engine(), engine) {
		if err := l.swapConversation(ctx, tx, seat, engine); err != nil {
			return err
		}
	}
	effort := ""
	if seat.detour.Own = bot.EngineOf(profile); bot.SameEngine(engine, seat.detour.GetOwn()) {
		seat.detour.Own, effort = nil, profile.GetReasoningEffort()
	}
	tx.Changed(bot.ChangeKind, l.botID)
	return l.setSeat(ctx, tx, `harness = ?, model = ?, effort = ?, detour = ?`,
		engine.GetHarness(), engine.GetModel(), effort, sqlite.Proto{Message: seat.detour})
}

// swapConversation parks the seat's conversation, and takes up the one that it had with an engine, or else a new one.
// The caller saves the seat's detour.
func (l *lane) swapConversation(ctx context.Context, tx *changelog.Tx, seat seatRow, engine *pb.Engine) error {
	next := new(pb.ParkedConversation)
	seat.detour.Parked = slices.DeleteFunc(seat.detour.GetParked(), func(parked *pb.ParkedConversation) bool {
		if shareConversation(parked.GetEngine(), engine) {
			next = parked
		}
		return parked == next
	})
	if seat.conversationID != "" {
		knowsThrough, err := l.knowsThrough(ctx, tx, seat)
		if err != nil {
			return err
		}
		seat.detour.Parked = append(seat.detour.Parked, &pb.ParkedConversation{
			Engine:         seat.engine(),
			ConversationId: seat.conversationID,
			Told:           seat.told,
			Driver:         seat.driver,
			KnowsThrough:   knowsThrough,
		})
	}
	catchUpAfter := sql.NullInt64{Int64: next.GetKnowsThrough(), Valid: next.GetConversationId() != ""}
	return l.setSeat(ctx, tx, `conversation_id = ?, told = ?, driver = ?, catch_up_after = ?`,
		next.GetConversationId(), next.GetTold(), next.GetDriver(), catchUpAfter)
}

// knowsThrough gives the newest item up to which the seat's conversation has seen the chat to its end. A message that
// is still open may be older than the last turn, and will be dealt with elsewhere.
func (l *lane) knowsThrough(ctx context.Context, db sqlite.Querier, seat seatRow) (int64, error) {
	through := seat.itemsThrough
	if seat.catchUpAfter.Valid {
		through = seat.catchUpAfter.Int64
	}
	open, err := openRecords(ctx, db, l.seatID)
	for _, r := range open {
		switch item, err := timeline.Get(ctx, db, l.botID, r.GetId()); {
		case err == nil:
			through = min(through, item.GetSequence()-1)
		case !fault.Is(err, timeline.CodeNotFound):
			return 0, err
		}
	}
	return through, err
}

// catchUp tells a conversation that was parked what has been said since. It is "" for any other.
func (l *lane) catchUp(ctx context.Context, db sqlite.Querier, seat seatRow) (string, error) {
	if !seat.catchUpAfter.Valid || seat.conversationID == "" {
		return "", nil
	}
	wasElsewhere, err := sqlite.One[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM turns
		WHERE rowid = (SELECT max(rowid) FROM turns WHERE seat_id = ?) AND conversation_id != ?)`, l.seatID, seat.conversationID)
	if err != nil || !wasElsewhere {
		return "", err
	}
	if l.isExtra() {
		// The bot's chat is the main seat's past.
		return prompt.CatchUp(nil), nil
	}
	said, err := timeline.Of(db, l.botID).Between(ctx, seat.catchUpAfter.Int64, math.MaxInt64)
	return prompt.CatchUp(said), err
}

// forgetConversations has the seat's next launch begin a new conversation, on whichever engine.
func (l *lane) forgetConversations(ctx context.Context) error {
	return l.Log.Write(ctx, func(tx *changelog.Tx) error {
		seat, err := readSeat(ctx, tx, l.seatID)
		if err != nil {
			return err
		}
		seat.detour.Parked = nil
		tx.Changed(bot.ChangeKind, l.botID)
		return l.setSeat(ctx, tx, `conversation_id = '', restart_wanted = 0, catch_up_after = NULL, detour = ?`,
			sqlite.Proto{Message: seat.detour})
	})
}
