package service

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

type purpose bool

const toRead, toChange purpose = false, true

// admit confirms a holder with the daemon that owns it, which also knows what a bot may do in a room.
// For a room it gives the members.
func (s Service) admit(
	ctx context.Context, named *pb.ScheduleHolder, to purpose,
) (holder schedule.Holder, members []string, err error) {
	if _, isRoom := named.GetHolder().(*pb.ScheduleHolder_RoomId); !isRoom {
		bot, err := s.World.Bot(ctx, named.GetBotId())
		return schedule.Holder{Kind: schedule.Bots, ID: bot.GetId()}, nil, err
	}
	room, err := s.World.Room(ctx, named.GetRoomId(), to == toChange)
	if err != nil {
		return holder, nil, err
	}
	holder, members = schedule.Holder{Kind: schedule.Rooms, ID: room.GetId()}, room.GetProfile().GetMemberIds()
	return holder, members, s.Planner.KeepTargets(ctx, holder, members)
}

// admitTo is admit and consent for a change to a stored schedule. leadsToRun says that the change
// makes it run.
func (s Service) admitTo(
	ctx context.Context, named *pb.ScheduleHolder, reference, title string, leadsToRun bool,
) (holder schedule.Holder, id string, err error) {
	if holder, _, err = s.admit(ctx, named, toChange); err == nil {
		id, err = s.idOf(ctx, holder, reference)
	}
	if err != nil || !rpc.PrincipalOf(ctx).IsBot() {
		return holder, id, err
	}
	stored, err := s.Planner.Get(ctx, holder, id)
	if err != nil {
		return holder, id, err
	}
	return holder, id, s.consent(ctx, holder, title, stored, leadsToRun && stored.Command != nil)
}

// consent waits for the owner where a bot that has to ask would have a command run, and where
// any confined bot would change what another bot does.
func (s Service) consent(ctx context.Context, holder schedule.Holder, title string, subject *pb.Schedule, runsCommand bool) error {
	caller := rpc.PrincipalOf(ctx)
	if !caller.IsBot() || holder.Kind == schedule.Rooms || (holder.ID == caller.BotID && !runsCommand) {
		return nil
	}
	bot, err := s.World.Bot(ctx, holder.ID)
	if err != nil {
		return err
	}
	detail := jsontext.Value(wire.Encoder{Omit: []string{"lastRunAt", "nextRunAt"}}.Marshal(subject))
	if err := detail.Indent(jsontext.WithIndent("  ")); err != nil {
		return err
	}
	_, err = pb.NewCardServiceClient(s.World.Deliverd).RequestConsent(ctx, &pb.RequestConsentRequest{Proposal: &pb.Proposal{
		Title: title, Reason: fmt.Sprintf("A schedule of %s.", bot.GetDisplayName()), TargetBotId: bot.GetId(),
		Detail: string(detail), Format: pb.DetailFormat_DETAIL_FORMAT_JSON, LeavesSandbox: holder.ID != caller.BotID,
	}})
	return err
}

// withholdTexts leaves a bot only the names and times of a colleague's schedules, unless it may read that one's chat.
func (s Service) withholdTexts(ctx context.Context, holder schedule.Holder, schedules []*pb.Schedule) error {
	if caller := rpc.PrincipalOf(ctx); !caller.IsBot() || holder.Kind == schedule.Rooms || holder.ID == caller.BotID {
		return nil
	}
	_, err := pb.NewGrantServiceClient(s.World.Deliverd).CheckChatGrant(ctx, &pb.CheckChatGrantRequest{OtherId: holder.ID})
	if !fault.Is(err, "CHAT_NOT_GRANTED") {
		return err
	}
	for i, whole := range schedules {
		schedules[i] = proto.CloneOf(whole)
		schedules[i].Prompt, schedules[i].Command = nil, nil
	}
	return nil
}
