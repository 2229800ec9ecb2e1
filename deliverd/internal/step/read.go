package step

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/bot"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const (
	defaultPage = 20
	maxPage     = 200
	// pageBytes ends a page early, after the turn that has passed it.
	pageBytes = 4 << 20
)

var errNoWork = fault.NotFound("WORK_NOT_FOUND", "There is no such turn. Steps are kept for 30 days at most.")

// Service implements pb.StepServiceServer.
type Service struct {
	Log  *changelog.Log
	Bots *bot.Store
}

// storedWork is a turn without its steps.
type storedWork struct {
	*pb.Work
	position int64
}

// ListWork leaves it to its caller to check that a room exists.
func (s Service) ListWork(ctx context.Context, request *pb.ListWorkRequest) (*pb.ListWorkResponse, error) {
	from, id := `work_rooms JOIN work ON position = work_rooms.work WHERE room_id = ? AND work_rooms.work < ?
		ORDER BY work_rooms.work DESC LIMIT ?`, request.GetRoomId()
	if id == "" {
		from, id = `work WHERE bot_id = ? AND position < ? ORDER BY position DESC LIMIT ?`, request.GetBotId()
		if _, err := s.Bots.Get(ctx, id); err != nil {
			return nil, err
		}
	}
	before := int64(math.MaxInt64)
	if request.GetBefore() != "" {
		last, err := s.find(ctx, `id = ?`, request.GetBefore())
		if err != nil {
			return nil, err
		}
		before = last.position
	}
	limit := min(max(int(cmp.Or(request.GetLimit(), defaultPage)), 1), maxPage)
	found, err := readWork(ctx, s.Log, from, id, before, limit+1)
	if err != nil {
		return nil, err
	}
	page, size := new(pb.ListWorkResponse), 0
	for _, turn := range found {
		if page.HasMore = len(page.GetTurns()) == limit || size > pageBytes; page.GetHasMore() {
			break
		}
		if turn.Steps, err = readSteps(ctx, s.Log, request.GetSteps(), turn.position); err != nil {
			return nil, err
		}
		page.Turns, size = append(page.Turns, turn.Work), size+proto.Size(turn.Work)
	}
	return page, nil
}

func (s Service) GetWork(ctx context.Context, request *pb.GetWorkRequest) (*pb.GetWorkResponse, error) {
	turn, err := s.find(ctx, `id = ? AND bot_id = ?`, request.GetTurnId(), request.GetBotId())
	if err != nil {
		return nil, err
	}
	turn.Steps, err = readSteps(ctx, s.Log, request.GetSteps(), turn.position)
	return &pb.GetWorkResponse{Turn: turn.Work}, err
}

func (s Service) GetStep(ctx context.Context, request *pb.GetStepRequest) (*pb.GetStepResponse, error) {
	step, err := sqlite.First(sqlite.All(ctx, s.Log, scanWhole, `SELECT brief, detail
		FROM steps INDEXED BY steps_by_id CROSS JOIN work ON work.position = steps.work
		WHERE steps.id = ? AND bot_id = ? AND ? IN ('', work.id) ORDER BY steps.position DESC LIMIT 1`,
		request.GetStepId(), request.GetBotId(), request.GetTurnId()))
	if err == nil && step == nil {
		err = fault.NotFound("STEP_NOT_FOUND", "There is no such step. Steps are kept for 30 days at most.")
	}
	return &pb.GetStepResponse{Step: step}, err
}

func (s Service) find(ctx context.Context, condition string, args ...any) (storedWork, error) {
	turn, err := sqlite.First(readWork(ctx, s.Log, `work WHERE `+condition, args...))
	if err == nil && turn.Work == nil {
		err = errNoWork
	}
	return turn, err
}

func readWork(ctx context.Context, db sqlite.Querier, from string, args ...any) ([]storedWork, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (storedWork, error) {
		w := storedWork{Work: &pb.Work{Summary: new(pb.WorkSummary)}}
		var startedAt, at int64
		var endedAt sql.NullInt64
		var rooms []byte
		err := rows.Scan(&w.position, &w.Id, &w.BotId, &startedAt, &endedAt, &at, sqlite.Proto{Message: w.GetSummary()}, &rooms)
		w.StartedAt, w.At = timestamppb.New(time.UnixMilli(startedAt)), timestamppb.New(time.UnixMilli(at))
		if endedAt.Valid {
			w.EndedAt = timestamppb.New(time.UnixMilli(endedAt.Int64))
		}
		return w, cmp.Or(err, json.Unmarshal(rooms, &w.RoomIds))
	}, `SELECT position, id, bot_id, started_at, ended_at, at, summary,
		(SELECT json_group_array(r.room_id) FROM work_rooms AS r WHERE r.work = position) FROM `+from, args...)
}

func readSteps(ctx context.Context, db sqlite.Querier, detail pb.StepDetail, work int64) ([]*pb.Step, error) {
	switch detail {
	case pb.StepDetail_STEP_DETAIL_NONE:
		return nil, nil
	case pb.StepDetail_STEP_DETAIL_BRIEF:
		return sqlite.All(ctx, db, sqlite.Message[pb.Step], `SELECT brief FROM steps WHERE work = ? ORDER BY position`, work)
	default:
		return sqlite.All(ctx, db, scanWhole, `SELECT brief, detail FROM steps WHERE work = ? ORDER BY position`, work)
	}
}

func scanWhole(rows *sql.Rows) (*pb.Step, error) {
	step, detail := new(pb.Step), new(pb.Step)
	err := rows.Scan(sqlite.Proto{Message: step}, sqlite.Proto{Message: detail})
	proto.Merge(step, detail)
	return step, err
}
