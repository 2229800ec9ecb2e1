// Package step stores what bots do in their turns, and shows it to the owner.
//
// Steps come from a seat already masked and cut. They are no part of any timeline, so nothing that
// reads timelines (a bot's tools, a guest, a push, search, an export) can come by them.
package step

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// ChangeKind is announced with the id of the bot, and of each room, whose work has changed.
const ChangeKind = pb.ChangeKind_CHANGE_KIND_WORK

// A Turn is where steps come from.
type Turn struct {
	BotID, SeatID, LaunchID string
	// Began is zero between turns.
	Began time.Time
	// RoomIDs are those of the posts that the seat has been given.
	RoomIDs []string
}

// Save stores steps. One that is known, or whose subagent is, stays with the turn in which that began.
func Save(ctx context.Context, tx *changelog.Tx, turn Turn, changed *pb.StepsChanged) error {
	touched := map[int64]bool{}
	for _, step := range changed.GetSteps() {
		work, err := workFor(ctx, tx, turn, step)
		if err != nil {
			return err
		}
		if err := put(ctx, tx, work, turn.LaunchID, step); err != nil {
			return err
		}
		touched[work] = true
	}
	running, err := runningWork(ctx, tx, turn.SeatID)
	if err != nil {
		return err
	}
	if running != 0 {
		delete(touched, running)
		if err := setRooms(ctx, tx, running, turn.RoomIDs); err != nil {
			return err
		}
		if err := summarize(ctx, tx, running, changed.GetOmitted()); err != nil {
			return err
		}
	}
	for earlier := range touched {
		if err := summarize(ctx, tx, earlier, 0); err != nil {
			return err
		}
	}
	if turn.Began.IsZero() {
		return End(ctx, tx, turn.SeatID)
	}
	return nil
}

// runningWork gives the position of the work of a seat's turn, or 0 if that has had no step.
func runningWork(ctx context.Context, db sqlite.Querier, seatID string) (int64, error) {
	return sqlite.First(sqlite.All(ctx, db, sqlite.Column[int64], `SELECT position FROM work WHERE seat_id = ? AND ended_at IS NULL`, seatID))
}

func workFor(ctx context.Context, tx *changelog.Tx, turn Turn, step *pb.Step) (int64, error) {
	work, err := sqlite.One[int64](ctx, tx, `SELECT coalesce(
		(SELECT work FROM steps WHERE launch_id = ?1 AND number = ?2),
		(SELECT max(work) FROM steps INDEXED BY steps_by_id WHERE id = ?3 AND launch_id = ?1),
		(SELECT position FROM work WHERE seat_id = ?4 AND ended_at IS NULL), 0)`,
		turn.LaunchID, step.GetNumber(), step.GetParentId(), turn.SeatID)
	if err != nil || work != 0 {
		return work, err
	}
	// A deliverd that was down hears of the turn's start only after its steps have begun.
	began := step.GetStartedAt().AsTime().UnixMilli()
	if !turn.Began.IsZero() {
		began = min(began, turn.Began.UnixMilli())
	}
	return sqlite.One[int64](ctx, tx, `INSERT INTO work (id, bot_id, seat_id, started_at, at, saved_at)
		VALUES (?1, ?2, ?3, ?4, ?4, ?4) RETURNING position`, uuid.NewString(), turn.BotID, turn.SeatID, began)
}

func put(ctx context.Context, tx *changelog.Tx, work int64, launchID string, step *pb.Step) error {
	brief, detail := split(step)
	return tx.Exec(ctx, `INSERT INTO steps (work, launch_id, number, id, brief, detail) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT (launch_id, number) DO UPDATE SET brief = ?5, detail = ?6`,
		work, launchID, step.GetNumber(), step.GetId(), sqlite.Proto{Message: brief}, sqlite.Proto{Message: detail})
}

// split parts a step into what a list of steps shows, and what is loaded on demand.
func split(step *pb.Step) (brief, detail *pb.Step) {
	brief = proto.CloneOf(step)
	brief.Input, brief.Output, brief.Diff = "", "", ""
	return brief, &pb.Step{Input: step.GetInput(), Output: step.GetOutput(), Diff: step.GetDiff()}
}

