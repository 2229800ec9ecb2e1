package delivery

// A seat runs on the first of its bot's engines that is neither at a limit nor down. It changes engines only between
// turns, and only when it has work. This file makes that choice, and parked.go keeps each engine's conversation.

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// outageLasts is how long an engine that was down is passed over. A try can cost a message minutes of the CLI's retries.
const outageLasts = 5 * time.Minute

func (seat seatRow) engine() *pb.Engine { return &pb.Engine{Harness: seat.harness, Model: seat.model} }

func (seat seatRow) isOnFallback() bool { return seat.detour.GetOwn() != nil }

// ownEngine is the bot's own, as the seat last saw it.
func (seat seatRow) ownEngine() *pb.Engine {
	if seat.isOnFallback() {
		return seat.detour.GetOwn()
	}
	return seat.engine()
}

func (seat seatRow) wasDownSince(engine *pb.Engine, since time.Time) bool {
	return slices.ContainsFunc(seat.detour.GetOutages(), func(outage *pb.Outage) bool {
		return bot.SameEngine(outage.GetEngine(), engine) && outage.GetAt().AsTime().After(since)
	})
}

// runs gives the bot with the engine that the seat is on. A fallback has its CLI's default effort.
func (seat seatRow) runs(b *pb.Bot) *pb.Bot {
	if b == nil || !seat.isOnFallback() {
		return b
	}
	b = proto.CloneOf(b)
	b.Profile.Harness, b.Profile.Model, b.Profile.ReasoningEffort = seat.harness, seat.model, ""
	return b
}

// workingEngines gives those of the bot's engines that are at no limit and have not been down since a time, in order.
func (d *Dispatcher) workingEngines(
	ctx context.Context, db sqlite.Querier, botID string, seat seatRow, own *pb.Engine, since time.Time,
) (working []*pb.Engine, err error) {
	fallbacks, asks, err := d.Bots.Fallbacks(ctx, db, botID)
	if err != nil {
		return nil, err
	}
	engines := append([]*pb.Engine{own}, fallbacks...)
	for i := 0; i < len(engines); i++ {
		limited, continueOn, err := d.Gate.LimitOn(ctx, db, engines[i])
		if err != nil {
			return nil, err
		}
		if !limited && !seat.wasDownSince(engines[i], since) {
			working = append(working, engines[i])
		}
		// One tap for all bots must not take a bot that asks to a CLI that may not.
		if kind, err := catalog.Find(continueOn); i == 0 && err == nil && (kind.MadeToAsk || !asks) {
			engines = append(engines, &pb.Engine{Harness: continueOn})
		}
	}
	return working, nil
}

// HasWorkingEngine reports whether a bot has a CLI and model, its own or a fallback, that would take a message now.
func (d *Dispatcher) HasWorkingEngine(ctx context.Context, b *pb.Bot) (bool, error) {
	seat, err := readSeat(ctx, d.Log, b.GetId())
	if err != nil {
		return false, err
	}
	working, err := d.workingEngines(ctx, d.Log, b.GetId(), seat, bot.EngineOf(b.GetProfile()), time.Now().Add(-outageLasts))
	return len(working) > 0, err
}

// chooseEngine moves an idle seat to the first engine that works, or else to the bot's own, and says whether it had to.
func (l *lane) chooseEngine(ctx context.Context, seat seatRow, b *pb.Bot) (moved bool, err error) {
	own := bot.EngineOf(b.GetProfile())
	working, err := l.workingEngines(ctx, l.Log, l.botID, seat, own, time.Now().Add(-outageLasts))
	if err != nil {
		return false, err
	}
	chosen := append(working, own)[0]
	isOwn := bot.SameEngine(chosen, own)
	if isOwn && !seat.isOnFallback() || !isOwn && seat.isOnFallback() && bot.SameEngine(chosen, seat.engine()) {
		return false, nil
	}
	if err := l.closeCLI(ctx); err != nil {
		return false, err
	}
	return true, l.Log.Write(ctx, func(tx *changelog.Tx) error { return l.moveTo(ctx, tx, chosen, b.GetProfile()) })
}

// keepForFallback deals with a turn that a limit or an outage has ended. If another engine can take its deliveries,
// they are freed for it, and kept is true.
func (l *lane) keepForFallback(
	ctx context.Context, tx *changelog.Tx, seat seatRow, turn *pb.TurnEnded, taken []*record,
) (kept bool, err error) {
	limit, code := turn.GetUsageLimit(), turn.GetFailure().GetCode()
	isDown := limit == nil && (turn.GetProviderDown() || code == driver.CodeLoggedOut || code == driver.CodeRateLimited)
	if limit == nil && !isDown || len(taken) == 0 || slices.ContainsFunc(taken, (*record).isCompaction) {
		return false, nil
	}
	if isDown {
		if err := l.noteOutage(ctx, tx, seat); err != nil {
			return false, err
		}
	}
	if kept, err = l.hasAnotherEngine(ctx, tx, seat, taken[0], limit); err != nil || !kept {
		return false, err
	}
	for _, r := range taken {
		markCutOff(r.envelope)
		// Claude Code passes over a message whose id its conversation has had.
		err := tx.Exec(ctx, `UPDATE deliveries SET launch_id = '', acceptance = '', answered = 0, input_id = ?, envelope = ?
			WHERE id = ?`, uuid.NewString(), sqlite.Proto{Message: r.envelope}, r.GetId())
		if err != nil {
			return false, err
		}
	}
	return true, l.switchConversation(ctx, tx, seat.conversationID)
}

