// Package service serves ScheduleService: it settles who may do what, and leaves the rest to the planner.
package service

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/settings"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/action"
	"bellteam/schedulerd/internal/planner"
	"bellteam/schedulerd/internal/rule"
	"bellteam/schedulerd/internal/schedule"
)

const previewLength = 5

// Service serves ScheduleService.
type Service struct {
	Planner *planner.Planner
	World   action.World
}

func (s Service) ListSchedules(ctx context.Context, request *pb.ListSchedulesRequest) (*pb.ListSchedulesResponse, error) {
	holder, _, err := s.admit(ctx, request.GetHolder(), toRead)
	if err != nil {
		return nil, err
	}
	schedules, err := s.Planner.List(ctx, holder)
	if err != nil {
		return nil, err
	}
	return &pb.ListSchedulesResponse{Schedules: schedules}, s.withholdTexts(ctx, holder, schedules)
}

func (s Service) SetSchedule(ctx context.Context, request *pb.SetScheduleRequest) (*pb.SetScheduleResponse, error) {
	holder, members, err := s.admit(ctx, request.GetHolder(), toChange)
	if err != nil {
		return nil, err
	}
	if given := request.GetSchedule(); given.GetId() != "" {
		if given.Id, err = s.idOf(ctx, holder, given.GetId()); err != nil {
			return nil, err
		}
	}
	rule.DefaultZone(request.GetSchedule().GetTiming(), settings.OwnerZone(s.World.Runner.Root))
	wanted, err := schedule.Check(holder.Kind, request.GetSchedule())
	if err != nil {
		return nil, err
	}
	for _, target := range wanted.GetTargets() {
		if !slices.Contains(members, target) {
			return nil, fault.Invalid("ROOM_MEMBERS_INVALID",
				"targets must be ids of the room's members, and %.100q is not one.", target)
		}
	}
	if err := s.consent(ctx, holder, "set_schedule", wanted.Schedule, wanted.Command != nil); err != nil {
		return nil, err
	}
	if from := request.GetEditBase(); from.GetBase() != nil {
		saved, err := s.Planner.Revise(ctx, holder, wanted.Schedule, from)
		return &pb.SetScheduleResponse{Schedule: saved}, err
	}
	saved, err := s.Planner.Set(ctx, holder, wanted)
	return &pb.SetScheduleResponse{Schedule: saved}, err
}

func (s Service) SwitchSchedule(ctx context.Context, request *pb.SwitchScheduleRequest) (*pb.SwitchScheduleResponse, error) {
	if request.Enabled == nil {
		return nil, fault.Invalid("SCHEDULE_ENABLED_INVALID", "enabled must be true or false.")
	}
	holder, id, err := s.admitTo(ctx, request.GetHolder(), request.GetId(), "switch_schedule", request.GetEnabled())
	if err != nil {
		return nil, err
	}
	saved, err := s.Planner.Switch(ctx, holder, id, request.GetEnabled())
	return &pb.SwitchScheduleResponse{Schedule: saved}, err
}

func (s Service) RemoveSchedule(ctx context.Context, request *pb.RemoveScheduleRequest) (*pb.RemoveScheduleResponse, error) {
	holder, id, err := s.admitTo(ctx, request.GetHolder(), request.GetId(), "remove_schedule", false)
	if err != nil {
		return nil, err
	}
	return &pb.RemoveScheduleResponse{Removed: id}, s.Planner.Remove(ctx, holder, id)
}

func (s Service) RunSchedule(ctx context.Context, request *pb.RunScheduleRequest) (*pb.RunScheduleResponse, error) {
	holder, id, err := s.admitTo(ctx, request.GetHolder(), request.GetId(), "run_schedule", true)
	if err != nil {
		return nil, err
	}
	skipped, err := s.Planner.RunNow(ctx, holder, id)
	return &pb.RunScheduleResponse{Ran: id, Skipped: skipped}, err
}

func (s Service) ListScheduleRuns(ctx context.Context, request *pb.ListScheduleRunsRequest) (*pb.ListScheduleRunsResponse, error) {
	holder, _, err := s.admit(ctx, request.GetHolder(), toRead)
	if err != nil {
		return nil, err
	}
	id, err := s.idOf(ctx, holder, request.GetId())
	if err != nil {
		return nil, err
	}
	runs, err := s.Planner.Runs(ctx, holder, id, int(request.GetLimit()))
	return &pb.ListScheduleRunsResponse{Runs: runs}, err
}

func (s Service) CancelScheduleRun(ctx context.Context, request *pb.CancelScheduleRunRequest) (*pb.CancelScheduleRunResponse, error) {
	holder, id, err := s.admitTo(ctx, request.GetHolder(), request.GetId(), "cancel_schedule_run", false)
	if err != nil {
		return nil, err
	}
	return &pb.CancelScheduleRunResponse{Cancelled: request.GetRunId()}, s.Planner.Cancel(ctx, holder, id, request.GetRunId())
}

func (s Service) ListWaitingCommands(context.Context, *pb.ListWaitingCommandsRequest) (*pb.ListWaitingCommandsResponse, error) {
	return &pb.ListWaitingCommandsResponse{Commands: s.Planner.WaitingCommands()}, nil
}

// PreviewSchedule gives a timing's next due times. A single time is due even if it has passed.
func (s Service) PreviewSchedule(_ context.Context, request *pb.PreviewScheduleRequest) (*pb.PreviewScheduleResponse, error) {
	rule.DefaultZone(request.GetTiming(), settings.OwnerZone(s.World.Runner.Root))
	compiled, timing, err := rule.Compile(request.GetTiming())
	if err != nil {
		return nil, err
	}
	if timing.GetAt() != nil {
		return &pb.PreviewScheduleResponse{NextRuns: []*timestamppb.Timestamp{timing.GetAt()}}, nil
	}
	preview := new(pb.PreviewScheduleResponse)
	for _, due := range rule.Upcoming(compiled, time.Now(), previewLength) {
		preview.NextRuns = append(preview.NextRuns, timestamppb.New(due))
	}
	return preview, nil
}
