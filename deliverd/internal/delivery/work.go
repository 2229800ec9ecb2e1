package delivery

import (
	"cmp"
	"context"
	"database/sql"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/text"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// maxQueueText is how much of a message the queue shows.
const maxQueueText = 1000

// isWorking is true for a row of seats with a turn under way or about to begin.
const isWorking = `(turn_started_at IS NOT NULL OR EXISTS
	(SELECT 1 FROM deliveries INDEXED BY deliveries_open WHERE ended_at IS NULL AND seat_id = seats.id AND state = 'running'))`

// workingSeats selects those of the bot ?1, also a main seat that has no row yet.
const workingSeats = `SELECT id FROM seats WHERE bot_id = ?1 AND turn_started_at IS NOT NULL
	UNION SELECT seat_id FROM deliveries INDEXED BY deliveries_open WHERE ended_at IS NULL AND state = 'running'
		AND (seat_id = ?1 OR seat_id IN (SELECT id FROM seats WHERE bot_id = ?1))`

// Presence says whether a CLI of the bot runs, and whether one is at work.
func (d *Dispatcher) Presence(ctx context.Context, botID string) (online, working bool, err error) {
	err = d.Log.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM seats WHERE bot_id = ?1 AND online), EXISTS (`+workingSeats+`)`, botID).Scan(&online, &working)
	return online, working, err
}

// presence is Presence for one seat.
func presence(ctx context.Context, db sqlite.Querier, seatID string) (online, working bool, err error) {
	// The id stands in for a row of seats, which a bot lacks before its first launch.
	err = db.QueryRowContext(ctx, `SELECT coalesce(online, 0), `+isWorking+`
		FROM (SELECT asked.id, online, turn_started_at FROM (SELECT ? AS id) AS asked LEFT JOIN seats USING (id)) AS seats`, seatID).
		Scan(&online, &working)
	return online, working, err
}

// Queue gives the deliveries that have not ended, oldest first: one bot's, or everyone's for "".
func (d *Dispatcher) Queue(ctx context.Context, botID string) ([]*pb.QueueItem, error) {
	open, err := readRecords(ctx, d.Log, `INDEXED BY deliveries_open WHERE ended_at IS NULL AND ? IN ('', bot_id) ORDER BY position`, botID)
	var items []*pb.QueueItem
	for _, r := range open {
		// A bot that was deleted in mid turn has no name any more.
		target, _ := d.Bots.Get(ctx, r.GetBotId())
		images := int32(len(r.envelope.GetImagePaths()))
		item := &pb.QueueItem{
			Id: r.GetId(), BotId: r.GetBotId(), BotName: target.GetDisplayName(), Status: r.GetState(), StartedAt: timestamppb.New(r.createdAt),
			Context: "direct", ContextId: r.GetBotId(), GroupId: r.GetMessageId(),
			From: r.senderID, FromName: r.envelope.GetFrom().GetName(), Target: r.GetBotId(),
			Message: text.Cut(r.envelope.GetText(), maxQueueText), Image: images > 0, ImageCount: images,
			Reason: r.GetReason().GetCode(), ReasonMessage: r.GetReason().GetMessage(),
		}
		if r.GetCause() == pb.Cause_CAUSE_REPORT {
			item.Context = "report"
		}
		if r.GetRoomId() != "" {
			item.Context, item.ContextId = "room", r.GetRoomId()
		}
		items = append(items, item)
	}
	return items, err
}

// SeatWork gives the open deliveries that a seat's CLI was given, and the chain that it works on.
func (d *Dispatcher) SeatWork(ctx context.Context, seatID string) (*pb.GetSeatWorkResponse, error) {
	open, err := openRecords(ctx, d.Log, seatID)
	if err != nil {
		return nil, err
	}
	work := new(pb.GetSeatWorkResponse)
	for _, r := range open {
		if r.isClaimed() {
			work.Deliveries = append(work.Deliveries, r.Delivery)
		}
	}
	seat, err := readSeat(ctx, d.Log, seatID)
	work.ChainId = seat.chainID
	return work, err
}

// WorkService serves the supervisor.
type WorkService struct {
	pb.UnimplementedWorkServiceServer
	Dispatcher *Dispatcher
}

// ListSeats gives the running CLIs.
func (s WorkService) ListSeats(ctx context.Context, _ *pb.ListSeatsRequest) (*pb.ListSeatsResponse, error) {
	online, err := sqlite.All(ctx, s.Dispatcher.Log, func(rows *sql.Rows) (*pb.SeatStatus, error) {
		status := new(pb.SeatStatus)
		return status, rows.Scan(&status.BotId, &status.SeatId)
	}, `SELECT bot_id, iif(id = bot_id, '', id) FROM seats WHERE online ORDER BY 1, 2`)
	response := new(pb.ListSeatsResponse)
	for _, status := range online {
		if seat := s.Dispatcher.Seat(cmp.Or(status.GetSeatId(), status.GetBotId())); seat != nil {
			status.Pid = int32(seat.PID())
			response.Seats = append(response.Seats, status)
		}
	}
	return response, err
}

// Drain waits for the turns under way, but not for those that wait for the owner.
func (s WorkService) Drain(ctx context.Context, _ *pb.DrainRequest) (*pb.DrainResponse, error) {
	d := s.Dispatcher
	d.draining.Store(true)
	for {
		progressed := d.progress.Next()
		var busy bool
		err := d.Log.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM seats WHERE `+isWorking+`
			AND NOT EXISTS (SELECT 1 FROM cards WHERE open AND seat_id = seats.id))`).Scan(&busy)
		if err != nil || !busy {
			return &pb.DrainResponse{}, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-progressed:
		}
	}
}