// keepAfterFailedLaunch is keepForFallback for a CLI that would not start.
func (l *lane) keepAfterFailedLaunch(ctx context.Context, r *record, why *pb.Fault) (kept bool, err error) {
	err = l.Log.Write(ctx, func(tx *changelog.Tx) error {
		seat, err := readSeat(ctx, tx, l.seatID)
		// What is wrong with the bot itself, such as its env.sh, is as wrong on another CLI.
		if err != nil || r.isCompaction() || !seat.isOnFallback() && !strings.HasPrefix(why.GetCode(), "HARNESS_") {
			return err
		}
		if err := l.noteOutage(ctx, tx, seat); err != nil {
			return err
		}
		kept, err = l.hasAnotherEngine(ctx, tx, seat, r, nil)
		return err
	})
	return kept, err
}

// hasAnotherEngine reports whether a delivery that has failed on the seat's engine has one left to go to, or to wait for.
// One that has been down since the delivery was saved does not count, so no delivery goes round for ever.
func (l *lane) hasAnotherEngine(ctx context.Context, db sqlite.Querier, seat seatRow, r *record, met *pb.UsageLimit) (bool, error) {
	since := time.Now().Add(-max(outageLasts, time.Since(r.createdAt)))
	if seat.isOnFallback() && !seat.wasDownSince(seat.ownEngine(), since) {
		// The bot's own engine is only at a limit, which ends.
		return true, nil
	}
	working, err := l.workingEngines(ctx, db, l.botID, seat, seat.ownEngine(), since)
	return slices.ContainsFunc(working, func(engine *pb.Engine) bool {
		sharesLimit := met != nil && met.GetModel() == "" && engine.GetHarness() == seat.harness
		return !sharesLimit && !bot.SameEngine(engine, seat.engine())
	}), err
}

func (l *lane) noteOutage(ctx context.Context, tx *changelog.Tx, seat seatRow) error {
	seat.detour.Outages = slices.DeleteFunc(seat.detour.GetOutages(), func(outage *pb.Outage) bool {
		return bot.SameEngine(outage.GetEngine(), seat.engine())
	})
	seat.detour.Outages = append(seat.detour.Outages, &pb.Outage{Engine: seat.engine(), At: timestamppb.Now()})
	return l.saveDetour(ctx, tx, seat)
}

func (l *lane) saveDetour(ctx context.Context, tx *changelog.Tx, seat seatRow) error {
	return l.setSeat(ctx, tx, `detour = ?`, sqlite.Proto{Message: seat.detour})
}

// announceFallback tells the chat, once, of a fallback that is being given work.
func (l *lane) announceFallback(ctx context.Context, tx *changelog.Tx, seat seatRow) error {
	if !seat.isOnFallback() || bot.SameEngine(seat.detour.GetAnnounced(), seat.engine()) {
		return nil
	}
	limited, _, err := l.Gate.LimitOn(ctx, tx, seat.ownEngine())
	if err != nil {
		return err
	}
	own, fallback := titleOf(seat.ownEngine()), titleOf(seat.engine())
	line := &pb.Fault{Code: "CONVERSATION_FALLBACK_DOWN", Message: fmt.Sprintf("%s is not working. Carrying on with %s.", own, fallback)}
	if limited {
		line.Code, line.Message = "CONVERSATION_FALLBACK_LIMIT", fmt.Sprintf("%s is at its limit. Carrying on with %s.", own, fallback)
	}
	seat.detour.Announced = seat.engine()
	if err := l.saveDetour(ctx, tx, seat); err != nil {
		return err
	}
	return l.showError(ctx, tx, line)
}

// endDetour is for a turn that has succeeded. If that was on the bot's own engine, the fallbacks are done with. The chat
// hears of the return only now, since a try that fails is no news.
func (l *lane) endDetour(ctx context.Context, tx *changelog.Tx, seat seatRow) error {
	if seat.isOnFallback() || proto.Size(seat.detour) == 0 {
		return nil
	}
	if err := l.setSeat(ctx, tx, `detour = NULL`); err != nil || seat.detour.GetAnnounced() == nil {
		return err
	}
	return l.showError(ctx, tx, &pb.Fault{Code: "CONVERSATION_FALLBACK_ENDED", Message: "Back on " + titleOf(seat.engine()) + "."})
}

func titleOf(engine *pb.Engine) string {
	title := engine.GetHarness()
	if kind, err := catalog.Find(title); err == nil {
		title = kind.Title
	}
	if engine.GetModel() == "" {
		return title
	}
	return title + " (" + engine.GetModel() + ")"
}