// setRooms leaves the rooms as they are if it is given none.
func setRooms(ctx context.Context, tx *changelog.Tx, work int64, roomIDs []string) error {
	if len(roomIDs) == 0 {
		return nil
	}
	former, err := sqlite.All(ctx, tx, sqlite.Column[string], `DELETE FROM work_rooms WHERE work = ? RETURNING room_id`, work)
	if err != nil {
		return err
	}
	for _, id := range former {
		if !slices.Contains(roomIDs, id) {
			tx.Changed(ChangeKind, id)
		}
	}
	return tx.Exec(ctx, `INSERT OR IGNORE INTO work_rooms SELECT ?, value FROM json_each(?) WHERE value != ''`,
		work, string(wire.JSON(roomIDs).GetText()))
}

// End closes the work of a seat's turn, if it had any. roomIDs are those of the deliveries that the turn took,
// with "" for one that was no post.
func End(ctx context.Context, tx *changelog.Tx, seatID string, roomIDs ...string) error {
	work, err := runningWork(ctx, tx, seatID)
	if err != nil || work == 0 {
		return err
	}
	steps, err := readSteps(ctx, tx, pb.StepDetail_STEP_DETAIL_BRIEF, work)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if step.GetStatus() != pb.StepStatus_STEP_STATUS_RUNNING {
			continue
		}
		step.Status = pb.StepStatus_STEP_STATUS_UNFINISHED
		err := tx.Exec(ctx, `UPDATE steps SET brief = ? WHERE work = ? AND number = ?`, sqlite.Proto{Message: step}, work, step.GetNumber())
		if err != nil {
			return err
		}
	}
	if err := setRooms(ctx, tx, work, roomIDs); err != nil {
		return err
	}
	if err := summarize(ctx, tx, work, 0); err != nil {
		return err
	}
	return tx.Exec(ctx, `UPDATE work SET ended_at = ? WHERE position = ?`, time.Now().UnixMilli(), work)
}

// summarize counts a turn's steps anew, and announces that. The turn keeps its place in the chat once it has ended.
func summarize(ctx context.Context, tx *changelog.Tx, work int64, newlyOmitted int32) error {
	stored, err := sqlite.First(readWork(ctx, tx, `work WHERE position = ?`, work))
	if err != nil {
		return err
	}
	steps, err := readSteps(ctx, tx, pb.StepDetail_STEP_DETAIL_BRIEF, work)
	if err != nil {
		return err
	}
	summary, latest := count(steps)
	summary.Omitted = stored.GetSummary().GetOmitted() + newlyOmitted
	for _, id := range append(stored.GetRoomIds(), stored.GetBotId()) {
		tx.Changed(ChangeKind, id)
	}
	return tx.Exec(ctx, `UPDATE work SET summary = ?2, at = iif(ended_at IS NULL, ?3, at), saved_at = ?4,
		bytes = (SELECT sum(length(brief) + length(detail)) FROM steps WHERE work = ?1) WHERE position = ?1`,
		work, sqlite.Proto{Message: summary}, latest, time.Now().UnixMilli())
}

// count also gives the time at which the last step began or ended.
func count(steps []*pb.Step) (summary *pb.WorkSummary, latest int64) {
	summary = new(pb.WorkSummary)
	files := map[string]bool{}
	for _, step := range steps {
		latest = max(latest, step.GetStartedAt().AsTime().UnixMilli(), step.GetEndedAt().AsTime().UnixMilli())
		failed, denied := step.GetStatus() == pb.StepStatus_STEP_STATUS_FAILED, step.GetStatus() == pb.StepStatus_STEP_STATUS_DENIED
		switch {
		case failed:
			summary.Failed++
		case denied:
			summary.Denied++
		case step.GetStatus() == pb.StepStatus_STEP_STATUS_RUNNING:
			summary.Current = step.GetTitle()
		}
		switch step.GetKind() {
		case pb.StepKind_STEP_KIND_COMMAND:
			summary.Commands++
		case pb.StepKind_STEP_KIND_READ:
			summary.Reads++
		case pb.StepKind_STEP_KIND_AGENT:
			summary.Agents++
		case pb.StepKind_STEP_KIND_EDIT:
			for _, path := range step.GetPaths() {
				if !failed && !denied && !files[path] {
					files[path] = true
					summary.Files++
				}
			}
		case pb.StepKind_STEP_KIND_PLAN:
			for _, entry := range step.GetPlan() {
				if summary.Planned++; entry.GetStatus() == pb.PlanStatus_PLAN_STATUS_COMPLETED {
					summary.PlannedDone++
				}
			}
		default:
			summary.Tools++
		}
	}
	return summary, latest
}
